// Prints the fused loops that do not go element by element; see loop_shapes.h.
#pragma once

#include "server/compiler/emit/body_writer.h"

namespace reprise {

// Whether a CPU must tell the loop's elements which lane they are in.
bool NeedsStrips(const FusedLoop& fused);

void PrintShaped(BodyWriter& body, const Interior& interior, Lines& out);
void PrintShaped(BodyWriter& body, const Products& products, Lines& out);
void PrintShaped(BodyWriter& body, const ShortRows&, Lines& out);

}  // namespace reprise

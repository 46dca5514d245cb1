// Prints a CPU's loop whose folds run across neighbouring elements.
#pragma once

#include "server/compiler/emit/body_writer.h"

namespace reprise {

void PrintShaped(BodyWriter& body, const CrossFolds& across, Lines& out);

}  // namespace reprise

// The values of the array IR as text.
#pragma once

#include <string>

#include "server/compiler/ir/text_writer.h"

namespace reprise {

// In a view, `:1` is the position along its own axis 1. In a contraction, letters are labels.
std::string ValueText(TextWriter& writer, const ArrayPtr& array);

}  // namespace reprise

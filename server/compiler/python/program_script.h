// The front door for programs: from Python to the array IR. docs/programs.md has the language.
#pragma once

#include <memory>

#include "server/compiler/python/script.h"

namespace reprise::python {

// It also refuses what is wrong for any arguments, if the entry's annotations tell enough.
absl::StatusOr<std::shared_ptr<const Script>> LoadProgram(const v1::Graph& graph,
                                                          ProgramLibrary& library);

}  // namespace reprise::python

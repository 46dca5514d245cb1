// The order of the compiler's passes.
#pragma once

#include <memory>

#include "server/compiler/ir/array/program.h"
#include "server/compiler/ir/plan/plan.h"
#include "server/compiler/passes/pass_log.h"

namespace reprise {

// Runs the array passes, once for a graph. Both show `log`, if any, what each pass has made.
std::shared_ptr<const SettledProgram> Settle(Program program, PassLog* log = nullptr);

// With no more than `fuse` and `repack` set, it is the *general* plan, which holds for any
// arguments. tune/choose.h starts from that once they are known.
Plan MakePlan(std::shared_ptr<const SettledProgram> program, Variant variant,
              PassLog* log = nullptr);

}  // namespace reprise

#include "server/compiler/explain/ir_text.h"

#include "server/base/status.h"
#include "server/compiler/ir/plan/text.h"
#include "server/compiler/passes/pipeline.h"

namespace reprise {

absl::StatusOr<std::string> ExplainIr(const Plan& plan) {
  const Pass last_of_elements = plan.variant.fuse ? Pass::kSwap : Pass::kDeadCode;
  PassLog log({Pass::kInPlace, last_of_elements});
  log.Note(Pass::kInPlace, *plan.program);
  const Plan again = MakePlan(plan.program, plan.variant, &log);
  RETURN_IF_ERROR(log.status());
  return absl::StrCat("# array IR\n", log.TextAfter(Pass::kInPlace), "\n# element IR\n",
                      log.TextAfter(last_of_elements), "\n# plan\n", TextOf(again));
}

}  // namespace reprise

#include "server/compiler/ir/plan/stage_access.h"

namespace reprise {

int64_t WorkOf(const FusedLoop& fused) {
  int64_t work = 0;
  for (const Op& op : fused.ops) work += op.value->size + 1;
  return work;
}

void VisitAccesses(const Plan& plan, int stage,
                   const std::function<void(const Expr&, const Op*, bool)>& visit) {
  const Op* current = nullptr;
  const auto read = [&](const ExprPtr& e) {
    if (e->kind == Expr::kLoad) visit(*e, current, false);
  };
  const BasicBlock& basic_block = plan.basic_blocks[plan.stages[stage].basic_block];
  if (stage == basic_block.last_stage) VisitOperands(basic_block.exit, read);
  for (const Op& op : plan.stages[stage].scalars.steps) VisitOperands(*(current = &op), read);
  for (const FusedLoop& fused : plan.stages[stage].fused_loops) {
    for (const Op& op : fused.ops) {
      VisitOperands(*(current = &op), read);
      VisitTargets(op, [&](const Expr& target) { visit(target, &op, true); });
    }
  }
}

}  // namespace reprise

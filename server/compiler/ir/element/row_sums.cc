#include "server/compiler/ir/element/row_sums.h"

#include <algorithm>
#include <map>

#include "server/compiler/ir/element/access.h"

namespace reprise {

std::vector<int> WorthRepacking(const Plan& plan) {
  std::map<int, int> products;  // the greatest depths, by row offsets
  std::map<int, int> writes;    // and by matrix
  for (const Stage& stage : plan.stages) {
    const BasicBlock& basic_block = plan.basic_blocks[stage.basic_block];
    const auto note = [&](int& depth) { depth = std::max(depth, basic_block.depth); };
    for (const Member& member : basic_block.group) {
      for (int id : member.call().writes) note(writes[plan.symbols[id].matrix]);
    }
    for (const FusedLoop& fused : stage.fused_loops) {
      for (const Op& op : fused.ops) {
        VisitTargets(op, [&](const Expr& target) { note(writes[plan.symbols[target.id].matrix]); });
        if (op.kind == Op::kBlock) continue;
        Visit(op.value, [&](const ExprPtr& e) {
          if (e->kind == Expr::kReduce && e->id != kNone) note(products[e->id]);
        });
      }
    }
  }
  std::vector<int> worth;
  for (const auto& [offsets, depth] : products) {
    if (depth > writes[plan.symbols[offsets].matrix]) worth.push_back(offsets);
  }
  return worth;
}

bool IsGroupedSum(const Plan& plan, const Expr& expr) {
  return expr.kind == Expr::kReduce && expr.source && HasRowGroups(plan.LayoutOf(expr.id));
}

const ExprPtr& RowOf(const Expr& sum) { return sum.ranges[0].begin->args[0]; }

int RowsDim(const Plan& plan, int offsets) {
  const Symbol& part = plan.symbols[offsets];
  return plan.symbols[part.matrix].shape[part.part == Part::kOffsets ? 0 : 1];
}

int ColumnsDim(const Plan& plan, int offsets) {
  const Symbol& part = plan.symbols[offsets];
  return plan.symbols[part.matrix].shape[part.part == Part::kOffsets ? 1 : 0];
}

}  // namespace reprise

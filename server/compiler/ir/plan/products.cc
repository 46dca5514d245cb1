#include "server/compiler/ir/plan/products.h"

#include <algorithm>
#include <map>

#include "server/compiler/ir/plan/access.h"

namespace reprise {

std::vector<int> WorthRepacking(const Plan& plan) {
  std::map<int, int> products;  // the greatest depths, by row offsets
  std::map<int, int> writes;    // and by matrix
  for (const Stage& stage : plan.stages) {
    const Segment& segment = plan.segments[stage.segment];
    const auto note = [&](int& depth) { depth = std::max(depth, segment.depth); };
    for (const Member& member : segment.group) {
      for (int id : member.external().writes) note(writes[plan.symbols[id].matrix]);
    }
    for (const Sweep& sweep : stage.sweeps) {
      for (const Op& op : sweep.ops) {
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

bool IsSlicedSum(const Plan& plan, const Expr& expr) {
  return expr.kind == Expr::kReduce && expr.source && IsSliced(plan.LayoutOf(expr.id));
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

#include "server/compiler/passes/stages/scalars.h"

#include <algorithm>
#include <set>

#include "server/compiler/ir/element/access.h"

namespace reprise {

void PlaceScalars(Plan& plan, BasicBlock& basic_block, const std::vector<Op>& ops,
                  const std::vector<int>& earliest) {
  const int last = basic_block.last_stage - basic_block.first_stage;
  // The exit counts as one more stage: one thread runs it, and sees the last stage's values.
  const int exit = last + 1;
  const auto scalars = [&](int stage) -> Scalars& {
    return stage == exit ? basic_block.exit_scalars
                         : plan.stages[basic_block.first_stage + stage].scalars;
  };

  // A scalar is computed in the stage that first uses it, unless it must see an array as it is now.
  std::map<int, std::set<int>> users;  // by value
  std::map<int, int> computed;
  const auto use_in = [&](int stage) {
    return [&users, &basic_block, stage](const ExprPtr& e) {
      if (e->kind == Expr::kValue) users[e->id].insert(stage);
      if (e->kind == Expr::kLoad && basic_block.parities.contains(e->id))
        users[basic_block.parities.at(e->id)].insert(stage);
    };
  };
  VisitOperands(basic_block.exit, use_in(exit));
  for (size_t k = ops.size(); k-- > 0;) {
    const Op& op = ops[k];
    const auto used = users.find(op.result);
    const int first_use = used == users.end() ? exit : *used->second.begin();
    bool pinned = op.kind != Op::kStep;
    VisitOperands(op, [&](const ExprPtr& e) { pinned |= e->kind == Expr::kLoad; });
    const int stage = pinned ? earliest[k] : first_use;
    VisitOperands(op, use_in(stage));
    if (op.target) use_in(stage)(op.target);
    if (op.kind == Op::kStep) computed[op.result] = stage;
    if (op.kind == Op::kReduce && used != users.end())
      computed[op.result] = std::min(first_use, last);
  }
  for (const Op& op : ops) {
    if (!computed.contains(op.result)) continue;
    Scalars& place = scalars(computed.at(op.result));
    (op.kind == Op::kStep ? place.steps : place.finishes).push_back(op);
  }

  const std::optional<LoopCheck>& check = basic_block.exit.check;
  for (const auto& [id, stages] : users) {
    PlacedValue& value = plan.values[id];
    int source = kNone;  // the stage that has it without a spill
    if (value.symbol == kNone) {
      source = computed.at(id);
    } else if (stages.contains(last) && last > 0 &&
               (basic_block.exit.commits.contains(value.symbol) ||
                (check && plan.loops[check->loop].source->converged == value.symbol))) {
      // The exit overwrites its home while other threads of the last stage may still be starting.
      source = 0;
      scalars(0).from_home.push_back(id);
    }
    for (int stage : stages) {
      if (stage == source || (stage == exit && (source == last || stages.contains(last)))) continue;
      if (source == kNone) {
        scalars(stage).from_home.push_back(id);
        continue;
      }
      if (value.word == kNone) {
        value.word = plan.state_words++;
        plan.stages[basic_block.first_stage + source].spills.push_back(id);
      }
      scalars(stage).from_state.push_back(id);
    }
  }
}

}  // namespace reprise

#include "server/compiler/passes/stages/scalars.h"

#include <algorithm>
#include <set>

#include "server/compiler/ir/plan/access.h"

namespace reprise {

void PlaceScalars(Plan& plan, Segment& segment, const std::vector<int>& earliest) {
  const int last = segment.last_stage - segment.first_stage;
  // The exit counts as one more stage: one thread runs it, and sees the last stage's values.
  const int exit = last + 1;
  const auto scalars = [&](int stage) -> Scalars& {
    return stage == exit ? segment.exit_scalars : plan.stages[segment.first_stage + stage].scalars;
  };

  // A scalar is computed in the stage that first uses it, unless it must see an array as it is now.
  std::map<int, std::set<int>> users;  // by value
  std::map<int, int> computed;
  const auto use_in = [&](int stage) {
    return [&users, &segment, stage](const ExprPtr& e) {
      if (e->kind == Expr::kValue) users[e->id].insert(stage);
      if (e->kind == Expr::kLoad && segment.parities.contains(e->id))
        users[segment.parities.at(e->id)].insert(stage);
    };
  };
  VisitOperands(segment.exit, use_in(exit));
  for (size_t k = segment.ops.size(); k-- > 0;) {
    const Op& op = segment.ops[k];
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
  for (const Op& op : segment.ops) {
    if (!computed.contains(op.result)) continue;
    Scalars& place = scalars(computed.at(op.result));
    (op.kind == Op::kStep ? place.steps : place.finishes).push_back(op);
  }

  const std::optional<LoopCheck>& check = segment.exit.check;
  for (const auto& [id, stages] : users) {
    Value& value = plan.values[id];
    int source = kNone;  // the stage that has it without a spill
    if (value.symbol == kNone) {
      source = computed.at(id);
    } else if (stages.contains(last) && last > 0 &&
               (segment.exit.commits.contains(value.symbol) ||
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
        plan.stages[segment.first_stage + source].spills.push_back(id);
      }
      scalars(stage).from_state.push_back(id);
    }
  }
}

}  // namespace reprise

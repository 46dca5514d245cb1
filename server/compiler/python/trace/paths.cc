// The part of Interpreter that follows several paths, and joins them.
#include <algorithm>

#include "absl/cleanup/cleanup.h"
#include "server/compiler/python/draft/jumps.h"
#include "server/compiler/python/trace/interpreter.h"

namespace reprise::python {

Interpreter::Region::Region(Interpreter& in)
    : mark(in.trail_.size()), items(in.t.items), in_(in), item_count_(items->size()) {
  in.regions_.push_back(mark);
  for (const Target* target : in.targets_) edge_counts_.push_back(target->edges.size());
}

Interpreter::Region::~Region() {
  in_.regions_.pop_back();
  in_.t.items = items;
}

void Interpreter::Region::Undo() {
  in_.Rollback(mark);
  items->resize(item_count_);
  in_.t.items = items;
  in_.alive_ = true;
  for (size_t k = 0; k < edge_counts_.size(); ++k) in_.targets_[k]->edges.resize(edge_counts_[k]);
}

SlotPtr Interpreter::NewSlot(Object value, std::string_view name) {
  SlotPtr slot = std::make_shared<Slot>(std::move(value), time_++, name);
  if (name.empty()) contents_.push_back(slot);
  return slot;
}

void Interpreter::Set(const SlotPtr& slot, Object value) {
  if (regions_.empty() &&
      std::ranges::all_of(targets_, [](const Target* target) { return target->edges.empty(); })) {
    trail_.clear();
  } else {
    trail_.emplace_back(slot, std::move(slot->value));
  }
  slot->value = std::move(value);
}

Changes Interpreter::ChangesSince(size_t mark) {
  t.Spend((trail_.size() - mark) / 16);
  Changes changes;
  for (size_t k = mark; k < trail_.size(); ++k) {
    if (const SlotPtr slot = trail_[k].first.lock())
      changes.try_emplace(slot->birth, slot, slot->value);
  }
  return changes;
}

void Interpreter::Rollback(size_t mark) {
  for (; trail_.size() > mark; trail_.pop_back()) {
    if (const SlotPtr slot = trail_.back().first.lock())
      slot->value = std::move(trail_.back().second);
  }
}

void Interpreter::Apply(const Changes& changes) {
  for (const auto& [birth, change] : changes) {
    if (const SlotPtr slot = change.first.lock()) Set(slot, change.second);
  }
}

bool Interpreter::Follow(Path path) {
  alive_ = true;
  try {
    path();
  } catch (const NeverReturns&) {
    alive_ = false;
  }
  return alive_;
}

ArrayPtr Interpreter::Settle(const ArrayPtr& condition, bool always) {
  if (IntegerIn(*condition) || !t.Evaluate(condition)) return condition;
  if (always || settles_) return arrays::Truth(t.Decide(condition));
  could_settle = true;
  return condition;
}

void Interpreter::Fork(const ArrayPtr& given, Path then, Path otherwise, bool first_gives_way) {
  const ArrayPtr condition = Settle(given);
  if (IntegerIn(*condition)) return IsTruth(condition, true) ? then() : otherwise();
  Item branch = {.kind = Item::kIf,
                 .condition = condition,
                 .body = std::make_shared<Items>(),
                 .otherwise = std::make_shared<Items>()};
  std::vector<Edge> edges;
  {
    const Region region(*this);
    for (const auto& [items, path] :
         {std::pair(branch.body, then), std::pair(branch.otherwise, otherwise)}) {
      t.items = items;
      if (Follow(path)) edges.push_back({items, ChangesSince(region.mark)});
      Rollback(region.mark);
    }
  }
  alive_ = !edges.empty();
  if (edges.size() == 2) {
    const bool bare = branch.body->empty() && branch.otherwise->empty();
    Joiner joiner(t, edges,
                  {.condition = bare ? condition : nullptr, .first_gives_way = first_gives_way},
                  [this](Object value) { return NewSlot(std::move(value)); });
    joiner.AddMoves();
    Apply(joiner.joined);
    if (branch.body->empty() && branch.otherwise->empty()) return;
  } else if (alive_) {
    Apply(edges[0].changes);
  }
  t.Add(std::move(branch));
}

Object Interpreter::Choose(const ArrayPtr& condition, absl::FunctionRef<Object()> then,
                           absl::FunctionRef<Object()> otherwise) {
  if (IntegerIn(*condition)) return IsTruth(condition, true) ? then() : otherwise();
  const SlotPtr value = NewSlot({}, "the value");
  Fork(condition, [&] { Set(value, then()); }, [&] { Set(value, otherwise()); });
  if (!alive_) throw NeverReturns();
  if (const Poison* poison = value->value.As<Poison>()) t.RefuseAs(poison->kind, poison->why);
  return value->value;
}

void Interpreter::Leave(Target& target) {
  alive_ = false;
  if (target.edges.empty() && regions_.size() == target.regions) {
    target.direct = true;
    return;
  }
  if (target.edges.empty()) target.mark = regions_[target.regions];
  target.edges.push_back({t.items, ChangesSince(target.mark)});
}

void Interpreter::Gather(absl::FunctionRef<void(Target&)> path) {
  Target target = {regions_.size()};
  const size_t first = t.items->size();
  {
    targets_.push_back(&target);
    const absl::Cleanup leave = [this] { targets_.pop_back(); };
    if (Follow([&] { path(target); })) Leave(target);
  }
  alive_ = target.direct || !target.edges.empty();
  if (target.edges.empty()) return;
  Rollback(target.mark);
  Joiner joiner(t, target.edges, {}, [this](Object value) { return NewSlot(std::move(value)); });
  joiner.AddMoves();
  Apply(joiner.joined);
  const int label = t.scope.NewVariable();
  for (const Edge& edge : target.edges)
    edge.items->push_back({.kind = Item::kJump, .label = label});
  PlaceLabel(*t.items, first, label);
}

}  // namespace reprise::python

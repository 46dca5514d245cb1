// The part of Interpreter that traces a loop which runs in the replay.
#include <algorithm>

#include "absl/cleanup/cleanup.h"
#include "server/compiler/ir/budget.h"
#include "server/compiler/ir/limits.h"
#include "server/compiler/python/arrays/memory.h"
#include "server/compiler/python/trace/aliases.h"
#include "server/compiler/python/trace/interpreter.h"
#include "server/compiler/python/trace/rotations.h"

namespace reprise::python {
namespace {

// No two of them may be one array under Python.
bool AreDistinct(const std::vector<Header::Cycle>& cycles) {
  std::set<const Storage*> all;
  for (const Header::Cycle& cycle : cycles) {
    for (const StoragePtr& array : cycle.arrays) all.insert(array.get());
  }
  return std::ranges::none_of(all, [&](const Storage* array) {
    return std::ranges::any_of(array->sharers, [&](const Storage::Sharer& sharer) {
      return all.contains(sharer.other.lock().get());
    });
  });
}

}  // namespace

std::shared_ptr<Repetition> Interpreter::NewRepetition(const Consumer& consumer) {
  if (loops_.size() == kMaxNesting)
    t.Refuse("loops are nested deeper than the limit of ", kMaxNesting);
  auto repetition = std::make_shared<Repetition>();
  Loop& loop = repetition->loop;
  loop.name = consumer.name.substr(0, kMaxNameLength);
  loop.listed = consumer.listed && loops_.empty();
  loop.resumable = consumer.listed;
  loop.min_iterations = arrays::Integer(0);
  loop.max_iterations = arrays::Integer(INT64_MAX);
  loop.iteration = t.NewSymbol(Type::kI64);
  loop.converged = t.NewSymbol(Type::kBool);
  t.program.symbols[loop.iteration].name = "iteration";
  return repetition;
}

void Interpreter::LoopOrUnroll(Path on_device, absl::FunctionRef<bool(bool)> unrolled) {
  Region region(*this);
  if (settles_ && unrolled(/*only_if_free=*/true)) return;
  region.Undo();
  try {
    on_device();
  } catch (const Refusal& refusal) {
    if (refusal.kind != Refusal::kNeedsConstant) throw;
    region.Undo();
    if (!unrolled(/*only_if_free=*/false)) throw;
  }
}

void Interpreter::Repeat(const std::shared_ptr<Repetition>& repetition, bool may_end,
                         absl::FunctionRef<bool()> pass) {
  Region region(*this);
  const int id = t.scope.NewVariable();
  bool may_rotate = pranges == 0 && repetition->most_items == kNone;
  for (bool peeled = false;; region.Undo()) {
    Header header = {id, static_cast<int>(t.program.symbols.size()), time_, peeled};
    try {
      return TraceLoop(repetition, header, may_rotate && !peeled, may_end, pass);
    } catch (const FirstPassDiffers& differs) {
      if (differs.loop != id) throw;
      peeled = true;
    } catch (const CycleIsBroken& broken) {
      if (broken.loop != id) throw;
      may_rotate = false;
    }
  }
}

void Interpreter::TraceLoop(const std::shared_ptr<Repetition>& repetition, Header& header,
                            bool may_rotate, bool may_end, absl::FunctionRef<bool()> pass) {
  constexpr int kMostRounds = 12;
  const ItemsPtr outside = t.items;
  const size_t mark = trail_.size();
  std::vector<size_t> edge_counts;
  edge_counts.reserve(targets_.size());
  for (const Target* target : targets_) edge_counts.push_back(target->edges.size());
  std::optional<Loan> loan;
  const auto new_slot = [this](Object value) { return NewSlot(std::move(value)); };

  // Adds its edge if it comes to its end.
  std::vector<Edge> edges;
  const auto trace = [&] {
    if (loops_.empty()) loop_regions_ = regions_.size();
    loops_.push_back(&header);
    const absl::Cleanup leave = [this] { loops_.pop_back(); };
    Apply(header.values);
    if (repetition->loop.resumable) repetition->loop.aliases = AliasesIn(t, callers_);
    const ItemsPtr body = t.items = std::make_shared<Items>();
    ++t.epoch;
    try {
      if (Follow([&] { may_end |= pass(); })) edges.push_back({body, ChangesSince(mark)});
    } catch (const LentStorageIsUsed& used) {
      if (loan && loan->Holds(used.storage)) throw CycleIsBroken{header.loop};
      throw;
    }
    Rollback(mark);
    t.items = outside;
    return body;
  };
  const ItemsPtr first_pass = header.peeled ? trace() : nullptr;
  if (edges.empty()) edges.push_back({header.peeled ? std::make_shared<Items>() : outside, {}});
  if (header.peeled) header.values = Joiner(t, edges, {&header}, new_slot).joined;

  ItemsPtr body;
  for (int round = 0;; ++round) {
    if (round == kMostRounds)
      t.RefuseAs(Refusal::kNeedsConstant,
                 "the types or shapes of the loop's variables change from pass to pass; give each "
                 "its final form before the loop");
    Region region(*this);
    body = trace();
    std::optional<Joiner> joiner(
        std::in_place, t, edges,
        Joiner::Options{.header = &header, .first_gives_way = !header.peeled}, new_slot);
    if (std::vector<Header::Cycle> cycles =
            round == 0 && may_rotate ? joiner->FindCycles() : std::vector<Header::Cycle>();
        !cycles.empty() && AreDistinct(cycles)) {
      joiner.reset();
      header = {header.loop, header.first_symbol, header.time, false, std::move(cycles)};
      loan.emplace(t, header);
      joiner.emplace(t, edges, Joiner::Options{.header = &header, .first_gives_way = true},
                     new_slot);
    }
    if (!joiner->grew) {
      joiner->AddMoves();
      break;
    }
    header.values = std::move(joiner->joined);
    edges.resize(1);
    region.Undo();
  }

  const ArrayPtr is_first = arrays::Apply(
      Function::kEqual, Type::kBool, {t.Whole(repetition->loop.iteration), arrays::Integer(0)});
  if (loan) loan->Count(outside, body);
  if (header.peeled)
    body = std::make_shared<Items>(
        Items{{.kind = Item::kIf, .condition = is_first, .body = first_pass, .otherwise = body}});
  for (const Alias& alias : repetition->loop.aliases)
    Budget::Hold(2 * sizeof(Alias) + alias.name.size());
  t.Add({.kind = Item::kLoop, .body = body, .repetition = repetition});
  ++t.epoch;
  if (loan) {
    std::vector<ItemsPtr> exits = {outside};
    for (size_t k = 0; k < edge_counts.size(); ++k) {
      for (size_t edge = edge_counts[k]; edge < targets_[k]->edges.size(); ++edge)
        exits.push_back(targets_[k]->edges[edge].items);
    }
    loan->Return(exits);
  }
  alive_ = may_end;
  if (may_end)
    Fork(
        header.peeled ? is_first : arrays::Truth(false), [] {}, [&] { Apply(header.values); },
        /*first_gives_way=*/true);
}

}  // namespace reprise::python

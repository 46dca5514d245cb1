#include <algorithm>
#include <map>
#include <utility>

#include "server/compiler/ir/budget.h"
#include "server/compiler/python/draft/passes.h"

namespace reprise::python {
namespace {

// Walks backwards. A read counts only if its reader does, so unread cycles go too.
class DeadItemFinder {
 public:
  explicit DeadItemFinder(Drafter& drafter) : program_(drafter.program) {}

  // Changes `live` from after the list to before it, and says whether any item is needed.
  bool Walk(Items& items, Symbols& live, bool drop) {
    std::vector<bool> needed(items.size());
    for (size_t k = items.size(); k-- > 0;) needed[k] = Walk(items[k], live, drop);
    if (drop) {
      Items kept;
      for (size_t k = 0; k < items.size(); ++k) {
        if (needed[k]) kept.push_back(std::move(items[k]));
      }
      items = std::move(kept);
    }
    return std::ranges::count(needed, true) > 0;
  }

 private:
  bool IsLive(int symbol, const Symbols& live) const {
    return !IsPrivate(program_.symbols[symbol]) || live.contains(symbol);
  }

  void Read(Item& item, Symbols& live) const {
    item.last_reads.clear();
    VisitReads(program_, item, [&](int symbol) {
      if (IsPrivate(program_.symbols[symbol]) && live.insert(symbol).second)
        item.last_reads.push_back(symbol);
    });
  }

  static Symbols Copy(const Symbols& symbols) {
    Budget::Spend(4 * symbols.size());
    return symbols;
  }

  bool Walk(Item& item, Symbols& live, bool drop) {
    Budget::Spend(10);
    switch (item.kind) {
      case Item::kLabel:
        at_labels_[item.label] = Copy(live);
        return true;
      case Item::kJump:
        live = item.label == kNone ? Symbols() : Copy(at_labels_.at(item.label));
        return true;
      case Item::kFresh:
        return live.erase(item.symbol) > 0;
      case Item::kStale:
        if (!IsLive(item.symbol, live)) return false;
        Read(item, live);
        if (drop) MakeRequirement(item);
        return true;
      case Item::kIf: {
        Symbols other = Copy(live);
        const bool then = Walk(*item.body, live, drop);
        const bool otherwise = Walk(*item.otherwise, other, drop);
        live.merge(other);
        if (then || otherwise) Read(item, live);
        return then || otherwise;
      }
      case Item::kLoop:
        WalkLoop(item, live, drop);
        return true;
      default:
        break;
    }
    bool needed =
        std::ranges::any_of(WrittenBy(item), [&](int symbol) { return IsLive(symbol, live); });
    if (item.kind == Item::kStatement)
      VisitArrays(item.statement, [&](const ArrayPtr& array, bool) { needed |= CanFail(array); });
    if (!needed) return false;
    live.erase(item.symbol);
    Read(item, live);
    return true;
  }

  void MakeRequirement(Item& item) const {
    item.kind = Item::kStatement;
    const Array& test = *item.update()->value;
    if (IsTruth(item.condition, true)) {
      const Site& site = program_.sites[test.As<op::Apply>()->site];
      throw Refusal{absl::StrCat(program_.places[site.where], ": ", site.what)};
    }
    item.condition = nullptr;
    item.symbol = SymbolUnder(*item.update()->target);
  }

  void WalkLoop(Item& item, Symbols& live, bool drop) {
    Repetition& repetition = *item.repetition;
    repetition.escaping = Copy(live);
    // What is live at a check only grows, so the last walk's is a start.
    Symbols& at_check = at_checks_[&repetition];
    Read(item, live);
    at_check.merge(live);
    for (bool last = false;;) {
      live = Copy(at_check);
      Walk(*item.body, live, drop && last);
      repetition.carried = Copy(live);
      const size_t before = at_check.size();
      at_check.merge(live);
      if (last || (at_check.size() == before && !drop)) break;
      last = at_check.size() == before;
    }
    live = Copy(at_check);
    live.erase(repetition.loop.iteration);
    if (!drop) return;
    if (repetition.loop.resumable) {
      repetition.loop.carried.assign(repetition.carried.begin(), repetition.carried.end());
      repetition.loop.checked.assign(at_check.begin(), at_check.end());
    }
    Symbols inside;
    VisitItems(item, [&](const Item& inner) {
      if (inner.kind == Item::kLabel) inside.insert(inner.label);
    });
    VisitItems(item, [&](const Item& inner) {
      if (inner.kind == Item::kJump && inner.label != kNone && !inside.contains(inner.label))
        repetition.escaping.merge(Copy(at_labels_.at(inner.label)));
    });
  }

  const Program& program_;
  std::map<int, Symbols> at_labels_;
  std::map<const Repetition*, Symbols> at_checks_;
};

}  // namespace

void DropDeadItems(Drafter& drafter, Items& items) {
  Symbols live;
  DeadItemFinder(drafter).Walk(items, live, /*drop=*/true);
}

}  // namespace reprise::python

#include <algorithm>
#include <utility>

#include "server/compiler/passes/array/overlap.h"
#include "server/compiler/python/draft/passes.h"

namespace reprise::python {
namespace {

constexpr size_t kFurthestDefinition = 400;

void Rename(Item& item, int symbol, const ArrayPtr& other) {
  MapArrays(item, [&](const ArrayPtr& array) { return Replaced(array, symbol, other); });
  if (item.symbol == symbol) item.symbol = SymbolUnder(*other);
  const int target = SymbolUnder(*other);
  for (size_t k = 0; item.repetition && k < item.repetition->loop.aliases.size(); ++k) {
    Alias& alias = item.repetition->loop.aliases[k];
    // What the target held is gone by now.
    if (alias.symbol == target || alias.imaginary == target) alias = {alias.name, kNone};
    if (alias.symbol == symbol) alias.symbol = target;
    if (alias.imaginary == symbol) alias.imaginary = target;
  }
  for (const ItemsPtr& list : {item.body, item.otherwise}) {
    for (size_t k = 0; list && k < list->size(); ++k) Rename((*list)[k], symbol, other);
  }
}

// Whether `source` could be in the memory of `target` during the item. It notes its jumps and
// labels.
bool Allows(const Program& program, const Item& item, int source, int target, Symbols& jumps,
            Symbols& labels) {
  // A replay that stops early shows what an argument holds.
  const Symbol& kept = program.symbols[target];
  const bool shown = !IsPrivate(kept) && !kept.hidden;
  bool allows = true;
  VisitItems(item, [&](const Item& inner) {
    if (inner.kind == Item::kJump && inner.label != kNone) jumps.insert(inner.label);
    if (inner.kind == Item::kLabel) labels.insert(inner.label);
    allows &= !shown || inner.kind == Item::kStatement || inner.kind == Item::kFresh;
    const auto look = [&](int symbol) {
      allows &= symbol != target && (symbol != source || inner.kind != Item::kCall);
      allows &= !kept.rotates || !program.symbols[symbol].rotates;
    };
    VisitReads(program, inner, look);
    std::ranges::for_each(WrittenBy(inner), look);
  });
  return allows;
}

// Tries to make the copy that ends `items` needless.
bool Coalesce(const Program& program, Items& items) {
  const Update* copy = items.back().update();
  if (copy == nullptr || copy->value->rank() == 0 || !copy->target->Is<op::Contents>() ||
      !copy->value->Is<op::Contents>())
    return false;
  const ArrayPtr whole = copy->target;
  const int target = SymbolUnder(*whole);
  const int source = SymbolUnder(*copy->value);
  if (source == target) return true;
  if (std::ranges::count(items.back().last_reads, source) == 0 ||
      program.symbols[target].matrix != kNone)
    return false;

  Symbols jumps;
  Symbols labels;
  for (size_t k = items.size() - 1; k-- > 0;) {
    if (items.size() - k >= kFurthestDefinition) break;
    if (items[k].symbol != source || std::ranges::count(items[k].last_reads, source) > 0) {
      if (!Allows(program, items[k], source, target, jumps, labels)) return false;
      continue;
    }
    // No path may enter between the two, or leave.
    if (jumps != labels) return false;
    if (const Update* update = items[k].update();
        update != nullptr ? ReadsOtherElements(program, *whole, *update->value)
                          : items[k].kind != Item::kFresh)
      return false;
    for (; k + 1 < items.size(); ++k) Rename(items[k], source, whole);
    return true;
  }
  return false;
}

}  // namespace

void CoalesceCopies(const Program& program, Items& items) {
  Items kept;
  for (Item& item : items) {
    for (const ItemsPtr& list : {item.body, item.otherwise}) {
      if (list) CoalesceCopies(program, *list);
    }
    kept.push_back(std::move(item));
    if (Coalesce(program, kept)) kept.pop_back();
  }
  items = std::move(kept);
}

}  // namespace reprise::python

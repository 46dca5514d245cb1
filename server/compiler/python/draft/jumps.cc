#include "server/compiler/python/draft/jumps.h"

#include <algorithm>
#include <iterator>

namespace reprise::python {
namespace {

bool EndsInJump(const Items& items, int label) {
  return !items.empty() && items.back().kind == Item::kJump && items.back().label == label;
}

void DropJumpsToTheEnd(Items& items, size_t first, int label) {
  // Each makes the items after it one deeper.
  constexpr int kMostMoved = 8;
  if (items.size() > first && EndsInJump(items, label)) items.pop_back();
  int moved = 0;
  for (size_t k = items.size(); k-- > first;) {
    if (items[k].kind == Item::kLabel || moved == kMostMoved) break;
    Item& branch = items[k];
    if (branch.kind != Item::kIf || (k + 1 < items.size() && !EndsInJump(*branch.body, label)))
      continue;
    DropJumpsToTheEnd(*branch.body, 0, label);
    if (k + 1 == items.size()) DropJumpsToTheEnd(*branch.otherwise, 0, label);
    std::move(items.begin() + k + 1, items.end(), std::back_inserter(*branch.otherwise));
    items.resize(k + 1);
    ++moved;
  }
}

}  // namespace

void PlaceLabel(Items& items, size_t first, int label) {
  DropJumpsToTheEnd(items, first, label);
  bool used = false;
  for (size_t k = first; k < items.size(); ++k)
    VisitItems(items[k],
               [&](const Item& item) { used |= item.kind == Item::kJump && item.label == label; });
  if (used) items.push_back({.kind = Item::kLabel, .label = label});
}

}  // namespace reprise::python

#include <utility>

#include "server/compiler/python/draft/passes.h"

namespace reprise::python {
namespace {

// One view, since the later passes look no deeper.
ArrayPtr ViewOfOwner(const Drafter& drafter, const ArrayPtr& array, const ArrayChange& again) {
  const Array& under = array->Is<op::View>() ? *array->operands[0] : *array;
  const auto found =
      under.Is<op::Contents>() ? drafter.owners.find(SymbolUnder(under)) : drafter.owners.end();
  if (found == drafter.owners.end()) return MapOperands(array, again);
  const auto [owner, imaginary] = found->second;
  op::View view;
  std::vector<ArrayPtr> operands = {drafter.Whole(owner)};
  for (int axis = 0; axis < under.rank(); ++axis) {
    view.axes.push_back(array->Is<op::View>() ? array->As<op::View>()->axes[axis]
                                              : op::View::Axis{.along = axis});
    operands.push_back(array->Is<op::View>() ? again(array->operands[axis + 1])
                                             : arrays::Integer(0));
  }
  view.axes.emplace_back();
  operands.push_back(arrays::Integer(imaginary));
  return arrays::Make({std::move(view), array->type, array->shape, std::move(operands)});
}

void ReplaceHalves(const Drafter& drafter, Items& items) {
  for (Item& item : items) {
    MapArrays(item, [&](const ArrayPtr& whole) {
      return MapShared(whole, [&](const ArrayPtr& part, const ArrayChange& again) {
        return ViewOfOwner(drafter, part, again);
      });
    });
    if (item.kind == Item::kStale) item.symbol = drafter.OwnerOf(item.symbol);
    for (const ItemsPtr& list : {item.body, item.otherwise}) {
      if (list) ReplaceHalves(drafter, *list);
    }
  }
}

}  // namespace

void JoinHalves(Drafter& drafter, Items& items) {
  if (drafter.owners.empty()) return;
  ReplaceHalves(drafter, items);
  for (const auto& [half, owner] : drafter.owners) drafter.program.symbols[half].hidden = true;
}

}  // namespace reprise::python

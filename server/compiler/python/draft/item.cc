#include "server/compiler/python/draft/item.h"

#include <algorithm>

#include "server/compiler/ir/budget.h"

namespace reprise::python {
namespace {

// With `stored`, the memory that `array` shows is not read.
void AddReads(const Program& program, const ArrayPtr& array, bool stored,
              const std::function<void(int)>& visit) {
  Budget::Spend(2);
  for (int dim : array->shape) {
    if (const ArrayPtr& length = program.dims[dim].length) AddReads(program, length, false, visit);
  }
  if (const auto* contents = array->As<op::Contents>(); contents != nullptr && !stored)
    visit(contents->symbol);
  if (const auto* matrix = array->As<op::Matrix>())
    visit(program.symbols[matrix->symbol].PartSymbol(Part::kValues));
  for (size_t k = 0; k < array->operands.size(); ++k)
    AddReads(program, array->operands[k], stored && k == 0, visit);
}

}  // namespace

void VisitReads(const Program& program, const ArrayPtr& array,
                const std::function<void(int)>& visit) {
  AddReads(program, array, false, visit);
}

void VisitReads(const Program& program, const Item& item, const std::function<void(int)>& visit) {
  if (item.kind == Item::kStatement || item.kind == Item::kStale) {
    VisitArrays(item.statement, [&](const ArrayPtr& array, bool written) {
      AddReads(program, array, written, visit);
    });
  } else if (item.kind == Item::kCall) {
    std::ranges::for_each(item.call->reads, visit);
    std::ranges::for_each(item.call->writes, visit);
  } else if (item.kind == Item::kIf) {
    VisitReads(program, item.condition, visit);
  } else if (item.kind == Item::kLoop) {
    const Loop& loop = item.repetition->loop;
    for (const ArrayPtr& test : TestsOf(loop)) VisitReads(program, test, visit);
    VisitReads(program, loop.min_iterations, visit);
    VisitReads(program, loop.max_iterations, visit);
  }
}

std::vector<int> WrittenBy(const Item& item) {
  if (item.kind == Item::kStatement) return WrittenBy(item.statement);
  if (item.kind == Item::kFresh) return {item.symbol};
  if (item.kind == Item::kLoop) return {item.repetition->loop.iteration};
  return item.kind == Item::kCall ? item.call->writes : std::vector<int>();
}

void VisitItems(const Item& item, const std::function<void(const Item&)>& visit) {
  Budget::Spend(2);
  visit(item);
  for (const ItemsPtr& list : {item.body, item.otherwise}) {
    for (size_t k = 0; list && k < list->size(); ++k) VisitItems((*list)[k], visit);
  }
}

void MapArrays(Item& item, const ArrayChange& change) {
  std::vector<ArrayPtr*> arrays = {&item.condition};
  if (auto* update = std::get_if<Update>(&item.statement.what))
    arrays.insert(arrays.end(), {&update->target, &update->value});
  if (auto* scatter = std::get_if<Scatter>(&item.statement.what))
    arrays = {&scatter->target, &scatter->value};
  if (auto* scan = std::get_if<Scan>(&item.statement.what)) arrays = {&scan->target, &scan->input};
  for (ArrayPtr* array : arrays) {
    if (*array) *array = change(*array);
  }
}

ArrayPtr Replaced(const ArrayPtr& array, int symbol, const ArrayPtr& value) {
  return MapShared(array, [&](const ArrayPtr& part, const ArrayChange& again) {
    const auto* contents = part->As<op::Contents>();
    return contents != nullptr && contents->symbol == symbol ? value : MapOperands(part, again);
  });
}

bool CanFail(const ArrayPtr& array) {
  bool fails = false;
  Visit(array, [&](const Array& part) {
    if (const auto* apply = part.As<op::Apply>()) fails |= apply->site != kNone;
    if (const auto* cast = part.As<op::Cast>()) fails |= cast->site != kNone;
    if (const auto* view = part.As<op::View>())
      fails |= std::ranges::any_of(view->axes,
                                   [](const op::View::Axis& axis) { return axis.site != kNone; });
  });
  return fails;
}

}  // namespace reprise::python

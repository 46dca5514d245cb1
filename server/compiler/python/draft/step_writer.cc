#include "server/compiler/python/draft/step_writer.h"

#include <numeric>
#include <utility>

#include "server/compiler/passes/array/overlap.h"

namespace reprise::python {
namespace {

ArrayPtr Sum(const ArrayPtr& a, const ArrayPtr& b) {
  return arrays::Apply(Function::kAdd, a->type, {a, b});
}

ArrayPtr ElementAt(const ArrayPtr& array, std::vector<ArrayPtr> positions) {
  if (array->rank() == 0) return array;
  const op::View view = {std::vector<op::View::Axis>(positions.size())};
  positions.insert(positions.begin(), array);
  return arrays::Make({view, array->type, {}, std::move(positions)});
}

}  // namespace

Step Setting(const ArrayPtr& local, ArrayPtr value) {
  return {step::Set{local->As<op::Local>()->variable, std::move(value)}};
}

StepWriter::StepWriter(Drafter& drafter, const Item& loop)
    : exit(arrays::Local(drafter.scope.NewVariable())),
      end(drafter.scope.NewVariable()),
      drafter_(drafter),
      program_(drafter.program) {
  VisitItems(loop, [&](const Item& item) {
    if (item.kind == Item::kLabel) labels_.insert(item.label);
    for (int id : WrittenBy(item)) {
      const Symbol& symbol = program_.symbols[id];
      if (symbol.shape.empty() && !locals.contains(id))
        locals[id] = arrays::Local(drafter.scope.NewVariable(), symbol.type);
    }
  });
}

void StepWriter::ShareAmongItems(const Independence& independence, int variable, int most_items) {
  item_ = arrays::Local(variable);
  most_items_ = most_items;
  accumulated_ = independence.accumulated;
  for (int symbol : independence.local) MakeLocal(symbol);
}

void StepWriter::MakeLocal(int id) {
  const Symbol symbol = program_.symbols[id];
  Shape shape = symbol.shape;
  shape.insert(shape.begin(), most_items_);
  const int rows = drafter_.NewSymbol(symbol.type, std::move(shape));
  program_.symbols[rows].name = symbol.name;
  op::View view = {{{}}};
  std::vector<ArrayPtr> operands = {drafter_.Whole(rows), item_};
  for (int axis = 0; axis < std::ssize(symbol.shape); ++axis) {
    view.axes.push_back({.along = axis});
    operands.push_back(arrays::Integer(0));
  }
  locals[id] = arrays::Make({std::move(view), symbol.type, symbol.shape, std::move(operands)});
}

int StepWriter::Localised(int dim) {
  const ArrayPtr length = program_.dims[dim].length;
  if (!length) return dim;
  if (!dims_.contains(dim)) dims_[dim] = drafter_.scope.AddLength(dim, Localised(length));
  return dims_.at(dim);
}

ArrayPtr StepWriter::Localised(const ArrayPtr& array) {
  return MapShared(array, [&](const ArrayPtr& part, const ArrayChange& again) {
    if (part->Is<op::Contents>() && locals.contains(SymbolUnder(*part)))
      return locals.at(SymbolUnder(*part));
    const ArrayPtr mapped = MapOperands(part, again);
    Shape shape = mapped->shape;
    for (int& dim : shape) dim = Localised(dim);
    return shape == mapped->shape
               ? mapped
               : arrays::Make({mapped->op, mapped->type, std::move(shape), mapped->operands});
  });
}

void StepWriter::Write(const Items& items, Steps& out) {
  for (const Item& item : items) Write(item, out);
}

void StepWriter::WritePass(const Item& loop, Steps& out) {
  if (const ArrayPtr& done = loop.repetition->loop.done)
    out.push_back({step::If{Localised(done), {{step::Break{}}}, {}}});
  Write(*loop.body, out);
}

void StepWriter::Write(const Item& item, Steps& out) {
  if (item.kind == Item::kStatement) {
    WriteStatement(item.statement, out);
  } else if (item.kind == Item::kIf) {
    step::If branch = {Localised(item.condition), {}, {}};
    Write(*item.body, branch.then);
    Write(*item.otherwise, branch.otherwise);
    out.push_back({std::move(branch)});
  } else if (item.kind == Item::kLabel && item.label != kNone) {
    out.push_back({step::Label{item.label}});
  } else if (item.kind == Item::kJump && item.label != kNone && labels_.contains(item.label)) {
    out.push_back({step::Jump{item.label}});
  } else if (item.kind == Item::kJump) {
    out.push_back(
        Setting(exit, arrays::Integer(exits.emplace(item.label, exits.size() + 1).first->second)));
    out.push_back({step::Jump{end}});
  } else if (item.kind == Item::kLoop) {
    const Loop& loop = item.repetition->loop;
    const ArrayPtr& iteration = locals.at(loop.iteration);
    step::For passes = {
        drafter_.scope.NewVariable(), arrays::Integer(0), Localised(loop.max_iterations), {}};
    const ArrayPtr count = arrays::Local(passes.variable);
    out.push_back(Setting(iteration, arrays::Integer(0)));
    passes.body.push_back(Setting(iteration, count));  // so that a compiler sees it to count
    WritePass(item, passes.body);
    passes.body.push_back(Setting(iteration, Sum(count, arrays::Integer(1))));
    out.push_back({std::move(passes)});
    if (work) out.push_back(Setting(work, Sum(work, iteration)));
  }
}

void StepWriter::WriteStatement(const Statement& statement, Steps& out) {
  if (const auto* scatter = std::get_if<Scatter>(&statement.what)) {
    const bool shared = accumulated_.contains(SymbolUnder(*scatter->target));
    const ArrayPtr value =
        scatter->combine && !shared ? Sum(scatter->target, scatter->value) : scatter->value;
    return WriteElements(scatter->target, value, shared, out);
  }
  const auto& [target, value] = std::get<Update>(statement.what);
  if (target->Is<op::Contents>() && target->rank() == 0)
    return out.push_back(Setting(Localised(target), Localised(value)));
  if (accumulated_.contains(SymbolUnder(*target)))
    return WriteElements(target, AddendOf({target, value}), true, out);
  if (!ReadsOtherElements(program_, *target, *value))
    return WriteElements(target, value, false, out);

  const int symbol = drafter_.NewSymbol(target->type, drafter_.scope.BoundsOf(target->shape));
  if (item_) MakeLocal(symbol);
  std::vector<int> along(target->rank());
  std::iota(along.begin(), along.end(), 0);
  const ArrayPtr held = arrays::Along(drafter_.Whole(symbol), along, target->shape);
  WriteElements(held, value, false, out);
  WriteElements(target, held, false, out);
}

void StepWriter::WriteElements(const ArrayPtr& target, const ArrayPtr& value, bool adds,
                               Steps& out) {
  Steps* steps = &out;
  std::vector<ArrayPtr> at;
  for (int dim : target->shape) {
    const int variable = drafter_.scope.NewVariable();
    at.push_back(arrays::Local(variable));
    steps->push_back({step::For{variable, arrays::Integer(0), arrays::Size(Localised(dim)), {}}});
    steps = &std::get<step::For>(steps->back().what).body;
  }
  const ArrayPtr element = ElementAt(Localised(target), at);
  const ArrayPtr stored = ElementAt(Localised(value), at);
  steps->push_back(adds ? Step{step::Accumulate{element, stored}}
                        : Step{step::Store{element, stored}});
}

}  // namespace reprise::python

#include "server/compiler/ir/array/value_rules.h"

#include <algorithm>
#include <functional>
#include <map>
#include <span>

#include "server/compiler/ir/limits.h"

namespace reprise {
namespace {

bool IsPosition(const ArrayPtr& array) { return array->type == Type::kI64 && array->rank() == 0; }

struct Rules {
  const Program& program;
  const Array& array;
  const std::vector<ArrayPtr>& operands = array.operands;

  bool Has(size_t count) const { return operands.size() == count; }
  bool IsScalarLeaf() const { return Has(0) && array.rank() == 0; }
  bool KeepsType() const { return !Has(0) && operands[0]->type == array.type; }
  bool Fits(const ArrayPtr& operand, const Shape& shape) const {
    return operand->rank() == 0 || program.SameShape(operand->shape, shape);
  }
  bool IsElementWise() const {
    return std::ranges::all_of(operands, [&](const ArrayPtr& a) { return Fits(a, array.shape); }) &&
           (array.rank() == 0 ||
            std::ranges::any_of(operands, [](const ArrayPtr& a) { return a->rank() > 0; }));
  }
  bool Shows(int id, bool host, bool sparse, const Shape& shape) const {
    if (!Has(0) || id < 0 || id >= std::ssize(program.symbols)) return false;
    const Symbol& symbol = program.symbols[id];
    return symbol.type == array.type && program.SameShape(symbol.shape, shape) &&
           symbol.sparse() == sparse &&
           (symbol.role == Symbol::kParam || symbol.role == Symbol::kExtent) == host;
  }
  bool HasTypeOf(Reducer reducer, const ArrayPtr& term) const {
    return array.type == (TraitsOf(reducer).gives_position ? Type::kI64 : term->type);
  }

  bool operator()(const op::Constant&) const { return IsScalarLeaf(); }
  bool operator()(const op::Local&) const { return IsScalarLeaf(); }
  bool operator()(const op::Size& op) const {
    return IsScalarLeaf() && array.type == Type::kI64 && op.dim < std::ssize(program.dims);
  }
  bool operator()(const op::Parameter& op) const {
    return Shows(op.symbol, true, false, array.shape);
  }
  bool operator()(const op::Contents& op) const {
    return Shows(op.symbol, false, false, array.shape);
  }
  bool operator()(const op::Matrix& op) const {
    return Shows(op.symbol, false, true,
                 op.transposed ? Shape(array.shape.rbegin(), array.shape.rend()) : array.shape) &&
           (!op.transposed || program.symbols[op.symbol].transposed != kNone);
  }
  bool operator()(const op::Apply& op) const {
    std::vector<Type> types(operands.size());
    std::ranges::transform(operands, types.begin(), &Array::type);
    return IsElementWise() && Suits(op.function, types, array.type);
  }
  bool operator()(const op::Cast&) const { return Has(1) && IsElementWise(); }
  bool operator()(const op::Select&) const {
    return Has(3) && IsElementWise() && operands[0]->type == Type::kBool &&
           operands[1]->type == array.type && operands[2]->type == array.type;
  }
  bool operator()(const op::View& op) const {
    return KeepsType() && Has(1 + op.axes.size()) && op.axes.size() == operands[0]->shape.size() &&
           std::ranges::all_of(std::span(operands).subspan(1), IsPosition) &&
           std::ranges::all_of(op.axes, [&](const op::View::Axis& axis) {
             return kNone <= axis.along && axis.along < array.rank();
           });
  }
  bool operator()(const op::Reshape&) const { return Has(1) && KeepsType(); }
  bool operator()(const op::Gather& op) const {
    if (!KeepsType() || !Has(1 + op.sites.size())) return false;
    const Shape& whole = operands[0]->shape;
    const int rest = std::ssize(whole) - std::ssize(op.sites);
    if (rest < 0 || rest >= array.rank()) return false;
    const Shape first(array.shape.begin(), array.shape.end() - rest);
    return program.SameShape({whole.end() - rest, whole.end()},
                             {array.shape.end() - rest, array.shape.end()}) &&
           std::ranges::all_of(std::span(operands).subspan(1), [&](const ArrayPtr& positions) {
             return positions->type == Type::kI64 && Fits(positions, first);
           });
  }
  bool operator()(const op::Reduce& op) const {
    if (!Has(1) || op.axes.empty() || op.axes[0] < 0 || op.axes.back() >= operands[0]->rank() ||
        std::ranges::adjacent_find(op.axes, std::greater_equal()) != op.axes.end())
      return false;
    return HasTypeOf(op.reducer, operands[0]) &&
           (op.axes.size() == 1 || !TraitsOf(op.reducer).gives_position) &&
           program.SameShape(arrays::Reduce(op.reducer, operands[0], op.axes)->shape, array.shape);
  }
  bool operator()(const op::Contract& op) const {
    if (!Has(2) || array.type == Type::kBool) return false;
    std::map<int, int> dims;  // by label
    for (int axis = 0; axis < array.rank(); ++axis) dims[axis] = array.shape[axis];
    const auto agrees = [&](const std::vector<int>& labels, const Array& operand) {
      return std::ranges::equal(labels, operand.shape, [&](int label, int dim) {
        return label >= 0 && program.SameDim(dims.emplace(label, dim).first->second, dim);
      });
    };
    if (!agrees(op.left, *operands[0]) || !agrees(op.right, *operands[1])) return false;
    // A sparse matrix's rows are the result's, and its columns are all that is summed over.
    return !operands[0]->Is<op::Matrix>() ||
           (op.left[0] < array.rank() && op.left[1] == array.rank() &&
            std::ssize(dims) == array.rank() + 1);
  }
  bool operator()(const op::Diagonal&) const {
    return Has(1) && KeepsType() && operands[0]->Is<op::Matrix>() && array.rank() == 1;
  }
  bool operator()(const op::Fold& op) const {
    return Has(3) && IsPosition(operands[0]) && IsPosition(operands[1]) &&
           operands[2]->rank() == 0 && array.rank() == 0 && HasTypeOf(op.reducer, operands[2]);
  }
  bool operator()(const op::Tabulate& op) const {
    return Has(1) && KeepsType() && op.variables.size() <= array.shape.size() &&
           Fits(operands[0], {array.shape.begin() + op.variables.size(), array.shape.end()});
  }
  bool operator()(const op::Materialize&) const {
    return Has(1) && KeepsType() && array.rank() > 0 && array.free.empty() &&
           program.SameShape(operands[0]->shape, array.shape);
  }
};

}  // namespace

bool FollowsItsRule(const Program& program, const Array& array) {
  const bool takes_matrix = array.Is<op::Contract>() || array.Is<op::Diagonal>();
  for (size_t k = takes_matrix ? 1 : 0; k < array.operands.size(); ++k) {
    if (array.operands[k]->Is<op::Matrix>()) return false;
  }
  return array.rank() <= kMaxAxes && std::visit(Rules{program, array}, array.op);
}

}  // namespace reprise

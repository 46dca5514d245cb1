// The values of the array IR: whole arrays with a type and a symbolic shape. A scalar is an array
// without axes. They are immutable, and share their parts.
//
// A value says what its elements are, not when they are computed: only those that a statement needs
// are evaluated, so only those can fail. A `site` is a place in Program::sites, or kNone.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <variant>
#include <vector>

#include "server/compiler/ir/function.h"
#include "server/compiler/ir/types.h"

namespace reprise {

namespace op {

struct Constant {
  uint64_t bits;  // as Encode gives them
  bool operator==(const Constant&) const = default;
};
struct Size {
  int dim;
  bool operator==(const Size&) const = default;
};
// A parameter or an extent.
struct Parameter {
  int symbol;
  bool operator==(const Parameter&) const = default;
};
// What a buffer, a temporary or a part of a sparse matrix holds.
struct Contents {
  int symbol;
  bool operator==(const Contents&) const = default;
};
// A sparse matrix. Only Contract, as its first operand, and Diagonal take one.
struct Matrix {
  int symbol;
  bool transposed;
  bool operator==(const Matrix&) const = default;
};
// An index name, or a local of a Parallel block.
struct Local {
  int variable;
  bool operator==(const Local&) const = default;
};

// The next three work on each element. Their operands have their shape, or are scalars.
struct Apply {
  Function function;
  int site;
  bool operator==(const Apply&) const = default;
};
// Fails at `site` if a value does not fit. Without one it wraps around.
struct Cast {
  int site;
  bool operator==(const Cast&) const = default;
};
// Operand 1 if operand 0 else operand 2. It evaluates only the one that it needs.
struct Select {
  bool operator==(const Select&) const = default;
};

// Elements, slices, transposes, diagonals and broadcasts of operand 0. Along its axis k, the
// position is the scalar operand k + 1, plus `step` times the result's position on the axis
// `along`, if any.
struct View {
  struct Axis {
    int along = kNone;
    int64_t step = 1;
    int site = kNone;  // without one, the position is known to be in range
    bool operator==(const Axis&) const = default;
  };
  std::vector<Axis> axes;
  bool operator==(const View&) const = default;
};
// The elements of its operand, in row-major order.
struct Reshape {
  bool operator==(const Reshape&) const = default;
};
// Operand 0 at the positions in the other operands, which have one shape or are scalars. The axes
// that they leave out follow that shape.
struct Gather {
  std::vector<int> sites;
  bool operator==(const Gather&) const = default;
};

struct Reduce {
  Reducer reducer;
  std::vector<int> axes;  // of its operand, rising; the others remain
  bool operator==(const Reduce&) const = default;
};
// A sum of products of two operands, accumulated in 64 bits. As in einsum, each of their axes has
// a label: an axis of the result, or from its rank on, one that is summed over.
struct Contract {
  std::vector<int> left;
  std::vector<int> right;
  bool operator==(const Contract&) const = default;
};
// Of a Matrix.
struct Diagonal {
  bool operator==(const Diagonal&) const = default;
};

// A generator: reduces the scalar operand 2 while `variable` runs from operand 0 up to operand 1.
struct Fold {
  Reducer reducer;
  int variable;
  bool operator==(const Fold&) const = default;
};
// Index notation: `variables` run over the first axes. The operand has the others, or is a scalar.
struct Tabulate {
  std::vector<int> variables;
  bool operator==(const Tabulate&) const = default;
};

// Its operand, computed once and held in memory.
struct Materialize {
  bool operator==(const Materialize&) const = default;
};

}  // namespace op

struct Array;
using ArrayPtr = std::shared_ptr<const Array>;

struct Array {
  std::variant<op::Constant, op::Size, op::Parameter, op::Contents, op::Matrix, op::Local,
               op::Apply, op::Cast, op::Select, op::View, op::Reshape, op::Gather, op::Reduce,
               op::Contract, op::Diagonal, op::Fold, op::Tabulate, op::Materialize>
      op;
  Type type = Type::kI64;
  Shape shape = {};
  std::vector<ArrayPtr> operands = {};

  // Derived by arrays::Make. The counts are of one element, with shared parts counted each time.
  std::vector<int> free = {};         // the variables it uses and does not bind, sorted
  int64_t size = 1;                   // operations
  std::vector<int64_t> repeats = {};  // by axis: how often it uses its position
  bool on_host = false;               // it is arithmetic on constants and parameters

  int rank() const { return shape.size(); }
  template <typename Op>
  const Op* As() const {
    return std::get_if<Op>(&op);
  }
  template <typename Op>
  bool Is() const {
    return std::holds_alternative<Op>(op);
  }
  bool element_wise() const { return Is<op::Apply>() || Is<op::Cast>() || Is<op::Select>(); }
};

namespace arrays {

ArrayPtr Make(Array array);

// `value` must fit `type`.
ArrayPtr Constant(Number value, Type type);
ArrayPtr Integer(int64_t value);
ArrayPtr Truth(bool value);
ArrayPtr Size(int dim);
ArrayPtr Local(int variable, Type type = Type::kI64);

// These have the shape of their first operand that has axes.
ArrayPtr Apply(Function function, Type type, std::vector<ArrayPtr> operands, int site = kNone);
ArrayPtr Cast(ArrayPtr value, Type type, int site = kNone);
ArrayPtr Select(ArrayPtr condition, ArrayPtr then, ArrayPtr otherwise);
ArrayPtr And(ArrayPtr a, ArrayPtr b);

// A view of `shape` in which axis k of `array` runs along the axis along[k], from its start.
ArrayPtr Along(ArrayPtr array, const std::vector<int>& along, Shape shape);
// With the axes in reverse order. It takes a Matrix too.
ArrayPtr Transpose(const ArrayPtr& array);
ArrayPtr Reduce(Reducer reducer, ArrayPtr array, std::vector<int> axes);

}  // namespace arrays

// Of a constant that is no float.
std::optional<int64_t> IntegerIn(const Array& array);
// Whether axis `axis` of the View's operand runs along one of the view's from its start, by ones.
bool RunsPlainly(const Array& view, int axis);
// Whether it is stored, or is whole axes of something stored: every position that is asked of it
// is then the position in some axis of a symbol.
bool IsStored(const Array& array);
// Whether it is a symbol's contents, or any views and reshapes of them.
bool IsInMemory(const Array& array);

// Whether two values are written alike.
bool AreEqual(const Array& a, const Array& b);

// Whether a Contract computes each element of its operand `k` many times, and could do so once.
bool IsWorthStoring(const Array& contraction, int k);
// The symbol that a view, a gather or the array itself shows. kNone if it is computed.
int SymbolUnder(const Array& array);

// Calls `visit` on `array` and everything in it, parents first.
void Visit(const ArrayPtr& array, const std::function<void(const Array&)>& visit);

using ArrayChange = std::function<ArrayPtr(const ArrayPtr&)>;
// Rebuilds `array` with `change` applied to each operand, unless none changes.
ArrayPtr MapOperands(const ArrayPtr& array, const ArrayChange& change);
// What `change` makes of `array`. It descends by calling `again`, which changes a shared part only
// once, so that the part stays shared.
ArrayPtr MapShared(
    const ArrayPtr& array,
    const std::function<ArrayPtr(const ArrayPtr&, const ArrayChange& again)>& change);

}  // namespace reprise

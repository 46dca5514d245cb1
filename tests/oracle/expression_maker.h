// Proposes random expressions. Many are Unsuitable, here or when they are run: the caller retries.
#ifndef REPRISE_TESTS_ORACLE_EXPRESSION_MAKER_H_
#define REPRISE_TESTS_ORACLE_EXPRESSION_MAKER_H_

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "tests/oracle/program.h"
#include "tests/oracle/random.h"

namespace reprise::oracle {

// What may be named at one place in a program.
struct Scope {
  // The most recently written come last.
  std::vector<Variable> variables;
  std::vector<std::string> finished_loops;
  int loop_depth = 0;
};

inline bool IsDenseArray(const Variable& v) {
  return !v.shape.empty() && v.role != Variable::Role::kSparse;
}
inline bool IsWritable(const Variable& v) {
  return v.role == Variable::Role::kBuffer ||
         (v.role == Variable::Role::kTemporary && v.type != Type::kTruth);
}

enum class Family { kFloat, kInteger };
inline Family FamilyOf(Type type) { return IsFloat(type) ? Family::kFloat : Family::kInteger; }

// Cheap to copy. Results have exactly the shape asked for, and `depth` bounds their nesting.
class ExpressionMaker {
 public:
  // Both must outlive it.
  ExpressionMaker(Random& random, const Scope& scope) : random_(&random), scope_(&scope) {}

  // Brings an index name that runs over `axis` into this maker's later expressions.
  Expr AddIndex(Axis axis);
  // Reserves an index name, which later expressions do not use.
  Expr NewIndexName();
  // Lets later expressions use a scalar that differs between the items of a block.
  void AddOperand(const Expr& operand) { operands_.push_back(operand); }

  Expr Number(Family family, const Shape& shape, int depth) const;
  Expr Condition(const Shape& shape, int depth) const;
  // A number that a variable of `type` can take, without becoming wider if it is a temporary.
  Expr Storable(Type type, const Shape& shape, int depth) const;
  // An index that lies on `axis`, unless that is empty. It uses no index name.
  Expr FixedIndex(Axis axis, int depth) const;
  // An element of `array`, often shifted, reversed or transposed, and guarded where it must be.
  Expr Element(const Expr& array, int depth) const;
  // The same for a row.
  Expr Row(const Expr& matrix) const;

  // Defined in expression_maker_matrices.cc. None of these arrays depends on an index name.
  // One that is not merely read from memory.
  Expr Computed(Family family, const Shape& shape, int depth) const;
  // A product or a diagonal.
  Expr MatrixOperation(Family family, const Shape& shape, int depth) const;
  // Stored or computed, and perhaps transposed. Without `columns`, it may have any.
  Expr Matrix(Family family, Axis rows, std::optional<Axis> columns, bool sparse, int depth) const;
  // Elements or rows of `table` that are chosen by an array of shape `order`.
  Expr Gather(const Expr& table, const Shape& order) const;

  // A variable that `fits`. Recently written ones are likelier, so that statements form chains.
  Variable Pick(const std::function<bool(const Variable&)>& fits) const;
  bool CanPick(const std::function<bool(const Variable&)>& fits) const;

 private:
  struct Index {
    Expr name;
    Axis axis;
  };

  // Defined in expression_maker.cc: arithmetic.
  Expr Literal(Family family) const;
  Expr Operand(Family family, const Shape& shape, int depth) const;
  Expr Operation(Family family, const Shape& shape, int depth) const;
  Expr FloatOperation(const Shape& shape, int depth) const;
  Expr IntegerOperation(const Shape& shape, int depth) const;
  Expr Coerce(Family family, const Expr& e) const;

  // Defined in expression_maker_arrays.cc: all that reads memory.
  Expr Scalar(Family family, int depth) const;
  Expr WholeArray(Family family, const Shape& shape, int depth) const;
  // Joins to `guard` what must hold for the result to lie on `axis`.
  Expr Subscript(Axis axis, int depth, Expr& guard) const;
  Expr Reduction(Family family, int depth) const;
  Expr Generator(Family family, int depth) const;
  // For what is computed once for all elements.
  ExpressionMaker WithoutIndices() const;

  Random* random_;
  const Scope* scope_;
  std::vector<Index> indices_;
  std::vector<Expr> operands_;
  int next_index_name_ = 0;
  // How often an expression made here is evaluated, at the largest size.
  int64_t evaluations_ = 1;
};

}  // namespace reprise::oracle

#endif  // REPRISE_TESTS_ORACLE_EXPRESSION_MAKER_H_

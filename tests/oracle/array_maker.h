// Proposes statements on whole arrays: views, gathers and products of computed operands, updates
// that read other elements of their target, and writes to the entries of a sparse matrix.
#ifndef REPRISE_TESTS_ORACLE_ARRAY_MAKER_H_
#define REPRISE_TESTS_ORACLE_ARRAY_MAKER_H_

#include <vector>

#include "tests/oracle/expression_maker.h"
#include "tests/oracle/program.h"
#include "tests/oracle/random.h"

namespace reprise::oracle {

// Declares in `program` the variables that its proposals need, and changes nothing else.
class ArrayMaker {
 public:
  using Statements = std::vector<Statement>;

  // All must outlive it.
  ArrayMaker(Random& random, Program& program, const Scope& scope)
      : random_(random), program_(program), scope_(scope), maker_(random, scope) {}

  // Retry each with the same `form`, which counts from 0.
  static constexpr int kValueForms = 11;
  Statements ComputedValue(int form);
  static constexpr int kInPlaceForms = 12;
  Statements InPlace(int form);
  static constexpr int kEntryForms = 5;
  Statements WriteEntries(const Variable& matrix, int form);

  // Makes products with the matrix and its transpose visible to the test.
  Statements ObserveProducts(const Variable& matrix);

 private:
  Family AnyFamily() { return random_.Percent(65) ? Family::kFloat : Family::kInteger; }
  // Of a dense array in scope that has from `least` to `most` axes.
  Shape AnyShape(size_t least, size_t most);
  Variable Target(size_t rank, bool square = false);

  Expr WholeValue(int form);
  // `source` is the target, or a copy of it.
  Statement InPlaceOnVector(const Variable& vector, const Expr& source, int form);
  Statement InPlaceOnSquare(const Variable& square, const Expr& source, int form);
  Statement InPlaceOnRows(const Variable& matrix, const Expr& source, int form);

  Random& random_;
  Program& program_;
  const Scope& scope_;
  ExpressionMaker maker_;
};

}  // namespace reprise::oracle

#endif  // REPRISE_TESTS_ORACLE_ARRAY_MAKER_H_

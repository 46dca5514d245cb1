// Proposes random statements. Like expressions, many turn out Unsuitable.
#ifndef REPRISE_TESTS_ORACLE_STATEMENT_MAKER_H_
#define REPRISE_TESTS_ORACLE_STATEMENT_MAKER_H_

#include <set>
#include <vector>

#include "tests/oracle/expression_maker.h"
#include "tests/oracle/program.h"
#include "tests/oracle/random.h"

namespace reprise::oracle {

// Adds a variable with a fresh name.
Variable Declare(Program& program, Variable::Role role, Type type, const Shape& shape);

// Makes a value visible to the test, in an output of its own.
Statement Observe(Program& program, const Scope& scope, const Expr& value);

// Declares in `program` the variables that its proposals need, and changes nothing else.
class StatementMaker {
 public:
  // `unread` holds the variables whose last value nothing has read, which are not to be
  // overwritten. All must outlive it.
  StatementMaker(Random& random, Program& program, const Scope& scope, const std::set<int>& unread)
      : random_(random), program_(program), scope_(scope), unread_(unread), maker_(random, scope) {}

  static constexpr int kForms = 20;
  // One statement, or a few that belong together. Retry with the same `form`, in [0, kForms), so
  // that the forms which often fail are not crowded out.
  std::vector<Statement> Any(int form);

  // A function or a sum whose last bits differ between back ends, but not between replays on one.
  Statement Rounded();
  // Fails when the parameter `trap` is `number`, and not otherwise.
  Statement Trap(int number);

 private:
  Statement Observe(const Expr& value) { return oracle::Observe(program_, scope_, value); }
  Variable Writable(bool array, bool declared_only);
  Variable Temporary(const Expr& first_value);
  Statement Store(const Variable& variable, const Expr& target, const Expr& value);

  Statement WholeStore(const Variable& variable);
  // Some axes run, and with `partial` one is fixed.
  Statement IndexedStore(const Variable& variable, bool partial, bool in_place);
  Statement NewTemporary(const Shape& shape);
  std::vector<Statement> CopyChangeCompare();
  std::vector<Statement> Swap();
  std::vector<Statement> ScalarAroundArrays();
  std::vector<Statement> WidenedTemporary();

  Random& random_;
  Program& program_;
  const Scope& scope_;
  const std::set<int>& unread_;
  ExpressionMaker maker_;
};

}  // namespace reprise::oracle

#endif  // REPRISE_TESTS_ORACLE_STATEMENT_MAKER_H_

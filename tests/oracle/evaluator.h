// Evaluates expressions by walking the tree, one element at a time.
#ifndef REPRISE_TESTS_ORACLE_EVALUATOR_H_
#define REPRISE_TESTS_ORACLE_EVALUATOR_H_

#include <array>
#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "tests/oracle/inputs.h"
#include "tests/oracle/program.h"
#include "tests/oracle/reducer.h"

namespace reprise::oracle {

// All that an expression can read.
struct State {
  Setting setting;
  // By variable.
  std::vector<Array> arrays;
  // Of the loops under way, outermost first.
  std::vector<int64_t> iterations;
  // The loops that last ended CONVERGED.
  std::set<std::string> converged;
};

// Remembers reductions and products, so the state must not change while one is in use. Its
// functions throw Fault or Unsuitable.
class Evaluator {
 public:
  // With `rounded`, a float sum may depend on its order.
  explicit Evaluator(const State& state, bool rounded = false) : state_(state), rounded_(rounded) {}

  void Bind(int index_name, int64_t value) { indices_[index_name] = value; }

  // Element `at` of `e` in row-major order. A scalar is the same at every `at`.
  Value Evaluate(const Expression& e, int64_t at = 0);
  // Where that element of a kRead lies in its variable.
  int64_t Locate(const Expression& read, int64_t at);

  // For an expression of which no element is needed: it is Unsuitable if a part that is the same
  // for all elements fails, since the language leaves open whether that part is evaluated.
  void CheckUnneeded(const Expression& e);

  // Whether a comparison has met NaN or an infinity.
  bool met_non_finite() const { return met_non_finite_; }

 private:
  bool Compare(Op op, const Expression& a, const Expression& b, int64_t at);
  Value Reduce(const Expression& e);
  Value Finish(const Reducer& reducer) const;
  const std::vector<Value>& MatrixResult(const Expression& e);

  const State& state_;
  bool rounded_;
  bool met_non_finite_ = false;
  std::array<int64_t, kIndexNames> indices_ = {};
  std::map<const Expression*, Value> reductions_;
  std::map<const Expression*, std::vector<Value>> matrix_results_;
};

}  // namespace reprise::oracle

#endif  // REPRISE_TESTS_ORACLE_EVALUATOR_H_

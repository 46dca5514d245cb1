// Evaluates expressions by walking the tree, one element at a time.
#ifndef REPRISE_TESTS_ORACLE_EVALUATOR_H_
#define REPRISE_TESTS_ORACLE_EVALUATOR_H_

#include <array>
#include <cstdint>
#include <functional>
#include <map>
#include <utility>
#include <vector>

#include "tests/oracle/program.h"
#include "tests/oracle/reducer.h"
#include "tests/oracle/state.h"

namespace reprise::oracle {

// Remembers the reductions and computed arrays that depend on no index name or local, so what they
// read must not change while one is in use. Its functions throw Fault or Unsuitable.
class Evaluator {
 public:
  // With `rounded`, a float sum may depend on its order.
  explicit Evaluator(const State& state, bool rounded = false) : state_(state), rounded_(rounded) {}

  void Bind(int index_name, int64_t value);
  void SetLocal(int id, Value value);
  // To be called after a store.
  void Changed() { ++moment_; }
  // Calls `watcher` with the variable and the place of each element that is read.
  void Watch(std::function<void(int, int64_t)> watcher) { watcher_ = std::move(watcher); }

  // Calls `visit` with the index name bound to each value of the range, until it returns false.
  void Count(int index_name, const Range& range, const std::function<bool(int64_t)>& visit);

  // Element `at` of `e` in row-major order. A scalar is the same at every `at`.
  Value Evaluate(const Expression& e, int64_t at = 0);
  // Where that element of a kRead or a kSubscript lies in its array.
  int64_t Locate(const Expression& e, int64_t at);
  // Every element of a dense array.
  std::vector<Value> All(const Expression& e);

  // For an expression of which no element is needed: it is Unsuitable if a part that is the same
  // for all elements fails, since the language leaves open whether that part is evaluated.
  void CheckUnneeded(const Expression& e);

  // Whether a comparison has met NaN or an infinity.
  bool met_non_finite() const { return met_non_finite_; }

 private:
  struct Computed {
    int64_t moment;
    std::vector<Value> values;
  };

  Value Load(int variable, int64_t place) const;
  bool Compare(Op op, const Expression& a, const Expression& b, int64_t at);
  Value Reduce(const Expression& e);
  Value Finish(const Reducer& reducer) const;

  // Defined in evaluator_arrays.cc: what is computed a whole array at a time.
  const std::vector<Value>& Remembered(const Expression& e);
  std::vector<Value> Multiply(const Expression& e);
  std::vector<Value> TakeDiagonal(const Expression& e);
  // Calls visit(row, column, value) for each stored entry of a matrix. A vector is one row.
  template <typename Visit>
  void ForEachEntry(const Expression& matrix, Visit visit);

  const State& state_;
  bool rounded_;
  bool met_non_finite_ = false;
  std::array<int64_t, kIndexNames> indices_ = {};
  std::map<int, Value> locals_;
  // Counts the changes of index names, locals and memory.
  int64_t moment_ = 0;
  std::function<void(int, int64_t)> watcher_;
  std::map<const Expression*, Value> reductions_;
  std::map<const Expression*, Computed> computed_;
};

}  // namespace reprise::oracle

#endif  // REPRISE_TESTS_ORACLE_EVALUATOR_H_

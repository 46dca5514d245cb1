// A program under construction, which takes only the edits that keep it suitable.
#ifndef REPRISE_TESTS_ORACLE_DRAFT_H_
#define REPRISE_TESTS_ORACLE_DRAFT_H_

#include <cstdint>
#include <functional>
#include <vector>

#include "tests/oracle/interpreter.h"
#include "tests/oracle/program.h"

namespace reprise::oracle {

class Draft {
 public:
  // One finished run for each of kSettings.
  using Runs = std::vector<Interpreter>;

  explicit Draft(uint64_t seed);
  Draft(const Draft&) = delete;
  Draft& operator=(const Draft&) = delete;

  Program& program() { return program_; }

  // Calls `edit`, which may change `part`, a node or a list of them, and declare variables, until
  // the program still runs and the runs are `wanted`. Undoes each attempt that fails, and returns
  // false if all do.
  template <typename Part>
  bool Try(Part& part, const std::function<void()>& edit,
           const std::function<bool(const Runs&)>& wanted = nullptr, int attempts = 40) {
    const Part before = part;
    const size_t variables = program_.variables.size();
    for (; attempts > 0; --attempts) {
      if (Attempt(edit, wanted)) return true;
      part = before;
      program_.variables.resize(variables);
    }
    return false;
  }

  // Promises that the top-level nodes so far will not change, so that they need not run again.
  void Settle();

 private:
  bool Attempt(const std::function<void()>& edit,
               const std::function<bool(const Runs&)>& wanted) const;
  Runs Run() const;

  Program program_;
  Runs settled_;
  size_t settled_nodes_ = 0;
};

}  // namespace reprise::oracle

#endif  // REPRISE_TESTS_ORACLE_DRAFT_H_

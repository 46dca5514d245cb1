// Runs a program in the order listed, with no fusion and no cleverness: the oracle.
#ifndef REPRISE_TESTS_ORACLE_INTERPRETER_H_
#define REPRISE_TESTS_ORACLE_INTERPRETER_H_

#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "tests/oracle/inputs.h"
#include "tests/oracle/program.h"
#include "tests/oracle/state.h"

namespace reprise::oracle {

using Monitors = std::map<std::string, double>;

struct Sample {
  std::string loop;
  // Of the loops around it, outermost first, and last its own.
  std::vector<int64_t> iterations;
  Monitors monitors;
};

struct LoopOutcome {
  // Reasons are spelt as in the protocol.
  std::string reason = "UNFINISHED";
  int64_t iterations = 0;
  int64_t total_iterations = 0;
  // At the check that last ended it.
  Monitors monitors;
};

// What a replay reports.
struct Outcome {
  std::string reason = "COMPLETED";
  // The loop that ended the replay early, or empty.
  std::string stopped_in;
  // The last top-level loop that ran, or empty.
  std::string last_loop;
  // Only those that ran.
  std::map<std::string, LoopOutcome> loops;
  std::vector<Sample> samples;
};

// A replay in progress. A copy goes on independently. The program must outlive it, and may gain
// variables between calls.
class Interpreter {
 public:
  Interpreter(const Program& program, const Setting& setting);

  // Runs one more top-level node, unless the replay has ended. Throws Fault if the daemon must
  // report an error, and Unsuitable if the result is not decided to the bit, or if a float that can
  // be read again is no longer small and dyadic.
  void Run(const Node& node);
  // Runs the whole program in that way.
  void RunAll();

  const Outcome& outcome() const { return outcome_; }
  const Array& contents(const Variable& variable) const { return state_.arrays[variable.id]; }
  // The node that computed last: after a Fault, the one at fault.
  const std::string& last_compute() const { return last_compute_; }
  bool reached(const Node& node) const { return reached_.contains(node.name); }

 private:
  bool stopped() const { return !outcome_.stopped_in.empty(); }
  void RunList(const std::vector<Node>& nodes);
  void RunAssignment(const Statement& statement);
  void RunLoop(const Node& loop);
  // The reason to stop for, or empty.
  std::string Check(const Node& loop, bool at_cap);

  const Program* program_;
  State state_;
  Outcome outcome_;
  std::string last_compute_;
  std::set<std::string> reached_;
};

}  // namespace reprise::oracle

#endif  // REPRISE_TESTS_ORACLE_INTERPRETER_H_

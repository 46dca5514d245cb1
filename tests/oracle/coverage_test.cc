// A generator that rejected too much would leave random_test.cc passing on very little.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cstdint>
#include <set>
#include <string>
#include <vector>

#include "tests/oracle/constructs.h"
#include "tests/oracle/interpreter.h"
#include "tests/oracle/printer.h"
#include "tests/oracle/seeds.h"
#include "tests/oracle/walk.h"

namespace reprise::oracle {
namespace {

using ::testing::HasSubstr;
using ::testing::IsSupersetOf;

// Of the seeds that the tests run by default.
const std::vector<Program>& Programs() {
  static const std::vector<Program> programs = [] {
    std::vector<Program> all;
    for (const Seeds seeds : {kThoroughSeeds, kQuickSeeds}) {
      for (uint64_t i = 0; i < seeds.count; ++i) all.push_back(ProgramOf(seeds.first + i));
    }
    return all;
  }();
  return programs;
}

TEST(CoverageTest, TheProgramsSpellOutTheLanguage) {
  std::string text;
  for (const Program& program : Programs()) text += Print(program);
  for (const char* feature :
       {"argmin(",  "dot(",           "norm(",      " for ",      " // ",       " << ",
        " ** ",     " and ",          "u8(",        "[i, j]",     "converged(", "iteration",
        "abort_if", "min_iterations", "every: 2",   "    loop {", "else_nodes", "after:",
        "empty {}", "barrier {}",     " @ extreme", "40 * n",     "[i - 1, j]", "i == 0"}) {
    EXPECT_THAT(text, HasSubstr(feature));
  }
}

TEST(CoverageTest, LoopsEndInEveryWayAndTrapsSpring) {
  std::set<std::string> reasons;
  std::set<int64_t> passes;
  int traps = 0, sprung = 0, stopped = 0;
  for (const Program& program : Programs()) {
    for (const Setting& setting : {kSettings[1], kSettings[2]}) {
      Interpreter run(program, setting);
      run.RunAll();
      stopped += !run.outcome().stopped_in.empty();
      for (const auto& [name, loop] : run.outcome().loops) {
        reasons.insert(loop.reason);
        passes.insert(loop.iterations);
      }
    }
    Setting armed = kSettings[2];
    for (armed.trap = 1; armed.trap <= program.traps; ++armed.trap, ++traps) {
      try {
        Interpreter(program, armed).RunAll();
      } catch (const Fault&) {
        ++sprung;
      }
    }
  }
  EXPECT_THAT(reasons,
              IsSupersetOf({"CONVERGED", "COMPLETED", "MAX_ITERATIONS", "ABORTED", "NON_FINITE"}));
  EXPECT_THAT(passes, IsSupersetOf({0, 1, 2, 3}));
  EXPECT_GT(stopped, 0);
  EXPECT_GT(sprung, traps / 2);
}

// Only nodes count that run at a size of more than one element.
TEST(CoverageTest, EachConstructRuns) {
  std::set<std::string> in_loops, outside;
  for (const Program& program : Programs()) {
    Interpreter run(program, kSettings[2]);
    run.RunAll();
    ForEachNode(program.nodes, [&](const Node& node, int loops) {
      if (run.reached(node)) (loops > 0 ? in_loops : outside).merge(ConstructsOf(node));
    });
  }
  for (const char* construct : {"prange", "sort", "scan", "segmented_reduce", "write to A.data",
                                "A @ x", "A.T @ x", "x = A @ x"}) {
    EXPECT_TRUE(in_loops.contains(construct)) << construct << " is in no loop";
    EXPECT_TRUE(outside.contains(construct)) << construct << " is only in loops";
  }
  const std::vector<std::vector<std::string>> groups = {
      {"local = e", "local += e", "else", "elif", "for", "break", "counts[k[p]] += e",
       "sum(V[p] * w) in a block", "(A @ x)[k] in a block", "(x + y)[k] in a block",
       "A.indptr or A.indices in a block"},
      {"sort by two keys", "descending sort", "sort by some bits", "sort of values",
       "sort of rows"},
      {"scan sum", "scan min", "scan max", "exclusive scan", "scan in place", "scan of entries"},
      {"segmented_reduce sum", "segmented_reduce min", "segmented_reduce max",
       "segmented_reduce of entries", "max_segment_size"},
      {"(x + y)[k]", "(A @ x)[k]", "(2 * D).T[k]", "x[order]", "V[order]", "(x + y)[order]"},
      {"x @ A", "x @ D", "D @ x", "D @ D", "A @ D", "D @ A", "product of a computed x",
       "product of a computed D", "diag(A)", "diag(D)", "diag(2 * D)"},
      {"D = D.T", "D = D @ E", "V[k] = V[j] + ...", "x[i] = x[n - 1 - i]", "u[i, i] = ...",
       "x = x[order]"},
      {"old = u; u = old.T", "old = u; u = u.T", "old = u; u = A @ old", "old = u; u = A @ u",
       "old = u; u = old[elsewhere]", "old = u; u = u[elsewhere]"}};
  for (const std::vector<std::string>& group : groups) {
    for (const std::string& construct : group) {
      EXPECT_TRUE(in_loops.contains(construct) || outside.contains(construct))
          << construct << " never runs";
    }
  }
}

}  // namespace
}  // namespace reprise::oracle

// Runs a `prange` block, one item after another.
#ifndef REPRISE_TESTS_ORACLE_BLOCK_RUNNER_H_
#define REPRISE_TESTS_ORACLE_BLOCK_RUNNER_H_

#include "tests/oracle/program.h"
#include "tests/oracle/state.h"

namespace reprise::oracle {

// Throws Fault, or Unsuitable; the latter also if another order of the items could give another
// result.
void RunBlock(const Program& program, const Statement& block, State& state);

}  // namespace reprise::oracle

#endif  // REPRISE_TESTS_ORACLE_BLOCK_RUNNER_H_

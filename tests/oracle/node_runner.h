// Runs `sort`, `scan` and `segmented_reduce` nodes, as proto/graph.proto defines them. Each
// function throws Fault or Unsuitable.
#ifndef REPRISE_TESTS_ORACLE_NODE_RUNNER_H_
#define REPRISE_TESTS_ORACLE_NODE_RUNNER_H_

#include "tests/oracle/program.h"
#include "tests/oracle/state.h"

namespace reprise::oracle {

void RunSort(const Program& program, const Sort& sort, State& state);
void RunScan(const Program& program, const Combine& scan, State& state);
void RunSegmentedReduce(const Program& program, const Combine& reduce, State& state);

}  // namespace reprise::oracle

#endif  // REPRISE_TESTS_ORACLE_NODE_RUNNER_H_

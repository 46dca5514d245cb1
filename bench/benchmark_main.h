// What the benchmarks' main functions have in common.
#pragma once

#include <functional>
#include <reprise/reprise.hpp>

namespace reprise::bench {

// Parses the flags, opens a session, says what it runs on, and calls `run` with it and cg.txtpb.
// Returns the exit status: 1 if `run` throws.
int BenchmarkMain(int argc, char** argv, const char* usage,
                  const std::function<void(const Session&, const Graph& cg)>& run);

}  // namespace reprise::bench

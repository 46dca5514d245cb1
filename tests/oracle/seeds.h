// Which program a seed stands for, and which seeds the tests run.
#ifndef REPRISE_TESTS_ORACLE_SEEDS_H_
#define REPRISE_TESTS_ORACLE_SEEDS_H_

#include <cstdint>

#include "tests/oracle/generator.h"
#include "tests/oracle/program.h"
#include "tests/oracle/solver_generator.h"

namespace reprise::oracle {

inline Program ProgramOf(uint64_t seed) {
  if (seed % 4 == 0) return GenerateSolver(seed);
  return seed % 4 == 3 ? Generate(seed) : GenerateShort(seed);
}

struct Seeds {
  uint64_t first, count;
};

// By default, the first run in every way, and the others in one way each, unoptimised on the CPU.
inline constexpr Seeds kThoroughSeeds = {1, 6};
inline constexpr Seeds kQuickSeeds = {7, 40};

}  // namespace reprise::oracle

#endif  // REPRISE_TESTS_ORACLE_SEEDS_H_

// Seeded random programs whose results are decided to the bit.
//
// A program grows by one proposal at a time, and the interpreter runs each on all of kSettings. One
// is kept only if nothing fails, every float product is exact, and every float sum is exact in any
// order. Neither fused multiply-adds nor the order of a reduction can then change a result, so
// tests need no tolerance. The exception is the buffers of role kRounded, which nothing reads.
#ifndef REPRISE_TESTS_ORACLE_GENERATOR_H_
#define REPRISE_TESTS_ORACLE_GENERATOR_H_

#include <cstdint>

#include "tests/oracle/program.h"

namespace reprise::oracle {

// About 70 statements, with loops and branches. The same seed gives the same program.
Program Generate(uint64_t seed);

// About 25 statements around one loop, most of them from node_maker.h.
Program GenerateShort(uint64_t seed);

}  // namespace reprise::oracle

#endif  // REPRISE_TESTS_ORACLE_GENERATOR_H_

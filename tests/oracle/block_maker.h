// Proposes `prange` blocks. An item stores only to its own row, and may add to counters that no
// item reads. The interpreter checks that they do not race.
#ifndef REPRISE_TESTS_ORACLE_BLOCK_MAKER_H_
#define REPRISE_TESTS_ORACLE_BLOCK_MAKER_H_

#include "tests/oracle/expression_maker.h"
#include "tests/oracle/program.h"
#include "tests/oracle/random.h"

namespace reprise::oracle {

// Declares in `program` the variables that the block needs.
Statement ProposeBlock(Random& random, Program& program, const Scope& scope);

}  // namespace reprise::oracle

#endif  // REPRISE_TESTS_ORACLE_BLOCK_MAKER_H_

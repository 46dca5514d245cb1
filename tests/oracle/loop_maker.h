// Gives a loop of a draft its random fields.
#ifndef REPRISE_TESTS_ORACLE_LOOP_MAKER_H_
#define REPRISE_TESTS_ORACLE_LOOP_MAKER_H_

#include "tests/oracle/draft.h"
#include "tests/oracle/expression_maker.h"
#include "tests/oracle/program.h"
#include "tests/oracle/random.h"

namespace reprise::oracle {

// Sets min_iterations and max_iterations, from the scope around the loop, and may_fail. If it
// returns false, the loop has no cap and must be removed.
bool AddBounds(Node& loop, Draft& draft, Random& random, const Scope& scope);

// Once the body is there: may add until, abort_if and monitors, from the scope of the check. Clears
// may_fail if the loop never fails, or if it `may_stop` the replay.
void AddChecks(Node& loop, Draft& draft, Random& random, const Scope& scope, bool may_stop);

}  // namespace reprise::oracle

#endif  // REPRISE_TESTS_ORACLE_LOOP_MAKER_H_

// All that a running program can read and write.
#ifndef REPRISE_TESTS_ORACLE_STATE_H_
#define REPRISE_TESTS_ORACLE_STATE_H_

#include <cstdint>
#include <set>
#include <string>
#include <vector>

#include "tests/oracle/inputs.h"
#include "tests/oracle/program.h"

namespace reprise::oracle {

struct State {
  // Of one of the `axes` of a kRead or a kSubscript.
  int64_t Length(const Expression& e, size_t axis) const;
  int64_t Elements(const Expression& e) const;

  // `value` as `variable` would hold it. It is Unsuitable if it is a float that can be read again,
  // and is no longer small and dyadic.
  Value ForStore(const Variable& variable, Value value) const;

  Setting setting;
  // By variable.
  std::vector<Array> arrays;
  // Of the loops under way, outermost first.
  std::vector<int64_t> iterations;
  // The loops that last ended CONVERGED.
  std::set<std::string> converged;
};

}  // namespace reprise::oracle

#endif  // REPRISE_TESTS_ORACLE_STATE_H_

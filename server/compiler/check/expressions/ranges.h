// Checks `range(...)` and `prange(...)`.
#pragma once

#include <string_view>

#include "server/compiler/check/scope.h"
#include "server/compiler/syntax/parser.h"

namespace reprise {

// What `range(...)` runs over. Steps are written out: `variable` counts by one over [begin, end).
struct CountedRange {
  int variable;
  ArrayPtr begin;
  ArrayPtr end;
  // Null unless it has steps.
  ArrayPtr first = {};
  ArrayPtr step = {};

  // What the user's name stands for when the count is at `position`.
  ArrayPtr ValueAt(const ArrayPtr& position) const;
  Operand Name() const { return {ValueAt(arrays::Local(variable))}; }
};
// `function` is the name that the call must have. If the loop's body can change what a bound reads,
// `pin` turns the bound into something that keeps its value.
absl::StatusOr<CountedRange> CheckRange(Scope& scope, const Syntax& call, std::string_view function,
                                        const ArrayChange& pin = {});

}  // namespace reprise

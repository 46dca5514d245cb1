// Linear forms over the integers: the one algebra behind equal sizes, index proofs and stencils.
#pragma once

#include <compare>
#include <cstdint>
#include <map>
#include <optional>

#include "absl/functional/function_ref.h"
#include "server/compiler/ir/expr.h"

namespace reprise {

// A constant plus multiples of terms. Its user numbers the terms.
struct Linear {
  std::map<int, int64_t> factors = {};  // by term; none is 0
  int64_t constant = 0;

  static Linear Term(int term) { return {.factors = {{term, 1}}}; }
  bool IsNumber() const { return factors.empty(); }
  auto operator<=>(const Linear&) const = default;
};

// a + factor * b, unless that overflows.
std::optional<Linear> Combine(Linear a, int64_t factor, const Linear& b);

// The I64 `expr`, with its constants, sums, differences and multiples worked out. `atom` gives the
// form of any other part, or nothing if there is to be no result. Since I64 arithmetic wraps, the
// two have the same value wherever the form's fits 64 bits.
std::optional<Linear> LinearOf(const ExprPtr& expr,
                               absl::FunctionRef<std::optional<Linear>(const ExprPtr&)> atom);

// If the I64 `expr` is a multiple of one variable plus what uses none, that variable. It then has
// another value for each of the variable's. Else kNone.
int SteppingVariable(const ExprPtr& expr);

}  // namespace reprise

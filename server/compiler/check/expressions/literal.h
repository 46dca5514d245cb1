// Arithmetic on literals, which is Python's: an integer does not wrap, and an error is refused.
#pragma once

#include <openssl/types.h>

#include <memory>
#include <string_view>

#include "server/base/status.h"
#include "server/compiler/ir/array/array.h"

namespace reprise {

// Python's int, within the range of a float, or its float.
struct Literal {
  double real = 0;                           // for an integer, the nearest
  std::shared_ptr<const BIGNUM> whole = {};  // null for a float
};

// `text` is one token.
absl::StatusOr<Literal> ParseLiteral(std::string_view text, bool integer);

// An I64 if it fits, else a U64, else an F64.
ArrayPtr ConstantOf(const Literal& literal);

// `op` is kNegate, kBitNot or kAbs. Like the next, it takes bit operators only for integers.
absl::StatusOr<Literal> FoldLiteral(Function op, const Literal& a);
// `op` is an arithmetic or a bit operator.
absl::StatusOr<Literal> FoldLiterals(Function op, const Literal& a, const Literal& b);
// Exactly, whatever their kinds.
bool CompareLiterals(Function op, const Literal& a, const Literal& b);

}  // namespace reprise

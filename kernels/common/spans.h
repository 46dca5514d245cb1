// The part of a row that lies in the interior of a loop's domain. Follows arithmetic.h.
#pragma once

#include "kernels/common/arithmetic.h"

namespace reprise::kernels {

// It is empty unless begin < end.
struct Span {
  i64 begin;
  i64 end;

  REPRISE_INLINE void Require(bool holds) { end = holds ? end : Minimum<i64>(end, 0); }
  // Keeps the columns for which column + offset >= limit.
  REPRISE_INLINE void From(i64 offset, i64 limit) {
    begin = Maximum(begin, Threshold(offset, limit));
  }
  // The same for column + offset < limit.
  REPRISE_INLINE void Below(i64 offset, i64 limit) {
    const i64 threshold = Threshold(offset, limit);
    end = Minimum(end, threshold);
  }
  REPRISE_INLINE bool Has(i64 column) const { return (begin <= column) & (column < end); }

 private:
  // Huge numbers might wrap around, so they leave no interior.
  REPRISE_INLINE i64 Threshold(i64 offset, i64 limit) {
    constexpr u64 kLargest = 1ULL << 60;
    Require((Unsigned(offset) + kLargest < 2 * kLargest) &
            (Unsigned(limit) + kLargest < 2 * kLargest));
    return Subtract(limit, offset);
  }
};

}  // namespace reprise::kernels

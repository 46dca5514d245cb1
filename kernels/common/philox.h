// Philox4x32-10, of Salmon, Moraes, Dror and Shaw (2011). Follows context.h.
#pragma once

#include "kernels/common/context.h"

namespace reprise::kernels {

// The counter's words are those of `position` and then of `draw`. Low words come first everywhere.
template <bool kHigh, int kRounds = 10>
REPRISE_INLINE u64 Philox(u64 key, u64 position, u64 draw) {
  constexpr u64 kWord = 0xFFFFFFFF;
  const u64 first = 0xD2511F53 * (position & kWord);
  const u64 second = 0xCD9E8D57 * (draw & kWord);
  const u64 low = (second << 32) | (((second ^ position) >> 32) ^ (key & kWord));
  const u64 high = (first << 32) | ((first ^ draw ^ key) >> 32);
  // A loop over the rounds would keep the one around it from being vectorised.
  if constexpr (kRounds == 1) {
    return kHigh ? high : low;
  } else {
    const u64 next = ((key + 0x9E3779B9) & kWord) | ((key >> 32) + 0xBB67AE85) << 32;
    return Philox<kHigh, kRounds - 1>(next, low, high);
  }
}

// Templates, so that only code which draws compiles them.
template <typename T>
REPRISE_INLINE T PhiloxLow(T key, T position, T draw) {
  return Philox<false>(key, position, draw);
}
template <typename T>
REPRISE_INLINE T PhiloxHigh(T key, T position, T draw) {
  return Philox<true>(key, position, draw);
}

}  // namespace reprise::kernels

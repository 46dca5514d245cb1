// The barrier of a resident kernel, which also finishes reductions. Follows loops.cuh.
//
// A block arrives by posting its partial results, each word beside the number of the barrier. Every
// block then awaits all of those, and combines them in the same order. So there is no counter to
// wait for first, and all threads get the same bits.
//
// Only a barrier that *publishes* makes earlier stores visible to other blocks, which costs a
// fence. Any barrier keeps a later store from an earlier load whose value has been used: the thread
// has waited for that before it reaches __syncthreads, and so before its block posts.
#pragma once

#include "kernels/cuda/loops.cuh"

namespace reprise::kernels {

template <typename R>
constexpr int kWordsOf = (sizeof(typename R::State) + sizeof(u64) - 1) / sizeof(u64);

template <typename T>
REPRISE_INLINE void ToWords(T value, u64* words) {
  if constexpr (kIsFloat<T>) {
    *words = BitCast<u64>(static_cast<f64>(value));
  } else {
    *words = value;
  }
}
template <typename T>
REPRISE_INLINE void FromWords(const u64* words, T& value) {
  if constexpr (kIsFloat<T>) {
    value = BitCast<f64>(*words);
  } else {
    value = *words;
  }
}
template <typename T>
REPRISE_INLINE void ToWords(Candidate<T> state, u64* words) {
  ToWords(state.value, words);
  ToWords(state.at, words + 1);
}
template <typename T>
REPRISE_INLINE void FromWords(const u64* words, Candidate<T>& state) {
  FromWords(words, state.value);
  FromWords(words + 1, state.at);
}
REPRISE_INLINE void ToWords(Squares state, u64* words) {
  ToWords(state.plain, words);
  ToWords(state.scaled, words + 1);
}
REPRISE_INLINE void FromWords(const u64* words, Squares& state) {
  FromWords(words, state.plain);
  FromWords(words + 1, state.scaled);
}

// Numbers of barriers start again with each launch, so they cannot wrap.
REPRISE_INLINE void ClearSlots(u64 slots, i64 words) {
  for (i64 k = threadIdx.x; k < words; k += blockDim.x) Pointer<u64>(slots)[k] = 0;
}

// The grid has no more blocks than a block has threads.
class GridBarrier {
 public:
  REPRISE_INLINE GridBarrier(u64 slots, u32 count) : slots_(Pointer<u64>(slots)), count_(count) {}

  REPRISE_INLINE u32 count() const { return count_; }

  // All threads of the grid call it. Each leaves with the totals, and with whether any had `alarm`.
  template <bool kPublishes, typename... R>
  REPRISE_INLINE bool Join(bool alarm, Accumulator<R>&... totals) {
    alarm = JoinBlock(alarm, totals...);
    if (gridDim.x == 1) return alarm;
    constexpr int kWords = (kWordsOf<R> + ... + (sizeof...(R) == 0));
    static_assert(kWords <= kWordsPerBarrier);
    // Two sets take turns: no block is ever two barriers ahead of another.
    u64* const slots = slots_ + ++count_ % 2 * kWordsPerBarrier * gridDim.x * 2;
    u64 words[kWords] = {};
    u64* at = words;
    ((ToWords(totals.state, at), at += kWordsOf<R>), ...);
    if (threadIdx.x < kWords) {
      u64 mine = 0;
#pragma unroll
      for (int k = 0; k < kWords; ++k) mine = threadIdx.x == k ? words[k] : mine;
      Post<kPublishes>(slots + (threadIdx.x * gridDim.x + blockIdx.x) * 2, mine,
                       2 * count_ + alarm);
    }
    ((totals.state = R::Identity()), ...);
    u32 tag = 2 * count_;
    if (threadIdx.x < gridDim.x) {
      Await<kPublishes>(slots + threadIdx.x * 2, gridDim.x * 2, words, tag);
      at = words;
      ((FromWords(at, totals.state), at += kWordsOf<R>), ...);
    }
    return JoinBlock(tag % 2 != 0, totals...);
  }

 private:
  // A word for each warp, in two sets that take turns, so that one __syncthreads is enough.
  REPRISE_INLINE u64* Board() {
    __shared__ u64 board[2 * kWarp * kWordsPerBarrier];
    return board + (rounds_++ % 2) * kWarp * kWordsPerBarrier;
  }

  template <typename R>
  REPRISE_INLINE static void Offer(Accumulator<R>& total, u64*& board) {
    total.state = Lanes{kWarp}.Combine<R>(total.state);
    if (threadIdx.x % kWarp == 0) ToWords(total.state, board + threadIdx.x / kWarp * kWordsOf<R>);
    board += kWarp * kWordsOf<R>;
  }

  template <typename R>
  REPRISE_INLINE static void Collect(Accumulator<R>& total, u64*& board) {
    const u32 lane = threadIdx.x % kWarp;
    total.state = R::Identity();
    if (lane < blockDim.x / kWarp) FromWords(board + lane * kWordsOf<R>, total.state);
    total.state = Lanes{kWarp}.Combine<R>(total.state);
    board += kWarp * kWordsOf<R>;
  }

  template <typename... R>
  REPRISE_INLINE bool JoinBlock(bool alarm, Accumulator<R>&... totals) {
    u64* offered = Board();
    u64* collected = offered;
    (Offer(totals, offered), ...);
    alarm = __syncthreads_or(alarm) != 0;
    (Collect(totals, collected), ...);
    return alarm;
  }

  u64* const slots_;
  u32 count_;
  u32 rounds_ = 0;
};

}  // namespace reprise::kernels

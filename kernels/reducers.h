// How reductions combine their terms. Follows arithmetic.h.
//
// A reducer has a State of at most two words, its Identity, Lift from a term and its position,
// Combine, and the Result of a state.
#pragma once

#include "kernels/arithmetic.h"

namespace reprise::kernels {

template <typename T>
struct Plain {
  using State = T;
  static constexpr bool kCommutes = false;  // bit for bit, which -0.0 spoils for Min and Max
  REPRISE_INLINE static T Lift(T term, i64) { return term; }
  REPRISE_INLINE static T Result(T state) { return state; }
};

template <typename T>
struct Sum : Plain<T> {
  static constexpr bool kCommutes = true;
  REPRISE_INLINE static T Identity() { return 0; }
  REPRISE_INLINE static T Combine(T a, T b) { return Add(a, b); }
};

template <typename T>
struct Min : Plain<T> {
  REPRISE_INLINE static T Identity() { return Highest<T>(); }
  REPRISE_INLINE static T Combine(T a, T b) { return Minimum(a, b); }
};

template <typename T>
struct Max : Plain<T> {
  REPRISE_INLINE static T Identity() { return Lowest<T>(); }
  REPRISE_INLINE static T Combine(T a, T b) { return Maximum(a, b); }
};

template <typename T>
struct Candidate {
  T value;
  i64 at;
};

// The first of the best terms, where NaN is best. No term is at the largest position, so that marks
// an empty range.
template <typename T, bool kLeast>
struct Arg {
  using State = Candidate<T>;
  static constexpr bool kCommutes = true;
  REPRISE_INLINE static State Identity() {
    return {kLeast ? Highest<T>() : Lowest<T>(), Highest<i64>()};
  }
  REPRISE_INLINE static State Lift(T term, i64 at) { return {term, at}; }
  REPRISE_INLINE static bool Beats(T a, T b) {
    return (kLeast ? a < b : a > b) || (a != a && b == b);
  }
  REPRISE_INLINE static State Combine(State a, State b) {
    return Beats(b.value, a.value) || (!Beats(a.value, b.value) && b.at < a.at) ? b : a;
  }
  REPRISE_INLINE static i64 Result(State state) { return state.at; }
};
template <typename T>
using ArgMin = Arg<T, true>;
template <typename T>
using ArgMax = Arg<T, false>;

REPRISE_INLINE i64 Found(const Context& c, u32 site, i64 at) {
  if (at != Highest<i64>()) return at;
  c.Fail(site, 0);
  return 0;
}

// A team is the threads that share one element. This one is a thread alone; the GPU has others.
struct Solo {
  int slot = 0;  // on a CPU: which lane of a vector the element is in
  REPRISE_INLINE int lane() const { return 0; }
  REPRISE_INLINE int size() const { return 1; }
  // Waits until the whole team has read the element's operands. True for the one that stores.
  REPRISE_INLINE bool Commits() const { return true; }
  REPRISE_INLINE bool Any(bool mine) const { return mine; }
  template <typename R>
  REPRISE_INLINE typename R::State Combine(typename R::State mine) const {
    return mine;
  }
};

// Reduces term(k) over [begin, end) within one element. All of the team call it, and get the
// result.
template <typename R, typename Team, typename Term>
REPRISE_INLINE auto Fold(Context& c, Team team, i64 begin, i64 end, Term term) {
  constexpr u32 kChunk = 4096;
  auto state = R::Identity();
  for (u64 left = Length(begin, end); left > 0;) {
    const u32 count = Minimum<u64>(left, kChunk * team.size());
    if (!c.Spend(Minimum(count, kChunk))) break;
    for (u32 k = team.lane(); k < count; k += team.size())
      state = R::Combine(state, R::Lift(term(begin + k), begin + k));
    begin += count;
    left -= count;
  }
  return R::Result(team.template Combine<R>(state));
}

// The same over a sparse row, counted in the matrix's own index type.
template <typename R, typename Index, typename Team, typename Term>
REPRISE_INLINE auto FoldRow(Team team, Index begin, Index end, Term term) {
  auto state = R::Identity();
  for (Index k = begin + team.lane(); k < end; k += team.size()) state = R::Combine(state, term(k));
  return team.template Combine<R>(state);
}

// The rows of a sparse matrix, and those of them that are too long for a small team.
template <typename Index>
struct Rows {
  const Index* offsets;
  const i64* long_rows;
  i64 long_count;
  i64 threshold;
};

}  // namespace reprise::kernels

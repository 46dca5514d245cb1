// How reductions combine their terms. Follows arithmetic.h.
//
// A reducer has a State of at most two words, its Identity, Lift from a term and its position,
// Combine, and the Result of a state.
#pragma once

#include "kernels/common/arithmetic.h"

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
struct Product : Plain<T> {
  static constexpr bool kCommutes = true;
  REPRISE_INLINE static T Identity() { return 1; }
  REPRISE_INLINE static T Combine(T a, T b) { return Multiply(a, b); }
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

// A sum of squares. Beside the plain sum is a scaled one, for when that has overflowed or
// underflowed: of the huge terms, scaled down, if there are any, and else minus that of all terms,
// scaled up.
struct Squares {
  f64 plain;
  f64 scaled;
};

template <typename>
struct Norm {
  using State = Squares;
  static constexpr bool kCommutes = true;
  static constexpr f64 kUp = 0x1p600;
  static constexpr f64 kDown = 0x1p-600;
  static constexpr f64 kHuge = 0x1p900;  // of a square
  REPRISE_INLINE static State Identity() { return {0, 0}; }
  REPRISE_INLINE static State Lift(f64 term, i64) {
    const f64 square = Square(term);
    return {square, square > kHuge ? Square(term * kDown) : -Square(term * kUp)};
  }
  REPRISE_INLINE static State Combine(State a, State b) {
    const bool alike = (a.scaled > 0) == (b.scaled > 0);
    return {a.plain + b.plain, alike ? a.scaled + b.scaled : a.scaled > 0 ? a.scaled : b.scaled};
  }
  REPRISE_INLINE static f64 Result(State sums) {
    const bool huge = sums.plain == Highest<f64>();
    const bool tiny = sums.plain < 1 / kHuge;
    return REPRISE_MATH(sqrt)(huge || tiny ? Abs(sums.scaled) + 0.0 : sums.plain) * (huge   ? kUp
                                                                                     : tiny ? kDown
                                                                                            : 1);
  }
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
  static constexpr bool kAlone = true;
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

// Only a GPU has larger teams, and defines this.
template <typename R, typename Count, typename Team, typename Term>
REPRISE_INLINE void FoldInFlight(typename R::State& state, Team team, Count count, Term term);

// Combines this thread's part of term(k), for k below `count`, into `state`.
template <typename R, bool kLight, typename Count, typename Team, typename Term>
REPRISE_INLINE void FoldLane(typename R::State& state, Team team, Count count, Term term) {
  if constexpr (Team::kAlone || !kLight) {
    for (Count k = team.lane(); k < count; k += team.size()) state = R::Combine(state, term(k));
  } else {
    FoldInFlight<R>(state, team, count, term);
  }
}

// Reduces term(k), of kWork operations, over [begin, end) within one element. All of the team call
// it, and get the result.
template <typename R, u32 kWork, typename Team, typename Term>
REPRISE_INLINE auto Fold(Context& c, Team team, i64 begin, i64 end, Term term) {
  constexpr u32 kChunk = kWorkBetweenPolls / kWork;
  auto state = R::Identity();
  for (u64 left = Length(begin, end); left > 0;) {
    const u32 count = Minimum<u64>(left, kChunk * team.size());
    if (!c.Spend(Minimum(count, kChunk) * kWork)) break;
    FoldLane<R, kWork <= kLightWork>(state, team, count,
                                     [&](u32 k) { return R::Lift(term(begin + k), begin + k); });
    begin += count;
    left -= count;
  }
  return R::Result(team.template Combine<R>(state));
}

// The same for light terms over a sparse row, counted in the matrix's own index type.
template <typename R, typename Index, typename Team, typename Term>
REPRISE_INLINE auto FoldRow(Context& c, Team team, Index begin, Index end, Term term) {
  using Count = decltype(Unsigned(begin));
  auto state = R::Identity();
  const Count count = end - begin;
  if (c.Spend(Minimum<Count>(count, kWorkBetweenPolls)))
    FoldLane<R, true>(state, team, count,
                      [&](Count k) { return term(static_cast<Index>(begin + k)); });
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

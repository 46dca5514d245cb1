// The states of a CPU's reductions, side by side so that they vectorise.
#pragma once

#include "kernels/common/reducers.h"
#include "kernels/cpu/target.h"

namespace reprise::kernels {

// Each lane must get its terms in the order of their positions.
template <typename R, int kLanes>
class States {
 public:
  REPRISE_INLINE explicit States(int count = kLanes) {
    for (int lane = 0; lane < count; ++lane) states_[lane] = R::Identity();
  }
  template <typename T>
  REPRISE_INLINE void Add(int lane, T term, i64 at) {
    states_[lane] = R::Combine(states_[lane], R::Lift(term, at));
  }
  REPRISE_INLINE typename R::State Get(int lane) const { return states_[lane]; }
  REPRISE_INLINE auto Result(int lane) const { return R::Result(Get(lane)); }

 private:
  typename R::State states_[kLanes];
};

// Values and positions lie apart, and nothing branches.
template <typename T, bool kLeast, int kLanes>
class States<Arg<T, kLeast>, kLanes> {
 public:
  REPRISE_INLINE explicit States(int count = kLanes) {
    for (int lane = 0; lane < count; ++lane) {
      values_[lane] = Arg<T, kLeast>::Identity().value;
      positions_[lane] = Highest<i64>();
    }
  }
  REPRISE_INLINE void Add(int lane, T term, i64 at) {
    const T best = values_[lane];
    const i64 first = Minimum(positions_[lane], at);
    const bool beats = !(kLeast ? term >= best : term <= best) & (best == best);
    values_[lane] = beats ? term : best;
    positions_[lane] = beats ? at : first;
  }
  REPRISE_INLINE Candidate<T> Get(int lane) const { return {values_[lane], positions_[lane]}; }
  REPRISE_INLINE i64 Result(int lane) const { return positions_[lane]; }

 private:
  T values_[kLanes];
  i64 positions_[kLanes];
};

// A reduction keeps one state for each position in a strip. That fixes its order whatever the
// vector width, so the compiler needs no licence to reassociate.
constexpr int kStrip = 16;

template <typename R>
class Accumulator {
 public:
  template <typename T>
  REPRISE_INLINE void Add(Solo team, T term, i64 at) {
    states_.Add(team.slot, term, at);
  }

  REPRISE_INLINE void Publish(const Context& c, u64 partials) {
    Pointer<typename R::State>(partials)[c.place.block] = Collapse();
  }
  // In a resident kernel.
  REPRISE_INLINE auto Total() { return R::Result(Collapse()); }

  REPRISE_INLINE typename R::State Collapse() const {
    typename R::State half[kStrip / 2];
#pragma GCC unroll 8
    for (int k = 0; k < kStrip / 2; ++k)
      half[k] = R::Combine(states_.Get(k), states_.Get(k + kStrip / 2));
#pragma GCC unroll 4
    for (int width = kStrip / 4; width > 0; width /= 2) {
#pragma GCC unroll 4
      for (int k = 0; k < width; ++k) half[k] = R::Combine(half[k], half[k + width]);
    }
    return half[0];
  }

 private:
  States<R, kStrip> states_;
};

// Three plain sums vectorise better than a choice for each term.
template <>
class Accumulator<Norm<f64>> {
 public:
  REPRISE_INLINE void Add(Solo team, f64 term, i64) {
    plain_.Add(team, Square(term), 0);
    down_.Add(team, Square(term * R::kDown), 0);
    up_.Add(team, Square(term * R::kUp), 0);
  }
  REPRISE_INLINE void Publish(const Context& c, u64 partials) {
    Pointer<Squares>(partials)[c.place.block] = Collapse();
  }
  REPRISE_INLINE f64 Total() { return R::Result(Collapse()); }

  REPRISE_INLINE Squares Collapse() const {
    const f64 plain = plain_.Collapse();
    if (plain > R::kHuge) return {plain, down_.Collapse()};
    return {plain, plain < 1 / R::kHuge ? -up_.Collapse() : 0};
  }

 private:
  using R = Norm<f64>;

  Accumulator<Sum<f64>> plain_, down_, up_;
};

}  // namespace reprise::kernels

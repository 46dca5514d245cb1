// A thread's view of a replay inside a resident kernel. Follows exits.h and a target's GridBarrier.
//
// All threads run every exit, and must decide alike. What only some of them know (a failure, a
// non-finite element, the time) raises an alarm, which the next barrier spreads at no cost. Only
// then does a check ask what it was.
#pragma once

#include "kernels/common/exits.h"

namespace reprise::kernels {

struct AnyBits : Plain<u32> {
  static constexpr bool kCommutes = true;
  REPRISE_INLINE static u32 Identity() { return 0; }
  REPRISE_INLINE static u32 Combine(u32 a, u32 b) { return a | b; }
};

class Resident : public Context {
 public:
  REPRISE_INLINE Resident(u64 state, Place place, u64 slots)
      : Context(state, place),
        barrier_(slots, control->barriers),
        deadline_(control->deadline),
        news_{false, false, false, control->log_used, control->watched != 0} {}

  // A barrier, after which each accumulator has its total.
  template <bool kPublishes, typename... R>
  REPRISE_INLINE void Barrier(Accumulator<R>&... totals) {
    heard_ = barrier_.Join<kPublishes>(alarm || met_non_finite, totals...);
  }

  // Before a check's last barrier.
  REPRISE_INLINE void WatchClock() { alarm |= Late(); }

  REPRISE_INLINE News& Hear() {
    u32 bits = 0;
    if (heard_) {
      Accumulator<AnyBits> any;
      any.Add(Solo(), u32{MustEnd()} | u32{met_non_finite} << 1 | u32{Late()} << 2, 0);
      barrier_.Join<false>(false, any);
      bits = any.Total();
      heard_ = alarm = false;
    }
    return news_ = {(bits & 1) != 0, (bits & 2) != 0, (bits & 4) != 0, news_.log_used,
                    news_.watching};
  }

  // By one thread, after a last barrier that publishes.
  REPRISE_INLINE void Leave(u32 pc, bool stoppable) const {
    control->barriers = barrier_.count();
    control->log_used = news_.log_used;
    Jump(*this, pc, stoppable);
  }

 private:
  REPRISE_INLINE bool Late() const { return place.leads() && DeviceClock() >= deadline_; }

  GridBarrier barrier_;
  const i64 deadline_;
  News news_;
  bool heard_ = false;
};

}  // namespace reprise::kernels

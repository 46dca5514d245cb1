// A thread's view of the replay: its state, failures and the stop word. Follows a target's file.
#pragma once

#include "kernels/common/control.h"

namespace reprise::kernels {

template <typename T>
REPRISE_INLINE T* Pointer(u64 word) {
  return reinterpret_cast<T*>(word);  // NOLINT(performance-no-int-to-ptr)
}

// A failure is recorded and the thread goes on, so that it still reaches every barrier.
REPRISE_COLD void RecordFailure(Control* control, u32 site, i64 first, i64 second, f64 as_float) {
  if (LoadRelaxed(&control->failed) != 0 || ExchangeRelaxed(&control->failed, 1) != 0) return;
  control->site = site;
  control->values[0] = first;
  control->values[1] = second;
  control->value_as_float = as_float;
}

class Context {
 public:
  REPRISE_INLINE Context(u64 state, Place place) : control(Pointer<Control>(state)), place(place) {}

  // Whether to run: for the first stage of a basic block, and for its later ones.
  REPRISE_INLINE bool Enter(u32 basic_block) const {
    const u32 pc = control->pc;
    if (place.leads()) control->gate = pc;
    return pc == basic_block;
  }
  REPRISE_INLINE bool Inside(u32 basic_block) const { return control->gate == basic_block; }

  template <typename T>
  REPRISE_INLINE T& State(int word) const {
    return *reinterpret_cast<T*>(reinterpret_cast<u64*>(control) + word);
  }

  template <typename T>
  REPRISE_INLINE void Fail(u32 site, T first, i64 second = 0) const {
    const bool integer = T(1) / 2 == 0;
    alarm = true;
    RecordFailure(control, site, integer ? static_cast<i64>(first) : 0, second,
                  static_cast<f64>(first));
  }

  REPRISE_INLINE bool MustEnd() const {
    return (LoadRelaxed(&control->failed) | LoadRelaxed(&control->stop)) != 0;
  }

  // Loops call this before they do `work` operations, and end on false.
  REPRISE_INLINE bool Spend(u32 work) {
    spent_ += work;
    return spent_ < kWorkBetweenPolls || Poll();
  }
  // The same for as many passes of `work` each, from `first` towards `end`, as make one poll.
  REPRISE_INLINE bool SpendOnStretch(i64 first, i64 end, u32 work, i64& stop) {
    const u64 left = static_cast<u64>(end) - static_cast<u64>(first);
    const u32 most = kWorkBetweenPolls / work + 1;
    const u32 passes = left < most ? left : most;
    stop = first + passes;
    return Spend(passes * work);
  }
  REPRISE_INLINE bool Poll() {
    const bool end = MustEnd();
    spent_ = end ? kWorkBetweenPolls : 0;
    alarm |= end;
    return !end;
  }

  Control* const control;
  const Place place;
  u32 weight =
      0;  // the operations for one element of the running fused loop; with 0 it runs to its end
  bool met_non_finite = false;  // this thread has set control->non_finite
  mutable bool alarm = false;  // this thread knows of a reason to end the replay, or the time slice

 private:
  u32 spent_ = 0;
};

// An element's position in an array, built axis by axis. A bad one reads 0 and is not written.
struct Offset {
  i64 at = 0;
  bool good = true;

  REPRISE_INLINE Offset Axis(i64 index, i64 size) const {
    return {static_cast<i64>(static_cast<u64>(at) * size + index), good};
  }
  REPRISE_INLINE Offset Axis(const Context& c, u32 site, i64 index, i64 size) const {
    const bool inside = static_cast<u64>(index) < static_cast<u64>(size);
    if (!inside && good) c.Fail(site, index, size);
    return Offset{at, good && inside}.Axis(index, size);
  }
  template <typename T>
  REPRISE_INLINE T Read(const T* array) const {
    return good ? array[at] : T(0);
  }
  template <typename T, typename Value>
  REPRISE_INLINE void Write(T* array, Value value) const {
    if (good) array[at] = value;
  }
};

REPRISE_INLINE bool InRange(const Context& c, u32 site, i64 index, i64 size) {
  return Offset().Axis(c, site, index, size).good;
}

}  // namespace reprise::kernels

// The end of a segment, run by one thread: loop checks, the monitor log, and slices.
#pragma once

#include "kernels/context.h"

namespace reprise::kernels {

// The first kernel of every launch.
REPRISE_INLINE void BeginSlice(const Context& c, i64 nanoseconds) {
  // A full log can pause a replay where no cancel may end it. It then pauses again at the next
  // pass.
  const bool owes_pause = c.control->pc == kPaused && c.control->between_passes == 0;
  c.control->pc = c.control->resume;
  c.control->log_used = 0;
  c.control->deadline = owes_pause ? 0 : DeviceClock() + nanoseconds;
}

REPRISE_INLINE void Jump(const Context& c, u32 segment) {
  c.control->pc = c.MustEnd() ? kFinished : segment;
}

// Both set the conditional node around the segments [first, last], and run even when their own
// segment does not. Arm comes just before the node; Disarm ends its body, so it need only clear it.
REPRISE_INLINE void Arm(const Context& c, u64 handle, u32 first, u32 last) {
  SetConditional(handle, c.control->pc - first <= last - first);
}
REPRISE_INLINE void Disarm(const Context& c, u64 handle, u32 first, u32 last) {
  if (c.control->pc - first > last - first) SetConditional(handle, false);
}

// What the plan knows of a loop.
struct LoopSpec {
  u32 id;
  int record;  // words into the state
  int log;
  u32 log_limit;  // with more words used, a sample may not fit
  u32 body;       // segments
  u32 after;
  Reason at_cap;
  bool may_fail;
};

// A check is on every pass's critical path, so it reads all it needs at once, before it computes
// anything. A failure in the check itself therefore ends the replay at the next exit.
class Check {
 public:
  REPRISE_INLINE Check(const Context& c, const LoopSpec& loop, bool after_pass)
      : c_(c),
        ending_(c.MustEnd()),
        loop_(loop),
        after_pass_(after_pass),
        non_finite_(LoadRelaxed(&c.control->non_finite) != 0),
        log_used_(c.control->log_used),
        total_(record().total_iterations),
        late_(DeviceClock() >= c.control->deadline) {}

  // Neither is called until min_iterations are done.
  REPRISE_INLINE void Decide(bool until, bool abort, bool at_cap) {
    if (ending_) return;
    reason_ = until ? kConverged : abort ? kAborted : at_cap ? loop_.at_cap : kUnfinished;
    if (!non_finite_ && !c_.met_non_finite) return;
    reason_ = kNonFinite;
    StoreRelaxed(&c_.control->non_finite, 0);
  }
  template <int kCount>
  REPRISE_INLINE void Sample(bool due, const u64 (&words)[kCount]) {
    if (ending_) return;
    const bool log = due || stopped();
    for (int k = 0; k < kCount; ++k) {
      const u64 word = k == 0 && stopped() ? words[k] | kLastSample : words[k];
      c_.State<u64>(loop_.record + kWordsIn<LoopRecord> + k) = word;
      if (log) c_.State<u64>(loop_.log + log_used_ + k) = word;
    }
    sampled_ = true;
    record().logged = log;
    if (log) c_.control->log_used = log_used_ += kCount;
  }

  REPRISE_INLINE bool stopped() const { return reason_ != kUnfinished; }
  REPRISE_INLINE bool converged() const { return reason_ == kConverged; }

  // Moves the program counter, or pauses if the slice is over.
  REPRISE_INLINE void Route(i64 iterations) const {
    if (!after_pass_) record().entered = 1;
    if (!after_pass_ || sampled_) record().sampled = sampled_;
    record().reason = reason_;
    record().iterations = iterations;
    record().total_iterations = total_ + after_pass_;
    const bool failed = reason_ >= kMaxIterations && !loop_.may_fail;
    if (failed) c_.control->failed_loop = loop_.id + 1;
    const u32 next = failed ? kFinished : stopped() ? loop_.after : loop_.body;
    const bool pause = next != kFinished && (log_used_ > loop_.log_limit || (late_ && !stopped()));
    if (pause) {
      c_.control->resume = next;
      c_.control->between_passes = !stopped();
    }
    c_.control->pc = ending_ ? kFinished : pause ? kPaused : next;
  }

 private:
  REPRISE_INLINE LoopRecord& record() const { return c_.State<LoopRecord>(loop_.record); }

  const Context& c_;
  const bool ending_;  // what this segment computed cannot be trusted
  const LoopSpec loop_;
  const bool after_pass_;
  const bool non_finite_;
  u32 log_used_;
  const i64 total_;
  const bool late_;
  Reason reason_ = kUnfinished;
  bool sampled_ = false;
};

}  // namespace reprise::kernels

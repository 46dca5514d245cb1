// The end of a basic block: loop checks, the monitor log, and time slices.
#pragma once

#include "kernels/common/context.h"

namespace reprise::kernels {

// The first kernel of every launch.
REPRISE_INLINE void BeginTimeSlice(const Context& c, i64 nanoseconds) {
  if (!c.place.leads()) return;
  // A full log can pause a replay where the host looks for no cancel. It then pauses again at the
  // next pass.
  const bool owes_pause = c.control->pc == kPaused && c.control->paused_late != 0;
  c.control->pc = c.control->resume;
  c.control->log_used = 0;
  c.control->barriers = 0;
  c.control->deadline = owes_pause ? 0 : DeviceClock() + nanoseconds;
}

REPRISE_INLINE void Jump(const Context& c, u32 basic_block, bool stoppable) {
  c.control->pc = stoppable && c.MustEnd() ? kFinished : basic_block;
}

// Both set the conditional node around the basic blocks [first, last], and run even when their own
// basic block does not. Arm comes just before the node; Disarm ends its body, so it need only clear
// it.
REPRISE_INLINE void Arm(const Context& c, u64 handle, u32 first, u32 last) {
  SetConditional(handle, c.control->pc - first <= last - first);
}
REPRISE_INLINE void Disarm(const Context& c, u64 handle, u32 first, u32 last) {
  if (c.control->pc - first > last - first) SetConditional(handle, false);
}

// For a jump out of the loop whose record starts at that word.
REPRISE_INLINE void LeaveLoop(const Context& c, int record, i64 iterations) {
  if (!c.place.leads()) return;
  c.State<LoopRecord>(record).reason = kCompleted;
  c.State<LoopRecord>(record).iterations = iterations;
}

// What the plan knows of a loop.
struct LoopSpec {
  u32 id;
  int record;  // words into the state
  int log;
  u32 log_limit;  // with more words used, a sample may not fit
  u32 body;       // basic blocks
  u32 after;
  Reason at_cap;
  bool may_fail;
  // Where it would stop the loop, it decides nothing, and goes on at `after` to the restart.
  bool provisional;
  u32 kinds;
  bool has_loops;
};

// What a check must know beside its own expressions.
struct News {
  bool ending = false;  // what the basic block computed cannot be trusted
  bool non_finite = false;
  bool late = false;
  u32 log_used = 0;
  bool watching = false;  // any loop; a mask would take a register from a resident kernel
};

// Outside a resident kernel. A check is on every pass's critical path, so it reads all this at
// once, before it computes anything.
REPRISE_INLINE News ReadNews(const Context& c) {
  return {c.MustEnd(), LoadRelaxed(&c.control->non_finite) != 0,
          DeviceClock() >= c.control->deadline, c.control->log_used, c.control->watched != 0};
}
REPRISE_INLINE void Advance(const Context& c, const News& news, u32 pc) {
  c.control->log_used = news.log_used;
  c.control->pc = c.alarm ? kFinished : pc;  // the check itself may have failed
}

// Any threads may run it, with the same news. The leading one records it.
class Check {
 public:
  REPRISE_INLINE Check(Context& c, News& news, const LoopSpec& loop, bool after_pass)
      : c_(c), news_(news), loop_(loop), after_pass_(after_pass) {}

  // Neither is called until min_iterations are done. `abort` is 0, or the cause.
  REPRISE_INLINE void Decide(bool until, u32 abort, bool at_cap, bool nan_monitor) {
    if (news_.ending) return;
    reason_ = until ? kConverged : abort != 0 ? kAborted : at_cap ? loop_.at_cap : kUnfinished;
    abort_cause_ = abort;
    if (nan_monitor && (reason_ == kConverged || reason_ == kCompleted)) reason_ = kNonFinite;
    if (news_.non_finite || c_.met_non_finite) {
      reason_ = kNonFinite;
      c_.met_non_finite = false;
      if (c_.place.leads()) StoreRelaxed(&c_.control->non_finite, 0);
    }
    restarts_ = loop_.provisional && stopped();
    if (restarts_) reason_ = kUnfinished;
  }
  template <int kCount>
  REPRISE_INLINE void Sample(bool due, const u64 (&words)[kCount]) {
    if (news_.ending || restarts_) return;
    const bool log = due || stopped();
    if (c_.place.leads()) {
      for (int k = 0; k < kCount; ++k) {
        const u64 word = k == 0 && stopped() ? words[k] | kLastSample : words[k];
        c_.State<u64>(loop_.record + kWordsIn<LoopRecord> + k) = word;
        if (log) c_.State<u64>(loop_.log + news_.log_used + k) = word;
      }
      record().logged = log;
    }
    sampled_ = true;
    if (log) news_.log_used += kCount;
  }

  REPRISE_INLINE bool stopped() const { return reason_ != kUnfinished; }
  REPRISE_INLINE bool converged() const { return reason_ == kConverged; }

  // The next program counter, which is kPaused if the time slice is over.
  REPRISE_INLINE u32 Route(i64 iterations) const {
    const bool failed = reason_ >= kMaxIterations && !loop_.may_fail;
    const bool leaves = stopped() || restarts_;
    const u32 next = failed ? kFinished : leaves ? loop_.after : loop_.body;
    // Time slices end in the innermost loops by themselves.
    const bool awaited = loop_.has_loops && (c_.control->awaited & loop_.kinds) != 0;
    const bool due = after_pass_ && news_.watching &&
                     (c_.control->watched >> loop_.id % kWatchBits & 1) != 0 &&
                     iterations % c_.control->period == 0;
    const bool pause = due || (next != kFinished && (news_.log_used > loop_.log_limit ||
                                                     ((news_.late || awaited) && !leaves)));
    if (c_.place.leads()) {
      if (!after_pass_) record().entered = 1;
      if (!after_pass_ || sampled_) record().sampled = sampled_;
      record().reason = reason_;
      record().iterations = iterations;
      if (after_pass_) Count(&record().total_iterations);
      if (reason_ == kAborted) record().abort_cause = abort_cause_;
      if (failed) c_.control->failed_loop = loop_.id + 1;
      if (pause) {
        c_.control->resume = next;
        c_.control->paused_in = loop_.id;
        c_.control->paused_late = leaves;
        c_.control->paused_due = due;
      }
    }
    return news_.ending ? kFinished : pause ? kPaused : next;
  }

 private:
  REPRISE_INLINE LoopRecord& record() const { return c_.State<LoopRecord>(loop_.record); }

  Context& c_;
  News& news_;
  const LoopSpec loop_;
  const bool after_pass_;
  Reason reason_ = kUnfinished;
  u32 abort_cause_ = 0;
  bool restarts_ = false;
  bool sampled_ = false;
};

}  // namespace reprise::kernels

#include "server/session/replay_control.h"

#include <algorithm>
#include <utility>

#include "absl/time/time.h"

namespace reprise {

ReplayControl::ReplayControl(const Sender& sender, const Instantiation& instantiation,
                             double timeout_seconds, std::function<bool()> cancelled,
                             ProgressStream* progress, Keeper& keeper)
    : session_(sender.session),
      client_(sender.sink),
      instantiation_(instantiation),
      timeout_seconds_(timeout_seconds),
      cancelled_(std::move(cancelled)),
      progress_(progress),
      keeper_(keeper),
      ticket_(session_.environment.watchdog.Watch([this] { Look(); })) {}

absl::StatusOr<Verdict> ReplayControl::OnPause(const Pause& pause) {
  ++session_.waits;
  absl::StatusOr<Verdict> verdict = Decide(pause);
  time_slice_ended_ = true;
  ++session_.waits;
  return verdict;
}

absl::StatusOr<Verdict> ReplayControl::Decide(const Pause& pause) {
  const bool first = !std::exchange(has_run_, true);
  if (pause.due) {
    RETURN_IF_ERROR(keeper_.TakeSnapshot(pause));
  }
  uint32_t awaited = first ? 0 : ServeVisitors(pause);
  const bool saves = keeper_.takes_checkpoints();
  // However short its time limit, a run that is resumed again and again must get on.
  if (const std::optional<v1::Reason> stop = Stop();
      stop && !(first && saves && stop == v1::TIMED_OUT)) {
    if (!stop_met_) stop_met_ = Clock::now();
    const bool late = saves && Clock::now() - *stop_met_ >= kPatience;
    if (pause.goes_on && (pause.outermost || late)) {
      ASSIGN_OR_RETURN(checkpointed_, saves ? keeper_.TakeCheckpoint(pause) : false);
      if (checkpointed_ || !saves) return Verdict{stop};
    }
    return Verdict{.awaited = late ? kernels::kResumable : kernels::kOutermost};
  }
  if (!first && keeper_.CheckpointIsDue()) {
    ASSIGN_OR_RETURN(const bool taken, keeper_.TakeCheckpoint(pause));
    if (!taken) awaited |= kernels::kResumable;
  }
  return Verdict{.awaited = awaited};
}

uint32_t ReplayControl::ServeVisitors(const Pause& pause) {
  Visits& visits = *session_.visits;
  if (visits.wanted() == Access::kNone) return 0;
  const bool whole = pause.loop != kAtStart && pause.outermost && pause.goes_on &&
                     instantiation_.executable.plan().loops[pause.loop].source->resumable;
  // A worker has one link for both.
  if (progress_ != nullptr && session_.environment.is_worker) progress_->Flush();
  session_.running = &instantiation_;
  session_.pause = &pause;
  visits.Serve(whole ? Access::kWholeIterate : Access::kAnyPause);
  session_.running = nullptr;
  session_.pause = nullptr;
  return visits.wanted() == Access::kWholeIterate ? kernels::kOutermost : 0U;
}

std::optional<v1::Reason> ReplayControl::Stop() const {
  if (cancelled_()) return v1::CANCELLED;
  if (session_.overdue ||
      (timeout_seconds_ > 0 &&
       std::chrono::duration<double>(Clock::now() - start_).count() >= timeout_seconds_))
    return v1::TIMED_OUT;
  return std::nullopt;
}

std::optional<v1::Reason> ReplayControl::Interrupted() {
  if (ticket_) session_.environment.watchdog.Unwatch(*std::exchange(ticket_, std::nullopt));
  return interrupted_ ? Stop() : std::nullopt;
}

void ReplayControl::OnSamples(SampleLog log, bool more_to_come) {
  progress_->Push(std::move(log));
  if (more_to_come) progress_->SendInBackground();
}

// A time slice ends at the first check after its time is up, so all beyond that is one pass.
bool ReplayControl::PassIsOverdue() {
  const SessionOptions& options = session_.environment.options;
  const Clock::time_point now = Clock::now();
  in_time_slice_ +=
      std::min<Clock::duration>(now - std::exchange(last_look_, now), kLongestLookGap);
  if (time_slice_ended_.exchange(false)) in_time_slice_ = {};
  if (!options.limit_every_pass && !session_.queue->holds_up_others()) in_time_slice_ = {};
  return options.max_pass.count() > 0 && in_time_slice_ > options.time_slice + options.max_pass;
}

void ReplayControl::Look() {
  // Waiting for others' time slices is no part of a pass, and needs no cutting short.
  if (session_.queue->held_back()) {
    last_look_ = Clock::now();
    stop_seen_.reset();
    return;
  }
  // Nor does waiting for a reader.
  if (session_.waits % 2 != 0) {
    const Clock::time_point before = std::exchange(last_look_, Clock::now());
    if (stop_seen_) *stop_seen_ += last_look_ - before;
    return;
  }
  if (PassIsOverdue() && !Stop()) session_.overdue = true;
  if (!Stop()) return;
  if (!stop_seen_) stop_seen_ = Clock::now();
  // A worker cannot tell a cancel from a client that has left.
  const bool saves =
      keeper_.takes_checkpoints() && (session_.environment.is_worker || !client_.ClientIsGone());
  if (!session_.overdue &&
      Clock::now() - *stop_seen_ < (saves ? kPatienceForCheckpoint : kPatience))
    return;
  interrupted_ = true;
  // If the device cannot take this, the replay reports that; else the next look tries again.
  if (!signalled_) signalled_ = instantiation_.executable.Interrupt().ok();
}

absl::Status PassTooLong(const SessionOptions& options, const v1::Result& result) {
  const std::string pass = result.stopped_in().empty()
                               ? "the work between two loop checks"
                               : "one pass of loop " + Quoted(result.stopped_in());
  return Because(
      "PASS_TOO_LONG",
      absl::DeadlineExceededError(absl::StrCat(
          pass,
          options.limit_every_pass ? " took longer than " : " held others up for longer than ",
          absl::FormatDuration(absl::FromChrono(options.max_pass)),
          ", so the written buffers are unspecified; split it, or raise reprised's "
          "--max-pass")));
}

}  // namespace reprise

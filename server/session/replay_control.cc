#include "server/session/replay_control.h"

#include <algorithm>
#include <utility>

#include "absl/time/time.h"

namespace reprise {

ReplayControl::ReplayControl(Session& session, const Executable& executable, double timeout_seconds,
                             std::function<bool()> cancelled, ProgressStream* progress)
    : session_(session),
      executable_(executable),
      timeout_seconds_(timeout_seconds),
      cancelled_(std::move(cancelled)),
      progress_(progress),
      ticket_(session.environment.watchdog.Watch([this] { Look(); })) {}

std::optional<v1::Reason> ReplayControl::StopRequested() {
  time_slice_ended_ = true;
  return Stop();
}

std::optional<v1::Reason> ReplayControl::Stop() const {
  if (cancelled_()) return v1::CANCELLED;
  if (session_.overdue ||
      (timeout_seconds_ > 0 &&
       std::chrono::duration<double>(Clock::now() - start_).count() >= timeout_seconds_))
    return v1::TIMED_OUT;
  return std::nullopt;
}

bool ReplayControl::Interrupted() {
  if (ticket_) session_.environment.watchdog.Unwatch(*std::exchange(ticket_, std::nullopt));
  return interrupted_;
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
  if (PassIsOverdue() && !Stop()) session_.overdue = true;
  if (!Stop()) return;
  if (!stop_seen_) stop_seen_ = Clock::now();
  if (!session_.overdue && Clock::now() - *stop_seen_ < std::chrono::seconds(1)) return;
  interrupted_ = true;
  // If the device cannot take this, the replay reports that; else the next look tries again.
  if (!signalled_) signalled_ = executable_.Interrupt().ok();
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

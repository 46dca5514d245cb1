#include "server/session/replay_control.h"

#include <utility>

namespace reprise {

ReplayControl::ReplayControl(Watchdog& watchdog, const Executable& executable,
                             double timeout_seconds, std::function<bool()> cancelled,
                             ProgressStream* progress)
    : watchdog_(watchdog),
      executable_(executable),
      timeout_seconds_(timeout_seconds),
      cancelled_(std::move(cancelled)),
      progress_(progress),
      ticket_(watchdog.Watch([this] { Look(); })) {}

std::optional<v1::Reason> ReplayControl::StopRequested() {
  if (cancelled_()) return v1::CANCELLED;
  if (timeout_seconds_ > 0 &&
      std::chrono::duration<double>(Clock::now() - start_).count() >= timeout_seconds_)
    return v1::TIMED_OUT;
  return std::nullopt;
}

bool ReplayControl::Interrupted() {
  if (ticket_) watchdog_.Unwatch(*std::exchange(ticket_, std::nullopt));
  return interrupted_;
}

void ReplayControl::OnSamples(SampleLog log, bool more_to_come) {
  progress_->Push(std::move(log));
  if (more_to_come) progress_->SendInBackground();
}

void ReplayControl::Look() {
  if (!StopRequested()) return;
  if (!stop_seen_) stop_seen_ = Clock::now();
  if (Clock::now() - *stop_seen_ < std::chrono::seconds(1)) return;
  interrupted_ = true;
  // If the device cannot take this, the replay reports that; else the next look tries again.
  executable_.Interrupt().IgnoreError();
}

}  // namespace reprise

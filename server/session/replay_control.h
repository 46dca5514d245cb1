// Decides when one replay stops, and passes its samples on.
#pragma once

#include <atomic>
#include <chrono>
#include <functional>
#include <optional>

#include "server/runtime/executable.h"
#include "server/session/progress.h"
#include "server/session/session.h"

namespace reprise {

// A stop normally comes between two passes. If none ends within a second of it, the pass is cut
// short. So is one that outlasts SessionOptions::max_pass, which sets Session::overdue.
class ReplayControl : public ReplayObserver {
 public:
  // `cancelled` is called from any thread. `progress` may be null.
  ReplayControl(Session& session, const Executable& executable, double timeout_seconds,
                std::function<bool()> cancelled, ProgressStream* progress);
  ~ReplayControl() override { ReplayControl::Interrupted(); }

  std::optional<v1::Reason> StopRequested() override;
  bool Interrupted() override;
  bool wants_samples() const override { return progress_ != nullptr; }
  void OnSamples(SampleLog log, bool more_to_come) override;

 private:
  using Clock = std::chrono::steady_clock;
  std::optional<v1::Reason> Stop() const;
  bool PassIsOverdue();
  void Look();

  Session& session_;
  const Executable& executable_;
  const Clock::time_point start_ = Clock::now();
  const double timeout_seconds_;
  const std::function<bool()> cancelled_;
  ProgressStream* const progress_;
  std::atomic<bool> time_slice_ended_ = false;  // since the last look
  // The watchdog's, until Interrupted is called.
  Clock::time_point last_look_ = start_;
  Clock::duration in_time_slice_{};
  std::optional<Clock::time_point> stop_seen_;
  bool interrupted_ = false;
  bool signalled_ = false;
  std::optional<Watchdog::Ticket> ticket_;
};

// The failure of a replay that was overdue, and ended with `result`.
absl::Status PassTooLong(const SessionOptions& options, const v1::Result& result);

}  // namespace reprise

// Decides when one replay stops, and passes its samples on.
#pragma once

#include <chrono>
#include <functional>
#include <optional>

#include "server/backend/executable.h"
#include "server/session/progress.h"
#include "server/session/watchdog.h"

namespace reprise {

// A stop normally comes between two passes. If none ends within a second of it, the pass is cut
// short.
class ReplayControl : public ReplayObserver {
 public:
  // `cancelled` is called from any thread. `progress` may be null.
  ReplayControl(Watchdog& watchdog, const Executable& executable, double timeout_seconds,
                std::function<bool()> cancelled, ProgressStream* progress);
  ~ReplayControl() override { ReplayControl::Interrupted(); }

  std::optional<v1::Reason> StopRequested() override;
  bool Interrupted() override;
  bool wants_samples() const override { return progress_ != nullptr; }
  void OnSamples(SampleLog log, bool more_to_come) override;

 private:
  using Clock = std::chrono::steady_clock;
  void Look();

  Watchdog& watchdog_;
  const Executable& executable_;
  const Clock::time_point start_ = Clock::now();
  const double timeout_seconds_;
  const std::function<bool()> cancelled_;
  ProgressStream* const progress_;
  // The watchdog's, until Interrupted is called.
  std::optional<Clock::time_point> stop_seen_;
  bool interrupted_ = false;
  std::optional<Watchdog::Ticket> ticket_;
};

}  // namespace reprise

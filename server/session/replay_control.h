// Decides when one replay stops, and what is done in its pauses.
#pragma once

#include <atomic>
#include <chrono>
#include <functional>
#include <optional>

#include "server/session/keeper.h"
#include "server/session/progress.h"
#include "server/session/session.h"

namespace reprise {

// How long a stop waits for a pass of the outermost loop to end.
inline constexpr std::chrono::seconds kPatience(1);
// How long it waits for any check at all, if a checkpoint would be lost otherwise.
inline constexpr std::chrono::seconds kPatienceForCheckpoint(10);

// After those the pass is cut short. So is one that outlasts SessionOptions::max_pass, which sets
// Session::overdue.
class ReplayControl : public ReplayObserver {
 public:
  // `cancelled` is called from any thread. `progress` may be null.
  ReplayControl(const Sender& sender, const Instantiation& instantiation, double timeout_seconds,
                std::function<bool()> cancelled, ProgressStream* progress, Keeper& keeper);
  ~ReplayControl() override { ReplayControl::Interrupted(); }

  bool WantsToStop() override { return Stop().has_value(); }
  absl::StatusOr<Verdict> OnPause(const Pause& pause) override;
  std::optional<v1::Reason> Interrupted() override;
  bool wants_samples() const override { return progress_ != nullptr; }
  void OnSamples(SampleLog log, bool more_to_come) override;

  // Whether it has stopped at its last checkpoint.
  bool checkpointed() const { return checkpointed_; }

 private:
  using Clock = std::chrono::steady_clock;
  std::optional<v1::Reason> Stop() const;
  absl::StatusOr<Verdict> Decide(const Pause& pause);
  // Returns the kinds of loop that those who are left wait for.
  uint32_t ServeVisitors(const Pause& pause);
  bool PassIsOverdue();
  void Look();

  Session& session_;
  const EventSink& client_;
  const Instantiation& instantiation_;
  const Clock::time_point start_ = Clock::now();
  const double timeout_seconds_;
  const std::function<bool()> cancelled_;
  ProgressStream* const progress_;
  Keeper& keeper_;
  bool has_run_ = false;
  bool checkpointed_ = false;
  std::optional<Clock::time_point> stop_met_;   // at a pause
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

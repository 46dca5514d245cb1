#include "server/worker/worker_watchdog.h"

#include <algorithm>
#include <utility>

#include "server/session/replay_control.h"
#include "server/session/watchdog.h"
#include "server/worker/child.h"

namespace reprise {
namespace {

// Even when nothing seems to be asked of it: a replay with a time limit may be queued behind the
// command, or another client of a named session.
constexpr std::chrono::seconds kLongestSilence(10);

}  // namespace

std::optional<std::string> WorkerWatchdog::Look(Demand demand, uint64_t pulse,
                                                bool replay_has_ended, bool waits, bool overdue) {
  const Clock::time_point now = Clock::now();
  const bool late = timeout_seconds_ > 0 &&
                    std::chrono::duration<double>(now - start_).count() >= timeout_seconds_;
  const bool must_stop = late || overdue || demand == Demand::kUnwanted;
  const bool alive = std::exchange(pulse_, pulse).value_or(pulse) != pulse;
  const Clock::duration step =
      std::min<Clock::duration>(now - std::exchange(last_look_, now), kLongestLookGap);
  if (must_stop && !waits) disobeyed_ += step;
  if (must_stop || demand == Demand::kHoldsUpCancel) ignored_ += step;
  // There is no pulse until the GPU's driver has started, which can take a minute.
  if (pulse != 0) silent_ += step;
  if (alive) silent_ = ignored_ = {};

  if (silent_ >= kLongestSilence) {
    return absl::StrCat("its worker process was frozen for ", kLongestSilence.count(),
                        " s, so the worker was killed");
  }
  const bool frozen = ignored_ >= kGrace;
  // Only a fresh pulse vouches for `replay_has_ended`.
  const bool stuck =
      alive && is_replay_ && !replay_has_ended &&
      disobeyed_ >= kGrace + (saves_ ? kPatienceForCheckpoint : std::chrono::seconds(0));
  if (!frozen && !stuck) return std::nullopt;
  return absl::StrCat(frozen ? "its worker process was frozen" : "a kernel was stuck", " ",
                      kGrace.count(), " s after ",
                      late      ? "the time limit"
                      : overdue ? "reprised's --max-pass"
                                : "a cancel",
                      ", so the worker was killed");
}

}  // namespace reprise

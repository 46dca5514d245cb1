// Starts a daemon's workers, up to a limit.
#pragma once

#include <atomic>
#include <string>
#include <utility>
#include <vector>

#include "server/worker/relay.h"

namespace reprise {

class WorkerPool : public Workers {
 public:
  // `arguments` run a program that calls ServeAsWorker. If `possible` is an error, Start gives
  // that.
  WorkerPool(std::vector<std::string> arguments, int limit, Metrics& metrics, Ledger& ledger,
             absl::Status possible)
      : arguments_(std::move(arguments)),
        ledger_(ledger),
        possible_(std::move(possible)),
        processes_(limit, "TOO_MANY_SESSIONS",
                   "sessions for kernels, each with a worker process; close one, or raise "
                   "reprised's --max-workers"),
        counts_{metrics} {}

  absl::StatusOr<std::unique_ptr<Worker>> Start(EventSink& client) override;
  int64_t compilations() const override { return counts_.compilations; }

 private:
  const std::vector<std::string> arguments_;
  Ledger& ledger_;
  const absl::Status possible_;
  Quota processes_;
  Watchdog watchdog_;
  WorkerCounts counts_;
  std::atomic<uint64_t> started_ = 0;
};

}  // namespace reprise

// The daemon's side of one worker.
#pragma once

#include <atomic>
#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "absl/base/thread_annotations.h"
#include "absl/synchronization/mutex.h"
#include "server/observe/metrics.h"
#include "server/session/quota.h"
#include "server/session/watchdog.h"
#include "server/session/worker.h"
#include "server/worker/child.h"
#include "server/worker/link.h"

namespace reprise {

// Sums over a daemon's workers.
struct WorkerCounts {
  Metrics& metrics;
  std::atomic<int64_t> compilations = 0;
};

// It holds one message at a time, so a client that does not read makes the worker wait.
class Relay : public Worker {
 public:
  // Spawns `arguments`. `lease` and `account` are given back when the process is gone.
  Relay(const std::vector<std::string>& arguments, Link link, const Link::Far& far,
        Watchdog& watchdog, WorkerCounts& counts, Quota::Lease lease,
        std::shared_ptr<const int> account)
      : link_(std::move(link)),
        watchdog_(watchdog),
        counts_(counts),
        lease_(std::move(lease)),
        account_(std::move(account)),
        child_(arguments, far.files(), [this] {
          link_.Break();
          account_.reset();
          lease_.reset();
        }) {}
  ~Relay() override { Relay::Close(); }

  absl::Status Run(const v1::Command& command, const std::function<Demand()>& demand,
                   Visits& visits, EventSink& sink, v1::Reply& reply) override;
  void Close() override;
  bool ReplayHasEnded() const override;
  v1::ListResponse::NamedSession Summary() const override;

 private:
  // False if the worker did not answer in full.
  bool Exchange(const v1::Command& command, Visits& visits, EventSink& sink, v1::Reply& reply);
  void CountCompilations();
  void Kill(const std::string& cause);

  const Link link_;
  Watchdog& watchdog_;
  WorkerCounts& counts_;
  Quota::Lease lease_;
  std::shared_ptr<const int> account_;
  // What counts_ has.
  int64_t compilations_ = 0;
  double compile_seconds_ = 0;
  bool lost_ = false;

  mutable absl::Mutex mutex_;
  v1::ListResponse::NamedSession summary_ ABSL_GUARDED_BY(mutex_);
  Child child_;
};

}  // namespace reprise

// A worker's process, as its parent sees it.
#pragma once

#include <sys/types.h>

#include <chrono>
#include <functional>
#include <string>
#include <thread>
#include <vector>

#include "absl/base/thread_annotations.h"
#include "absl/synchronization/mutex.h"
#include "server/base/status.h"

namespace reprise {

// How long a worker has to do as it is asked, before it is killed.
inline constexpr std::chrono::seconds kGrace(2);

// Thread-safe. The process is reaped as soon as it ends. The thread that spawns it stays until
// then, so the process may tie its life to the daemon's with PR_SET_PDEATHSIG.
class Child {
 public:
  // Returns once the process has been spawned with `files` as its first descriptors, or could not
  // be. Either way `on_gone` is called once, on another thread, when there is no process.
  Child(const std::vector<std::string>& arguments, const std::vector<int>& files,
        std::function<void()> on_gone);
  // Kills it, and waits.
  ~Child() { Kill("the daemon let go of its worker process"); }

  // Does not wait. The first cause, given here or found on reaping, is the one that is kept.
  void Kill(const std::string& cause);
  // Waits up to kGrace, and says whether the process is gone.
  bool AwaitExit();
  // Why it has ended or is about to; empty while it lives.
  std::string cause() const;

 private:
  // Returns how it ended.
  std::string Reap() ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);

  mutable absl::Mutex mutex_;
  absl::CondVar changed_;
  pid_t pid_ ABSL_GUARDED_BY(mutex_) = 0;
  bool gone_ ABSL_GUARDED_BY(mutex_) = false;
  std::string cause_ ABSL_GUARDED_BY(mutex_);

  std::jthread parent_;
};

}  // namespace reprise

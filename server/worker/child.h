// A worker's process, as its parent sees it.
#pragma once

#include <sys/types.h>

#include <chrono>
#include <condition_variable>
#include <functional>
#include <mutex>
#include <string>
#include <thread>
#include <vector>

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
  // Returns how it ended, with `lock` held.
  std::string Reap(std::unique_lock<std::mutex>& lock);

  mutable std::mutex mutex_;
  std::condition_variable changed_;
  // Guarded by mutex_.
  pid_t pid_ = 0;
  bool gone_ = false;
  std::string cause_;

  std::jthread parent_;
};

}  // namespace reprise

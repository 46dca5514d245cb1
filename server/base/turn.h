// A lock that a thread can stop waiting for.
#pragma once

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <memory>
#include <mutex>

#include "absl/functional/function_ref.h"

namespace reprise {

// For what another's replay or compilation may hold for any time. Thread-safe.
class Turn {
  struct Pass {
    void operator()(Turn* turn) const {
      const std::lock_guard lock(turn->mutex_);
      turn->taken_ = false;
      turn->passed_.notify_all();
    }
  };

 public:
  using Held = std::unique_ptr<Turn, Pass>;

  // Null if `give_up` holds first. It is asked ten times a second.
  Held Take(absl::FunctionRef<bool()> give_up) {
    std::unique_lock lock(mutex_);
    ++waiting_;
    while (taken_ && !give_up()) passed_.wait_for(lock, std::chrono::milliseconds(100));
    --waiting_;
    if (taken_) return nullptr;
    taken_ = true;
    return Held(this);
  }

  bool wanted() const { return waiting_ > 0; }

 private:
  std::mutex mutex_;
  std::condition_variable passed_;
  bool taken_ = false;  // guarded by mutex_
  std::atomic<int> waiting_ = 0;
};

}  // namespace reprise

// A counting semaphore that admits in the order of arrival.
#pragma once

#include <atomic>
#include <condition_variable>
#include <deque>
#include <mutex>

namespace reprise::cuda {

// Thread-safe.
class FairSemaphore {
 public:
  explicit FairSemaphore(int capacity) : free_(capacity) {}

  // `count` is at most the capacity. `held` is set while it waits.
  void Acquire(int count, std::atomic<bool>& held) {
    std::unique_lock lock(mutex_);
    if (!line_.empty() || count > free_) {
      std::condition_variable turn;
      line_.push_back(&turn);
      held = true;
      turn.wait(lock, [&] { return line_.front() == &turn && count <= free_; });
      held = false;
      line_.pop_front();
      WakeFirst();
    }
    free_ -= count;
  }

  void Release(int count) {
    const std::lock_guard lock(mutex_);
    free_ += count;
    WakeFirst();
  }

  bool contended() const {
    const std::lock_guard lock(mutex_);
    return !line_.empty();
  }

 private:
  void WakeFirst() {
    if (!line_.empty()) line_.front()->notify_one();
  }

  mutable std::mutex mutex_;  // guards all below
  std::deque<std::condition_variable*> line_;
  int free_;
};

}  // namespace reprise::cuda

// A counting semaphore that admits in the order of arrival.
#pragma once

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <deque>
#include <functional>
#include <mutex>

namespace reprise::cuda {

// Thread-safe.
class FairSemaphore {
 public:
  explicit FairSemaphore(int capacity) : free_(capacity) {}

  // `count` is at most the capacity. `held` is set while it waits. Returns false, with nothing
  // taken, once `gives_up` says so.
  bool Acquire(int count, std::atomic<bool>& held, const std::function<bool()>& gives_up = {}) {
    constexpr std::chrono::milliseconds kBetweenQuestions(50);
    std::unique_lock lock(mutex_);
    bool admitted = line_.empty() && count <= free_;
    if (!admitted) {
      std::condition_variable turn;
      line_.push_back(&turn);
      held = true;
      for (bool wanted = true; wanted && !admitted;) {
        admitted = turn.wait_for(lock, kBetweenQuestions,
                                 [&] { return line_.front() == &turn && count <= free_; });
        if (admitted || !gives_up) continue;
        lock.unlock();
        wanted = !gives_up();
        lock.lock();
      }
      held = false;
      std::erase(line_, &turn);
      WakeFirst();
    }
    if (admitted) free_ -= count;
    return admitted;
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

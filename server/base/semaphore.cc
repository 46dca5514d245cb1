#include "server/base/semaphore.h"

#include "absl/cleanup/cleanup.h"
#include "absl/time/time.h"
#include "server/base/wait.h"

namespace reprise {

bool Semaphore::Acquire(int count, const std::function<bool()>& give_up,
                        std::atomic<bool>* waiting) {
  const absl::MutexLock lock(mutex_);
  if (TakeIfFree(count)) return true;
  absl::CondVar woken;
  line_.push_back(&woken);
  if (waiting != nullptr) *waiting = true;
  const absl::Cleanup leave = [&]() ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_) {
    if (waiting != nullptr) *waiting = false;
    std::erase(line_, &woken);
    WakeFirst();
  };
  const absl::Duration between_asks = give_up ? absl::Milliseconds(50) : absl::InfiniteDuration();
  const auto admitted = [&]() ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_) {
    return line_.front() == &woken && count <= free_;
  };
  while (!admitted()) {
    if (give_up && WithoutLock(mutex_, give_up)) return false;
    if (!admitted()) woken.WaitWithTimeout(&mutex_, between_asks);
  }
  free_ -= count;
  return true;
}

bool Semaphore::TryAcquire(int count) {
  const absl::MutexLock lock(mutex_);
  return TakeIfFree(count);
}

void Semaphore::Release(int count) {
  const absl::MutexLock lock(mutex_);
  free_ += count;
  WakeFirst();
}

bool Semaphore::contended() const {
  const absl::MutexLock lock(mutex_);
  return !line_.empty();
}

bool Semaphore::TakeIfFree(int count) {
  if (!line_.empty() || count > free_) return false;
  free_ -= count;
  return true;
}

void Semaphore::WakeFirst() {
  if (!line_.empty()) line_.front()->Signal();
}

}  // namespace reprise

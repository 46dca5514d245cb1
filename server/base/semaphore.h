// A counting semaphore that a thread can stop waiting for.
#pragma once

#include <atomic>
#include <deque>
#include <functional>

#include "absl/base/thread_annotations.h"
#include "absl/synchronization/mutex.h"

namespace reprise {

// For what another's replay or compilation may hold for any time. It admits in the order of
// arrival, so small requests cannot starve a large one. Thread-safe.
class Semaphore {
 public:
  explicit Semaphore(int capacity) : free_(capacity) {}

  // Waits for `count`, which is at most the capacity. If it has to wait, it sets `*waiting`
  // meanwhile, and asks `give_up` at once and then twenty times a second, with no lock held. When
  // that says yes, it returns false with nothing taken. Both may be empty.
  bool Acquire(int count, const std::function<bool()>& give_up,
               std::atomic<bool>* waiting = nullptr) ABSL_LOCKS_EXCLUDED(mutex_);
  // Fails where Acquire would wait.
  bool TryAcquire(int count) ABSL_LOCKS_EXCLUDED(mutex_);
  void Release(int count) ABSL_LOCKS_EXCLUDED(mutex_);

  // Whether anybody waits.
  bool contended() const ABSL_LOCKS_EXCLUDED(mutex_);

 private:
  bool TakeIfFree(int count) ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  void WakeFirst() ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);

  mutable absl::Mutex mutex_;
  std::deque<absl::CondVar*> line_ ABSL_GUARDED_BY(mutex_);
  int free_ ABSL_GUARDED_BY(mutex_);
};

// A Semaphore of one, in the form that the lock annotations can name:
//
//   if (!mutex.Lock(Abandoned)) return AbandonedError();
//   const CancellableMutex::Held held(mutex);
class ABSL_LOCKABLE CancellableMutex {
 public:
  // Takes over a mutex that this thread has locked, and unlocks it at the end of its scope.
  class ABSL_SCOPED_LOCKABLE Held {
   public:
    explicit Held(CancellableMutex& mutex) ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex) : mutex_(mutex) {}
    Held(const Held&) = delete;
    Held& operator=(const Held&) = delete;
    ~Held() ABSL_UNLOCK_FUNCTION() { mutex_.semaphore_.Release(1); }

   private:
    CancellableMutex& mutex_;
  };

  [[nodiscard]] bool Lock(const std::function<bool()>& give_up)
      ABSL_EXCLUSIVE_TRYLOCK_FUNCTION(true) {
    return semaphore_.Acquire(1, give_up);
  }
  [[nodiscard]] bool TryLock() ABSL_EXCLUSIVE_TRYLOCK_FUNCTION(true) {
    return semaphore_.TryAcquire(1);
  }
  bool contended() const { return semaphore_.contended(); }
  // For the analysis, where a lock comes along with an object that its holder has made.
  void AssumeHeld() const ABSL_ASSERT_EXCLUSIVE_LOCK() {}

 private:
  Semaphore semaphore_{1};
};

}  // namespace reprise

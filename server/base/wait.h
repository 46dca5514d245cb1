// Waiting with absl::Mutex, by the steady clock. Abseil's own deadlines follow the wall clock.
#pragma once

#include <chrono>
#include <condition_variable>
#include <stop_token>

#include "absl/base/thread_annotations.h"
#include "absl/cleanup/cleanup.h"
#include "absl/synchronization/mutex.h"
#include "absl/time/time.h"

namespace reprise {

// Waits for one signal. Returns false, without waiting, once the deadline has passed.
inline bool WaitUntil(absl::CondVar& signal, absl::Mutex& mutex,
                      std::chrono::steady_clock::time_point deadline)
    ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex) {
  const std::chrono::nanoseconds left = deadline - std::chrono::steady_clock::now();
  if (left.count() <= 0) return false;
  signal.WaitWithTimeout(&mutex, absl::FromChrono(left));
  return true;
}

// Lets go of `mutex` for the length of `work`, and takes it again even if that throws.
template <typename Work>
auto WithoutLock(absl::Mutex& mutex, const Work& work)
    ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex) ABSL_NO_THREAD_SAFETY_ANALYSIS {
  mutex.unlock();
  const absl::Cleanup relock = [&]() ABSL_NO_THREAD_SAFETY_ANALYSIS { mutex.lock(); };
  return work();
}

// Returns false, at once, when a stop is requested.
inline bool SleepFor(const std::stop_token& stop, std::chrono::nanoseconds time) {
  absl::Mutex mutex;
  const absl::MutexLock lock(mutex);
  std::condition_variable_any().wait_for(mutex, stop, time, [] { return false; });
  return !stop.stop_requested();
}

}  // namespace reprise

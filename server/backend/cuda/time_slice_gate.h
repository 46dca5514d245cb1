// Makes the driver calls that wait for all running work at moments when none is running.
#pragma once

#include <atomic>
#include <chrono>
#include <cstdint>
#include <deque>
#include <functional>
#include <list>
#include <thread>

#include "absl/base/thread_annotations.h"
#include "absl/functional/function_ref.h"
#include "absl/synchronization/mutex.h"

namespace reprise::cuda {

// On an idle device such a call is made at once, on the caller's thread. Otherwise calls collect,
// and the gate's own thread holds back new time slices, waits for the running ones and makes the
// calls in a batch. So any number of replays cannot starve a call, and a batch costs them one
// pause.
//
// While a long time slice runs, short ones are let through, so that one long pass does not stop
// everybody. Thread-safe.
class TimeSliceGate {
 public:
  // What the gate remembers of one queue.
  struct Lane {
    int64_t held_in_round = -1;
    std::atomic<bool> held = false;  // its time slice waits to begin
  };

  TimeSliceGate() : thread_(&TimeSliceGate::Serve, this) {}
  // Makes the calls that are left.
  ~TimeSliceGate();

  // `slice` launches work and waits for it.
  void Run(Lane& lane, absl::FunctionRef<void()> slice);
  // Returns once `call` has been made. The only member that `call` may use is Later.
  void Now(absl::FunctionRef<void()> call);
  // Waits for no time slice. These calls are made in the order given.
  void Later(std::function<void()> call);
  // Waits while many calls are left for later. Whoever makes an object that will add one asks.
  void AwaitRoom();
  // Whether somebody waits for the running time slices to end.
  bool contended();

 private:
  using Clock = std::chrono::steady_clock;

  bool Urgent() const ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  bool Admits(const Lane& lane) const ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  bool CallIfIdle(absl::FunctionRef<void()> call) ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  void CallFirst(std::deque<std::function<void()>>& calls) ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  void CallBatch() ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  void Serve();

  absl::Mutex mutex_;
  absl::CondVar work_;    // wakes the gate's thread
  absl::CondVar opened_;  // wakes everybody else
  // When each time slice began, oldest first.
  std::list<Clock::time_point> running_ ABSL_GUARDED_BY(mutex_);
  int awaiting_room_ ABSL_GUARDED_BY(mutex_) = 0;
  int held_ ABSL_GUARDED_BY(mutex_) = 0;  // time slices that wait to begin
  std::deque<std::function<void()>> now_ ABSL_GUARDED_BY(mutex_);
  std::deque<std::function<void()>> later_ ABSL_GUARDED_BY(mutex_);
  int64_t now_done_ ABSL_GUARDED_BY(mutex_) = 0;
  int64_t now_given_ ABSL_GUARDED_BY(mutex_) = 0;
  int64_t round_ ABSL_GUARDED_BY(mutex_) = 0;      // batches so far
  bool draining_ ABSL_GUARDED_BY(mutex_) = false;  // the thread waits for the running time slices
  bool calling_ ABSL_GUARDED_BY(mutex_) = false;
  bool stopping_ ABSL_GUARDED_BY(mutex_) = false;
  std::thread thread_;
};

}  // namespace reprise::cuda

// Makes the driver calls that wait for all running work at moments when none is running.
#pragma once

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <cstdint>
#include <deque>
#include <functional>
#include <list>
#include <mutex>
#include <thread>

#include "absl/functional/function_ref.h"

namespace reprise::cuda {

// On an idle device such a call is made at once, on the caller's thread. Otherwise calls collect,
// and the gate's own thread holds back new slices, waits for the running ones and makes the calls
// in a batch. So any number of replays cannot starve a call, and a batch costs them one pause.
//
// While a long slice runs, short ones are let through, so that one long pass does not stop
// everybody. Thread-safe.
class SliceGate {
 public:
  // What the gate remembers of one queue.
  struct Lane {
    int64_t held_in_round = -1;
    std::atomic<bool> held = false;  // its slice waits to begin
  };

  SliceGate() : thread_(&SliceGate::Serve, this) {}
  // Makes the calls that are left.
  ~SliceGate();

  // `slice` launches work and waits for it.
  void Run(Lane& lane, absl::FunctionRef<void()> slice);
  // Returns once `call` has been made. The only member that `call` may use is Later.
  void Now(absl::FunctionRef<void()> call);
  // Waits for no slice. These calls are made in the order given.
  void Later(std::function<void()> call);
  // Waits while many calls are left for later. Whoever makes an object that will add one asks.
  void AwaitRoom();
  // Whether somebody waits for the running slices to end.
  bool contended();

 private:
  using Clock = std::chrono::steady_clock;
  using Lock = std::unique_lock<std::mutex>;

  bool Urgent() const;
  bool Admits(const Lane& lane) const;
  bool CallIfIdle(Lock& lock, absl::FunctionRef<void()> call);
  void CallBatch(Lock& lock);
  void Serve();

  std::mutex mutex_;                      // guards all below
  std::condition_variable work_;          // wakes the gate's thread
  std::condition_variable opened_;        // wakes everybody else
  std::list<Clock::time_point> running_;  // when each slice began, oldest first
  int awaiting_room_ = 0;
  int held_ = 0;  // slices that wait to begin
  std::deque<std::function<void()>> now_;
  std::deque<std::function<void()>> later_;
  int64_t now_done_ = 0;
  int64_t now_given_ = 0;
  int64_t round_ = 0;      // batches so far
  bool draining_ = false;  // the thread waits for the running slices
  bool calling_ = false;
  bool stopping_ = false;
  std::thread thread_;
};

}  // namespace reprise::cuda

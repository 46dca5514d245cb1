// Looks at running replays from outside, so that even one that never reaches a check can be ended.
#pragma once

#include <condition_variable>
#include <functional>
#include <list>
#include <mutex>
#include <thread>

namespace reprise {

// Thread-safe. Its thread sleeps while nothing is watched.
class Watchdog {
 public:
  using Ticket = std::list<std::function<void()>>::iterator;

  Watchdog() : thread_([this](const std::stop_token& stop) { Run(stop); }) {}

  // Calls `look` about every 50 ms. Once Unwatch has returned, no call is under way.
  Ticket Watch(std::function<void()> look);
  void Unwatch(Ticket ticket);

 private:
  void Run(const std::stop_token& stop);

  std::mutex mutex_;
  std::condition_variable_any wake_;
  std::list<std::function<void()>> looks_;  // guarded by mutex_
  bool parked_ = false;                     // guarded by mutex_
  std::jthread thread_;
};

}  // namespace reprise

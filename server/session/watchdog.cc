#include "server/session/watchdog.h"

#include <chrono>
#include <utility>

namespace reprise {

Watchdog::Ticket Watchdog::Watch(std::function<void()> look) {
  const std::lock_guard lock(mutex_);
  // A run of short replays wakes the thread once a tick, not once each.
  if (std::exchange(parked_, false)) wake_.notify_one();
  return looks_.insert(looks_.end(), std::move(look));
}

void Watchdog::Unwatch(Ticket ticket) {
  const std::lock_guard lock(mutex_);
  looks_.erase(ticket);
}

void Watchdog::Run(const std::stop_token& stop) {
  std::unique_lock lock(mutex_);
  while (!stop.stop_requested()) {
    parked_ = looks_.empty();
    wake_.wait(lock, stop, [this] { return !parked_; });
    wake_.wait_for(lock, stop, std::chrono::milliseconds(50), [] { return false; });
    for (const auto& look : looks_) look();
  }
}

}  // namespace reprise

#include "server/session/watchdog.h"

#include <chrono>
#include <utility>

#include "server/base/wait.h"

namespace reprise {

Watchdog::~Watchdog() {
  const absl::MutexLock lock(mutex_);
  stopping_ = true;
  wake_.Signal();
}

Watchdog::Ticket Watchdog::Watch(std::function<void()> look) {
  const absl::MutexLock lock(mutex_);
  // A run of short replays wakes the thread once a tick, not once each.
  if (std::exchange(parked_, false)) wake_.Signal();
  return looks_.insert(looks_.begin(), std::move(look));
}

void Watchdog::Unwatch(Ticket ticket) {
  const absl::MutexLock lock(mutex_);
  while (looking_ == &*ticket) looked_.Wait(&mutex_);
  looks_.erase(ticket);
}

void Watchdog::Run() {
  const absl::MutexLock lock(mutex_);
  while (!stopping_) {
    parked_ = looks_.empty();
    while (parked_ && !stopping_) wake_.Wait(&mutex_);
    const auto tick = std::chrono::steady_clock::now() + std::chrono::milliseconds(50);
    while (!stopping_ && WaitUntil(wake_, mutex_, tick)) continue;
    // A look may wait for the device, and other replays must start and end meanwhile.
    for (const auto& look : looks_) {
      looking_ = &look;
      WithoutLock(mutex_, look);
      looking_ = nullptr;
      looked_.SignalAll();
    }
  }
}

}  // namespace reprise

#include "tests/sim/stream.h"

#include <chrono>
#include <utility>

#include "server/base/wait.h"
#include "tests/sim/memory.h"

namespace reprise::sim {
namespace {

constexpr std::chrono::milliseconds kDelay(2);

}  // namespace

Stream::~Stream() {
  {
    const absl::MutexLock lock(mutex_);
    wanted_ = enqueued_;
    closing_ = true;
  }
  work_wanted_.Signal();
  if (thread_.joinable()) thread_.join();
}

Stream::Ticket Stream::Enqueue(std::function<void()> work) {
  const absl::MutexLock lock(mutex_);
  if (!thread_.joinable()) thread_ = std::thread(&Stream::Serve, this);
  queue_.push_back(std::move(work));
  if (asleep_) work_wanted_.Signal();
  return ++enqueued_;
}

Stream::Ticket Stream::last() const {
  const absl::MutexLock lock(mutex_);
  return enqueued_;
}

bool Stream::Poll(Ticket ticket) {
  const absl::MutexLock lock(mutex_);
  if (ticket > wanted_) {
    wanted_ = ticket;
    work_wanted_.Signal();
  }
  return done_ >= ticket;
}

void Stream::Wait(Ticket ticket) {
  Poll(ticket);
  const absl::MutexLock lock(mutex_);
  while (done_ < ticket) work_done_.Wait(&mutex_);
}

void Stream::Serve() {
  Memory::ActAsDevice();
  const absl::MutexLock lock(mutex_);
  while (true) {
    const auto due = std::chrono::steady_clock::now() + kDelay;
    while (wanted_ <= done_ && !closing_) {
      if (WaitUntil(work_wanted_, mutex_, due)) continue;
      wanted_ = enqueued_;
      break;
    }
    if (queue_.empty()) {
      if (closing_) return;
      asleep_ = true;
      while (queue_.empty() && !closing_) work_wanted_.Wait(&mutex_);
      asleep_ = false;
      continue;
    }
    std::function<void()> work = std::move(queue_.front());
    queue_.pop_front();
    WithoutLock(mutex_, [&] { std::exchange(work, nullptr)(); });
    ++done_;
    work_done_.SignalAll();
  }
}

}  // namespace reprise::sim

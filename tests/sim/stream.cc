#include "tests/sim/stream.h"

#include <chrono>
#include <utility>

#include "tests/sim/memory.h"

namespace reprise::sim {
namespace {

constexpr std::chrono::milliseconds kDelay(2);

}  // namespace

Stream::~Stream() {
  {
    const std::lock_guard lock(mutex_);
    wanted_ = enqueued_;
    closing_ = true;
  }
  work_wanted_.notify_one();
  if (thread_.joinable()) thread_.join();
}

Stream::Ticket Stream::Enqueue(std::function<void()> work) {
  const std::lock_guard lock(mutex_);
  if (!thread_.joinable()) thread_ = std::thread(&Stream::Serve, this);
  queue_.push_back(std::move(work));
  if (asleep_) work_wanted_.notify_one();
  return ++enqueued_;
}

Stream::Ticket Stream::last() const {
  const std::lock_guard lock(mutex_);
  return enqueued_;
}

bool Stream::Poll(Ticket ticket) {
  const std::lock_guard lock(mutex_);
  if (ticket > wanted_) {
    wanted_ = ticket;
    work_wanted_.notify_one();
  }
  return done_ >= ticket;
}

void Stream::Wait(Ticket ticket) {
  Poll(ticket);
  std::unique_lock lock(mutex_);
  work_done_.wait(lock, [&] { return done_ >= ticket; });
}

void Stream::Serve() {
  Memory::ActAsDevice();
  std::unique_lock lock(mutex_);
  while (true) {
    if (!work_wanted_.wait_for(lock, kDelay, [&] { return wanted_ > done_ || closing_; })) {
      wanted_ = enqueued_;
    }
    if (queue_.empty()) {
      if (closing_) return;
      asleep_ = true;
      work_wanted_.wait(lock, [&] { return !queue_.empty() || closing_; });
      asleep_ = false;
      continue;
    }
    std::function<void()> work = std::move(queue_.front());
    queue_.pop_front();
    lock.unlock();
    work();
    work = nullptr;
    lock.lock();
    ++done_;
    work_done_.notify_all();
  }
}

}  // namespace reprise::sim

#include "server/backend/cuda/time_slice_gate.h"

#include <algorithm>
#include <utility>

namespace reprise::cuda {
namespace {

// A time slice that has run this long is not about to end.
constexpr std::chrono::milliseconds kLong(25);
// How long calls that nobody waits for collect.
constexpr std::chrono::milliseconds kCollect(100);
// After this long, a batch leaves its other calls to the next.
constexpr std::chrono::milliseconds kBatch(5);
constexpr size_t kBacklog = 256;

}  // namespace

TimeSliceGate::~TimeSliceGate() {
  {
    const std::lock_guard lock(mutex_);
    stopping_ = true;
  }
  work_.notify_one();
  thread_.join();
}

bool TimeSliceGate::Urgent() const {
  return !now_.empty() || later_.size() >= kBacklog || stopping_;
}

// A queue that has had a long time slice in this round gets no other, or two such queues could keep
// the device busy for ever.
bool TimeSliceGate::Admits(const Lane& lane) const {
  if (calling_) return false;
  if (!draining_) return true;
  return !running_.empty() && Clock::now() - running_.front() >= kLong &&
         !(Urgent() && lane.held_in_round == round_);
}

void TimeSliceGate::Run(Lane& lane, absl::FunctionRef<void()> slice) {
  Lock lock(mutex_);
  if (!Admits(lane)) {
    ++held_;
    lane.held = true;
    opened_.wait(lock, [&] { return Admits(lane); });
    lane.held = false;
    if (--held_ == 0) work_.notify_one();
  }
  const auto began = running_.insert(running_.end(), Clock::now());
  lock.unlock();
  slice();
  lock.lock();
  if (draining_) {
    if (Clock::now() - *began >= kLong) lane.held_in_round = round_;
    if (began == running_.begin()) work_.notify_one();
  }
  running_.erase(began);
}

bool TimeSliceGate::CallIfIdle(Lock& lock, absl::FunctionRef<void()> call) {
  if (!running_.empty() || held_ > 0 || draining_ || calling_) return false;
  calling_ = true;
  lock.unlock();
  call();
  lock.lock();
  calling_ = false;
  opened_.notify_all();
  if (!now_.empty() || !later_.empty()) work_.notify_one();
  return true;
}

void TimeSliceGate::Now(absl::FunctionRef<void()> call) {
  Lock lock(mutex_);
  if (CallIfIdle(lock, call)) return;
  now_.emplace_back(call);
  const int64_t ticket = ++now_given_;
  work_.notify_one();
  opened_.wait(lock, [&] { return now_done_ >= ticket; });
}

void TimeSliceGate::Later(std::function<void()> call) {
  Lock lock(mutex_);
  if (later_.empty() && CallIfIdle(lock, call)) return;
  later_.push_back(std::move(call));
  if (later_.size() == 1 || later_.size() == kBacklog) work_.notify_one();
}

void TimeSliceGate::AwaitRoom() {
  Lock lock(mutex_);
  ++awaiting_room_;
  opened_.wait(lock, [this] { return later_.size() < kBacklog; });
  --awaiting_room_;
}

bool TimeSliceGate::contended() {
  const std::lock_guard lock(mutex_);
  return !now_.empty() || held_ > 0 || awaiting_room_ > 0;
}

void TimeSliceGate::CallBatch(Lock& lock) {
  const Clock::time_point end = Clock::now() + kBatch;
  const auto call_first = [&](std::deque<std::function<void()>>& calls) {
    const std::function<void()> call = std::move(calls.front());
    calls.pop_front();
    lock.unlock();
    call();
    lock.lock();
  };
  for (size_t left = now_.size(); left > 0; --left, ++now_done_) call_first(now_);
  while (!later_.empty()) {
    call_first(later_);
    if (Clock::now() >= end) break;
  }
}

void TimeSliceGate::Serve() {
  Lock lock(mutex_);
  bool unfinished = false;
  while (true) {
    work_.wait(lock, [this] { return Urgent() || !later_.empty(); });
    if (now_.empty() && later_.empty()) return;
    if (!unfinished) work_.wait_for(lock, kCollect, [this] { return Urgent(); });
    // Whoever the last batch held back goes first.
    work_.wait(lock, [this] { return held_ == 0 && !calling_; });
    draining_ = true;
    const Clock::time_point start = Clock::now();
    while (!running_.empty()) {
      if (const Clock::time_point turns_long = running_.front() + kLong;
          Clock::now() < turns_long) {
        work_.wait_until(lock, turns_long);
      } else {
        opened_.notify_all();
        work_.wait(lock);
      }
    }
    draining_ = false;
    calling_ = true;
    CallBatch(lock);
    calling_ = false;
    unfinished = !later_.empty();
    ++round_;
    opened_.notify_all();
    // Replays get at least as much time as they have just lost.
    const auto lost = std::min<Clock::duration>(Clock::now() - start, kLong);
    work_.wait_for(lock, lost, [this] { return stopping_; });
  }
}

}  // namespace reprise::cuda

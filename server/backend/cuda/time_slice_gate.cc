#include "server/backend/cuda/time_slice_gate.h"

#include <algorithm>
#include <utility>

#include "server/base/wait.h"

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
    const absl::MutexLock lock(mutex_);
    stopping_ = true;
  }
  work_.Signal();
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
  const absl::MutexLock lock(mutex_);
  if (!Admits(lane)) {
    ++held_;
    lane.held = true;
    while (!Admits(lane)) opened_.Wait(&mutex_);
    lane.held = false;
    if (--held_ == 0) work_.Signal();
  }
  const auto began = running_.insert(running_.end(), Clock::now());
  WithoutLock(mutex_, slice);
  if (draining_) {
    if (Clock::now() - *began >= kLong) lane.held_in_round = round_;
    if (began == running_.begin()) work_.Signal();
  }
  running_.erase(began);
}

bool TimeSliceGate::CallIfIdle(absl::FunctionRef<void()> call) {
  if (!running_.empty() || held_ > 0 || draining_ || calling_) return false;
  calling_ = true;
  WithoutLock(mutex_, call);
  calling_ = false;
  opened_.SignalAll();
  if (!now_.empty() || !later_.empty()) work_.Signal();
  return true;
}

void TimeSliceGate::Now(absl::FunctionRef<void()> call) {
  const absl::MutexLock lock(mutex_);
  if (CallIfIdle(call)) return;
  now_.emplace_back(call);
  const int64_t ticket = ++now_given_;
  work_.Signal();
  while (now_done_ < ticket) opened_.Wait(&mutex_);
}

void TimeSliceGate::Later(std::function<void()> call) {
  const absl::MutexLock lock(mutex_);
  if (later_.empty() && CallIfIdle(call)) return;
  later_.push_back(std::move(call));
  if (later_.size() == 1 || later_.size() == kBacklog) work_.Signal();
}

void TimeSliceGate::AwaitRoom() {
  const absl::MutexLock lock(mutex_);
  ++awaiting_room_;
  while (later_.size() >= kBacklog) opened_.Wait(&mutex_);
  --awaiting_room_;
}

bool TimeSliceGate::contended() {
  const absl::MutexLock lock(mutex_);
  return !now_.empty() || held_ > 0 || awaiting_room_ > 0;
}

void TimeSliceGate::CallFirst(std::deque<std::function<void()>>& calls) {
  const std::function<void()> call = std::move(calls.front());
  calls.pop_front();
  WithoutLock(mutex_, call);
}

void TimeSliceGate::CallBatch() {
  const Clock::time_point end = Clock::now() + kBatch;
  for (size_t left = now_.size(); left > 0; --left, ++now_done_) CallFirst(now_);
  while (!later_.empty()) {
    CallFirst(later_);
    if (Clock::now() >= end) break;
  }
}

void TimeSliceGate::Serve() {
  const absl::MutexLock lock(mutex_);
  bool unfinished = false;
  while (true) {
    while (!Urgent() && later_.empty()) work_.Wait(&mutex_);
    if (now_.empty() && later_.empty()) return;
    const Clock::time_point collected = Clock::now() + kCollect;
    while (!unfinished && !Urgent() && WaitUntil(work_, mutex_, collected)) continue;
    // Whoever the last batch held back goes first.
    while (held_ != 0 || calling_) work_.Wait(&mutex_);
    draining_ = true;
    const Clock::time_point start = Clock::now();
    while (!running_.empty()) {
      if (WaitUntil(work_, mutex_, running_.front() + kLong)) continue;
      opened_.SignalAll();
      work_.Wait(&mutex_);
    }
    draining_ = false;
    calling_ = true;
    CallBatch();
    calling_ = false;
    unfinished = !later_.empty();
    ++round_;
    opened_.SignalAll();
    // Replays get at least as much time as they have just lost.
    const auto lost = std::min<Clock::duration>(Clock::now() - start, kLong);
    const Clock::time_point repaid = Clock::now() + lost;
    while (!stopping_ && WaitUntil(work_, mutex_, repaid)) continue;
  }
}

}  // namespace reprise::cuda

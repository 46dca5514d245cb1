#include "server/session/outbox.h"

#include "proto/protocol.h"
#include "proto/window.h"
#include "server/base/wait.h"
#include "server/session/errors.h"

namespace reprise {
namespace {

constexpr size_t kShortQueueBytes = 2 * kChunkBytes;
constexpr size_t kLongQueueBytes = size_t{64} << 20;
constexpr std::chrono::seconds kStall(2);

}  // namespace

bool Outbox::SendSoon(const v1::Event& event) {
  const size_t weight = event.ByteSizeLong() + BatchWeight(event.data().shared().size());
  if (!batches_ || held_bytes_ + weight > kBatchBytes) return Send(event);
  *held_.Add() = event;
  held_bytes_ += weight;
  return true;
}

bool Outbox::Send(const v1::Event& event) {
  if (held_.empty()) return Dispatch(event);
  v1::Event batch = event;
  batch.mutable_earlier()->Swap(&held_);
  held_bytes_ = 0;
  return Dispatch(batch);
}

bool Outbox::Dispatch(const v1::Event& event) {
  if (!in_the_way_) return client_.Send(event);
  const absl::MutexLock lock(mutex_);
  if (!writer_.joinable()) {
    last_written_ = Clock::now();
    writer_ = std::thread([this] { Write(); });
  }
  while (!broken_ && !overflowed_ && queued_bytes_ >= kShortQueueBytes) {
    if (in_the_way_()) {
      if (queued_bytes_ < kLongQueueBytes) break;
      overflowed_ = Clock::now() - last_written_ > kStall;
    }
    changed_.WaitWithTimeout(&mutex_, absl::Milliseconds(20));
  }
  if (broken_ || overflowed_) return false;
  queued_bytes_ += queue_.emplace_back(event).ByteSizeLong();
  changed_.SignalAll();
  return true;
}

void Outbox::Write() {
  const absl::MutexLock lock(mutex_);
  while (true) {
    while (!finishing_ && queue_.empty()) changed_.Wait(&mutex_);
    if (queue_.empty()) return;
    const v1::Event event = std::move(queue_.front());
    queue_.pop_front();
    const bool sent = WithoutLock(mutex_, [&] { return client_.Send(event); });
    broken_ |= !sent;
    queued_bytes_ -= event.ByteSizeLong();
    last_written_ = Clock::now();
    changed_.SignalAll();
  }
}

absl::Status Outbox::TakeOverflow() {
  const absl::MutexLock lock(mutex_);
  if (!std::exchange(overflowed_, false)) return absl::OkStatus();
  return Because("SLOW_READER",
                 absl::ResourceExhaustedError("the answer was cut short: this client stopped "
                                              "reading while another waited for the session"));
}

void Outbox::Finish(v1::Event& reply) {
  if (writer_.joinable()) {
    const absl::MutexLock lock(mutex_);
    finishing_ = true;
    changed_.SignalAll();
    WithoutLock(mutex_, [this] { writer_.join(); });
    finishing_ = false;
  }
  reply.mutable_earlier()->Swap(&held_);
  held_bytes_ = 0;
  client_.Send(reply);
}

}  // namespace reprise

#include "client/connection/command_queue.h"

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <utility>
#include <vector>

#include "absl/base/thread_annotations.h"
#include "absl/synchronization/mutex.h"
#include "absl/time/time.h"
#include "client/connection/local_stream.h"
#include "client/failure.h"
#include "proto/protocol.h"

namespace reprise::client {
namespace {

using Clock = std::chrono::steady_clock;

// Commands are tiny, so flow control alone would let a caller get very far ahead of the daemon.
constexpr size_t kMaxAbandoned = 1024;
// The most that a command grows by when it is numbered.
constexpr size_t kSequenceBytes = 11;
// How long a Destroy waits for the write before it. After that it goes out with a later call.
constexpr std::chrono::milliseconds kDestroyTimeout(100);

}  // namespace

CommandQueue::CommandQueue(std::unique_ptr<Stream> stream) : stream_(std::move(stream)) {
  stream_->StartRead(&incoming_);
}

CommandQueue::~CommandQueue() {
  const absl::MutexLock lock(mutex_);
  closing_ = true;
  if (!ending_) stream_->Abort();
  Drive([&]() ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_) { return ending_ && !writing_; });
}

void CommandQueue::UseBatches() {
  const absl::MutexLock lock(mutex_);
  batches_ = true;
}

void CommandQueue::UseMailbox(Mailbox::Mapping mailbox) {
  const absl::MutexLock lock(mutex_);
  Drive([&]() ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_) { return !writing_; });
  stream_ = WithMailbox(std::move(stream_), std::move(mailbox));
}

void CommandQueue::UseRing(Ring& ring) {
  const absl::MutexLock lock(mutex_);
  ring_ = &ring;
}

void CommandQueue::Post(v1::Command& command) {
  const absl::MutexLock lock(mutex_);
  const size_t weight = command.ByteSizeLong() + BatchWeight(command.write().shared().size());
  if (!batches_ || closing_ || !to_destroy_.empty() || held_bytes_ + weight > kBatchBytes) {
    Send(command);
    return;
  }
  command.set_sequence(++sequence_);
  *held_.Add() = std::move(command);
  held_bytes_ += weight;
}

void CommandQueue::PostDestroy(uint64_t handle) {
  const absl::MutexLock lock(mutex_);
  if (closing_) return;
  const bool stalled = !to_destroy_.empty();
  to_destroy_.push_back(handle);
  WriteNextDestroy();
  const Deadline deadline = stalled ? Clock::now() : Clock::now() + kDestroyTimeout;
  Drive([&]() ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_) { return closing_ || to_destroy_.empty(); },
        deadline);
}

std::shared_ptr<Answer> CommandQueue::Start(v1::Command& command, Targets targets,
                                            std::unique_ptr<CheckpointSink> checkpoints) {
  const absl::MutexLock lock(mutex_);
  Drive([&]() ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_) { return abandoned_ < kMaxAbandoned; });
  command.set_wait(true);
  Send(command);
  auto answer =
      std::make_shared<Answer>(command.sequence(), std::move(targets), std::move(checkpoints));
  unanswered_.emplace(command.sequence(), answer);
  return answer;
}

std::optional<CommandQueue::Delivery> CommandQueue::NextDelivery(Answer& answer,
                                                                 Deadline deadline) {
  const absl::MutexLock lock(mutex_);
  Drive([&] { return answer.has_samples() || answer.has_snapshots() || answer.complete(); },
        deadline);
  if (answer.has_samples()) return answer.TakeSample();
  if (answer.has_snapshots()) return answer.TakeSnapshot();
  return std::nullopt;
}

bool CommandQueue::Drained(const Answer& answer) {
  const absl::MutexLock lock(mutex_);
  return answer.complete() && !answer.has_samples() && !answer.has_snapshots();
}

const v1::Reply& CommandQueue::Await(Answer& answer) {
  const absl::MutexLock lock(mutex_);
  Drive([&] { return answer.complete(); });
  if (!answer.collected()) ThrowUnseenFailure();
  return answer.Collect();
}

void CommandQueue::Abandon(Answer& answer) {
  const absl::MutexLock lock(mutex_);
  answer.Abandon();
  if (!answer.complete()) {
    ++abandoned_;
  } else if (!answer.collected() && !unseen_failure_) {
    unseen_failure_ = answer.failure();
  }
}

void CommandQueue::Settle() {
  const absl::MutexLock lock(mutex_);
  Drive([&]() ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_) { return abandoned_ == 0; });
  ThrowUnseenFailure();
}

std::vector<uint64_t> CommandQueue::Unanswered() {
  const absl::MutexLock lock(mutex_);
  std::vector<uint64_t> sequences;
  sequences.reserve(unanswered_.size());
  for (const auto& [sequence, answer] : unanswered_) sequences.push_back(sequence);
  return sequences;
}

void CommandQueue::Close(Deadline deadline) {
  const absl::MutexLock lock(mutex_);
  while (true) {
    Drive([&]() ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_) { return closing_ || !writing_; }, deadline);
    if (!CanWrite()) return;
    if (held_.empty()) break;
    WriteHeld();
  }
  closing_ = writing_ = true;
  stream_->StartClose();
  Drive([&]() ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_) { return ending_.has_value(); }, deadline);
}

bool CommandQueue::Drive(absl::FunctionRef<bool()> done, Deadline deadline) {
  while (!done()) {
    if (!driving_) {
      driving_ = true;
      mutex_.unlock();
      const std::optional<Stream::Completion> completion = stream_->Next(deadline);
      mutex_.lock();
      driving_ = false;
      changed_.SignalAll();
      if (!completion) break;
      Handle(*completion);
    } else if (deadline == kNever) {
      changed_.Wait(&mutex_);
    } else {
      const Deadline now = Clock::now();
      if (now >= deadline) break;
      changed_.WaitWithTimeout(&mutex_, absl::FromChrono(deadline - now));
    }
    if (deadline != kNever && Clock::now() - kOvertime > deadline) break;
  }
  return done();
}

void CommandQueue::Handle(Stream::Completion completion) {
  closing_ |= !completion.ok;
  switch (completion.operation) {
    case Stream::Operation::kWrite:
      writing_ = false;
      WriteNextDestroy();
      break;
    case Stream::Operation::kRead:
      if (completion.ok) {
        for (v1::Event& earlier : *incoming_.mutable_earlier()) Route(earlier);
        Route(incoming_);
        stream_->StartRead(&incoming_);
      } else {
        stream_->StartFinish();
      }
      break;
    case Stream::Operation::kFinish:
      ending_ = stream_->Ending();
      for (const auto& [sequence, answer] : unanswered_) answer->Fail(*ending_);
      unanswered_.clear();
      abandoned_ = 0;
      break;
  }
}

void CommandQueue::Route(v1::Event& event) {
  const auto found = unanswered_.find(event.sequence());
  if (event.data().has_shared() && ring_ != nullptr) {
    const v1::SharedRange& range = event.data().shared();
    const auto bytes = ring_->At(range.position(), range.size());
    if (bytes && found != unanswered_.end()) {
      found->second->Store(event.data(),
                           {reinterpret_cast<const char*>(bytes->data()), bytes->size()});
    }
    ring_->Release(range.position(), range.size());
    return;
  }
  if (found == unanswered_.end()) return;
  Answer& answer = *found->second;
  answer.Accept(event);
  if (!answer.complete()) return;
  if (answer.abandoned()) {
    --abandoned_;
    if (!unseen_failure_) unseen_failure_ = answer.failure();
  }
  unanswered_.erase(found);
}

void CommandQueue::Send(v1::Command& command) {
  const size_t size = command.ByteSizeLong() + kSequenceBytes;
  // The daemon would answer this by ending the session.
  if (size > kMaxMessageBytes) {
    Fail(Code::kResourceExhausted, "a command of ", size, " bytes is over the limit of ",
         kMaxMessageBytes);
  }
  while (true) {
    Drive([&]() ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_) { return ending_ || CanWrite(); });
    if (ending_) throw Error(*ending_);
    if (held_.empty() || size < kMaxMessageBytes / 2) break;
    WriteHeld();
  }
  Write(command);
}

void CommandQueue::Write(v1::Command& command) {
  command.set_sequence(++sequence_);
  StartWrite(command);
}

void CommandQueue::WriteHeld() {
  const std::unique_ptr<v1::Command> last(held_.ReleaseLast());
  StartWrite(*last);
}

void CommandQueue::StartWrite(v1::Command& command) {
  command.mutable_earlier()->Swap(&held_);
  writing_ = !stream_->StartWrite(command);
  command.mutable_earlier()->Swap(&held_);
  held_.Clear();
  held_bytes_ = 0;
}

void CommandQueue::WriteNextDestroy() {
  while (CanWrite() && !to_destroy_.empty()) {
    v1::Command command;
    command.mutable_destroy()->set_handle(to_destroy_.front());
    to_destroy_.pop_front();
    Write(command);  // At once, since other sessions may be in need of the memory.
  }
}

void CommandQueue::ThrowUnseenFailure() {
  if (unseen_failure_) throw Error(*std::exchange(unseen_failure_, std::nullopt));
}

}  // namespace reprise::client

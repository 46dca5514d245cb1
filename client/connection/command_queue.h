// The client's end of a session's stream: commands out in order, events back to who asked.
#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <map>
#include <memory>
#include <optional>
#include <reprise/error.hpp>
#include <variant>
#include <vector>

#include "absl/base/thread_annotations.h"
#include "absl/functional/function_ref.h"
#include "absl/synchronization/mutex.h"
#include "client/connection/answer.h"
#include "client/connection/transport.h"
#include "proto/mailbox.h"
#include "proto/session.pb.h"
#include "proto/window.h"

namespace reprise::client {

// How long past a deadline events that have already arrived are still taken in.
inline constexpr std::chrono::milliseconds kOvertime(10);

// It has no thread. Whichever caller has to wait, to send or for an answer, drives the stream for
// all. So a reply wakes its caller directly, and a sender that flow control holds up keeps taking
// in the events of earlier commands, which is what lets the daemon go on.
//
// Thread-safe. Once the stream has ended, whatever would use it throws the reason as an Error.
class CommandQueue {
 public:
  explicit CommandQueue(std::unique_ptr<Stream> stream);
  // Breaks the stream off, unless it has ended.
  ~CommandQueue();

  // From now on small commands that have no answer travel inside the next message.
  void UseBatches();
  // From now on messages may take it. Only between Opened and the next command.
  void UseMailbox(Mailbox::Mapping mailbox);
  // From now on Data may lie in this ring, which outlives the queue.
  void UseRing(Ring& ring);

  // Sends a command that has no answer, leaving it unspecified. It may be held back to travel with
  // the next one. Blocks while the daemon's queue is full.
  void Post(v1::Command& command);

  // Sends a Destroy without blocking for long, even if the daemon's queue is full. Never throws
  // for a stream that has ended.
  void PostDestroy(uint64_t handle);

  // Sends a command that waits. `targets` must stay valid until the answer is complete or
  // abandoned.
  std::shared_ptr<Answer> Start(v1::Command& command, Targets targets,
                                std::unique_ptr<CheckpointSink> checkpoints = nullptr);

  // Waits for the next sample or snapshot. Returns nothing if the answer is complete and all are
  // taken, or if the deadline passes.
  using Delivery = std::variant<v1::Sample, ReceivedSnapshot>;
  std::optional<Delivery> NextDelivery(Answer& answer, Deadline deadline);

  // Is it complete, with all those taken?
  bool Drained(const Answer& answer);

  // Waits for the reply, which lives as long as the answer. Throws its failure, or first that of an
  // abandoned command.
  const v1::Reply& Await(Answer& answer);

  // Nobody will wait for this answer any more. A failure that the caller has not seen is kept for
  // Await or Settle to throw.
  void Abandon(Answer& answer);

  // Waits for the abandoned commands, and throws their first failure. One of them may have taken
  // the failure of an update with it, so this comes before every synchronous command.
  void Settle();

  // The sequence numbers of the commands that have no reply yet, rising.
  std::vector<uint64_t> Unanswered();

  // Ends the stream in good order: the daemon runs what it was sent, and then lets go.
  void Close(Deadline deadline);

 private:
  // Drives the stream until `done` or the deadline, and returns done(). It lets go of the mutex
  // while it waits, and holds it whenever it calls `done`.
  bool Drive(absl::FunctionRef<bool()> done, Deadline deadline = kNever)
      ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  void Handle(Stream::Completion completion) ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  void Route(v1::Event& event) ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  void Send(v1::Command& command) ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  // Numbers the command, and writes it behind those that are held.
  void Write(v1::Command& command) ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  void WriteHeld() ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  void StartWrite(v1::Command& command) ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  void WriteNextDestroy() ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  void ThrowUnseenFailure() ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  bool CanWrite() const ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_) { return !writing_ && !closing_; }

  std::unique_ptr<Stream> stream_;

  absl::Mutex mutex_;  // Also guards every Answer.
  absl::CondVar changed_;
  bool driving_ ABSL_GUARDED_BY(mutex_) = false;  // Some thread is in Stream::Next.
  bool writing_ ABSL_GUARDED_BY(mutex_) = true;   // A write is under way.
  bool closing_ ABSL_GUARDED_BY(mutex_) = false;  // No write may start.
  std::optional<Error> ending_ ABSL_GUARDED_BY(mutex_);
  v1::Event incoming_ ABSL_GUARDED_BY(mutex_);
  uint64_t sequence_ ABSL_GUARDED_BY(mutex_) = 0;
  bool batches_ ABSL_GUARDED_BY(mutex_) = false;
  // They have their numbers.
  google::protobuf::RepeatedPtrField<v1::Command> held_ ABSL_GUARDED_BY(mutex_);
  size_t held_bytes_ ABSL_GUARDED_BY(mutex_) = 0;
  Ring* ring_ ABSL_GUARDED_BY(mutex_) = nullptr;
  // Empty unless a write is under way or none may start.
  std::deque<uint64_t> to_destroy_ ABSL_GUARDED_BY(mutex_);
  std::map<uint64_t, std::shared_ptr<Answer>> unanswered_ ABSL_GUARDED_BY(mutex_);
  size_t abandoned_ ABSL_GUARDED_BY(mutex_) = 0;  // Among the unanswered.
  std::optional<Error> unseen_failure_ ABSL_GUARDED_BY(mutex_);
};

}  // namespace reprise::client

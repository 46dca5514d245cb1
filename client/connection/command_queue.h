// The client's end of a session's stream: commands out in order, events back to who asked.
#pragma once

#include <chrono>
#include <condition_variable>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <reprise/error.hpp>
#include <vector>

#include "absl/functional/function_ref.h"
#include "client/connection/answer.h"
#include "client/connection/transport.h"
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
  std::shared_ptr<Answer> Start(v1::Command& command, Targets targets);

  // Waits for the next sample. Returns nothing if the answer is complete and all its samples are
  // taken, or if the deadline passes.
  std::optional<v1::Sample> NextSample(Answer& answer, Deadline deadline);

  // Is it complete, with all its samples taken?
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
  using Lock = std::unique_lock<std::mutex>;

  // Drives the stream until `done` or the deadline, and returns done().
  bool Drive(Lock& lock, absl::FunctionRef<bool()> done, Deadline deadline = kNever);
  void Handle(Stream::Completion completion);
  void Route(v1::Event& event);
  void Send(Lock& lock, v1::Command& command);
  // Numbers the command, and writes it behind those that are held.
  void Write(v1::Command& command);
  void WriteHeld();
  void StartWrite(v1::Command& command);
  void WriteNextDestroy();
  void ThrowUnseenFailure();
  bool CanWrite() const { return !writing_ && !closing_; }

  const std::unique_ptr<Stream> stream_;

  std::mutex mutex_;  // Guards all below, and every Answer.
  std::condition_variable changed_;
  bool driving_ = false;  // Some thread is in Stream::Next.
  bool writing_ = true;   // A write is under way.
  bool closing_ = false;  // No write may start.
  std::optional<Error> ending_;
  v1::Event incoming_;
  uint64_t sequence_ = 0;
  bool batches_ = false;
  google::protobuf::RepeatedPtrField<v1::Command> held_;  // They have their numbers.
  size_t held_bytes_ = 0;
  Ring* ring_ = nullptr;
  std::deque<uint64_t> to_destroy_;  // Empty unless a write is under way or none may start.
  std::map<uint64_t, std::shared_ptr<Answer>> unanswered_;
  size_t abandoned_ = 0;  // Among the unanswered.
  std::optional<Error> unseen_failure_;
};

}  // namespace reprise::client

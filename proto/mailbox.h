// A short cut for a local stream's messages: shared memory with room for one in each direction.
//
// A client asks for it as for a window (see window.h), with kMailboxSuffix after the session's id,
// before its second command. From then on both ends number their messages, and announce each in the
// mailbox. A message goes there if it fits and the receiver has opened the box for that number, and
// else on the stream. A receiver that hears nothing for kLongestListen closes the box, and waits on
// the stream, where it also learns that the other end has gone.
#pragma once

#include <atomic>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

#include "google/protobuf/message_lite.h"

namespace reprise {

inline constexpr std::string_view kMailboxSuffix = " mailbox";
inline constexpr std::chrono::milliseconds kLongestListen(20);

struct Box {
  static constexpr size_t kBytes = size_t{256} << 10;

  // The number of the sender's last message.
  alignas(64) std::atomic<uint32_t> announced;
  std::atomic<uint32_t> asleep;  // a futex: 1 while the receiver sleeps
  // A message's number, then kOpen or kFull in the low two bits. 0 while it is closed.
  std::atomic<uint32_t> state;
  std::atomic<uint32_t> size;
  std::byte bytes[kBytes];
};

// Each of the two ends is for one thread at a time. Whatever the other end writes, no call leaves
// the box or waits for longer than it is told.
class BoxSender {
 public:
  explicit BoxSender(Box& box) : box_(box) {}
  // Announces the next message. False if it must go on the stream, as a null one does.
  bool Send(const google::protobuf::MessageLite* message);

 private:
  Box& box_;
  uint32_t sent_ = 0;
};

class BoxReceiver {
 public:
  explicit BoxReceiver(Box& box) : box_(box) {}

  // Spins briefly, and then sleeps, until the next message is announced or `leave` is set. False at
  // the deadline.
  bool Listen(std::chrono::steady_clock::time_point deadline, const std::atomic<bool>& leave);
  // From any thread, after setting `leave`.
  void Wake();
  // Closes the box. Null if the next message is to come on the stream, and else a copy of it.
  const std::string* Take();
  // After each message, whichever way it came.
  void OpenForNext();

 private:
  Box& box_;
  uint32_t received_ = 0;
  std::string copy_;
};

struct Mailbox {
  struct Unmap {
    void operator()(Mailbox* mailbox) const;
  };
  using Mapping = std::unique_ptr<Mailbox, Unmap>;
  // Null if MapSharedFile gives nothing.
  static Mapping Map(int file);

  Box to_daemon;
  Box to_client;
};

}  // namespace reprise

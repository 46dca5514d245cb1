// Shared memory between one stream's two ends: a ring to the daemon and a ring to the client.
//
// To get it, a client connects to the daemon's Unix socket once more, and in place of HTTP/2 sends
// WindowRequest(its session id). The daemon answers with one byte and a memory file that it has
// made and sealed, or hangs up. So neither end names a path, and both may be in different
// containers. Messages on the stream then say where in a ring an array's bytes lie.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "proto/protocol.h"

namespace reprise {

// Smaller arrays are quicker inside a message.
inline constexpr size_t kMinSharedBytes = size_t{64} << 10;
// Larger ones go in pieces of this size, so that both ends copy at once. Each costs a message.
inline constexpr size_t kPieceBytes = size_t{4} << 20;
inline constexpr size_t kRingBytes = 3 * kPieceBytes;
// A page of counters, the ring to the daemon, and the ring to the client.
inline constexpr size_t kWindowBytes = 4096 + 2 * kRingBytes;

// What bytes in a ring count for in a batch. A whole piece fills one, so the receiver starts on it
// at once, and a sender never waits for room that only its unsent messages could free.
inline size_t BatchWeight(uint64_t shared_bytes) {
  return shared_bytes / (kPieceBytes / kBatchBytes);
}

// With an empty id the answer is an empty file, which shows that files get through.
inline constexpr std::string_view kWindowGreeting = "reprise-window ";
inline std::string WindowRequest(std::string_view session_id) {
  return std::string(kWindowGreeting).append(session_id).append("\n");
}

// One direction. Each end may be used by one thread at a time. Whatever the other end writes, no
// call leaves the ring or waits for long.
class Ring {
 public:
  struct Counters {
    std::atomic<uint64_t> released;  // the position up to which the receiver is done
    std::atomic<uint32_t> waiting;   // a futex: 1 while the sender waits for room
  };

  Ring(Counters& counters, std::byte* bytes) : counters_(counters), bytes_(bytes) {}

  // For the sender: the position of room for up to kPieceBytes. Nothing if the receiver makes none
  // within 50 ms, and from then on at once, until it does. The bytes then go in a message.
  std::optional<uint64_t> Reserve(size_t size);

  // Nothing if no sender could have reserved the range. The other end can change the bytes.
  std::optional<std::span<std::byte>> At(uint64_t position, uint64_t size) const;

  // For the receiver: it is done with this range and all before it.
  void Release(uint64_t position, uint64_t size);

 private:
  Counters& counters_;
  std::byte* const bytes_;
  // The sender's.
  uint64_t head_ = 0;
  uint64_t floor_ = 0;  // all before it is free, whatever `released` says
  std::optional<uint64_t> stalled_at_;
};

class Window {
 public:
  // Null if MapSharedFile gives nothing.
  static std::unique_ptr<Window> Map(int file);
  Window(const Window&) = delete;
  Window& operator=(const Window&) = delete;
  ~Window();

  Ring& to_daemon() { return to_daemon_; }
  Ring& to_client() { return to_client_; }
  std::span<std::byte> bytes() const { return {start_, kWindowBytes}; }

 private:
  explicit Window(std::byte* start);

  std::byte* const start_;
  Ring to_daemon_;
  Ring to_client_;
};

// A memory file whose size nobody can change. -1 if there is none, with the cause in errno.
int MakeSharedFile(const char* name, size_t bytes);
// Null unless `file` has that many bytes, is sealed against shrinking, and can be mapped.
void* MapSharedFile(int file, size_t bytes);

// Passes a file over a Unix socket, with one byte. Sending never waits.
bool SendFile(int socket, int file);
// -1 if none came.
int ReceiveFile(int socket);

}  // namespace reprise

// All that joins a daemon to one worker: a socket pair, a shared page and the Ledger, none with a
// name.
//
// The daemon sends one v1::Command at a time, Open first. The worker answers each, whether or not
// it waits, with its v1::Events up to the Reply, and then a v1::ListResponse::NamedSession.
//
// An event of no kind lends the session to visitors, and its `sequence` is the Access. Their
// commands follow, in the same way, and then one of no kind.
#pragma once

#include <google/protobuf/message_lite.h>

#include <atomic>
#include <cstdint>
#include <memory>
#include <utility>
#include <vector>

#include "server/backend/ledger.h"
#include "server/base/file.h"
#include "server/session/visits.h"

namespace reprise {

// What must get through while the socket is full, and be readable while the worker is frozen.
struct Board {
  // Written by the daemon.
  std::atomic<uint64_t> last_handle;  // the worker's handles follow it
  std::atomic<int> account;           // its own in the Ledger
  std::atomic<bool> cancelled;        // the command under way
  std::atomic<Access> visitors;       // Visits::wanted
  // Written by the worker.
  std::atomic<uint64_t> pulse;   // rises many times a second, whatever its commands are doing
  std::atomic<int64_t> replays;  // that have ended, as of that pulse
  std::atomic<bool> overdue;     // Session::overdue, as of that pulse
  std::atomic<uint64_t> waits;   // Session::waits, likewise
  std::atomic<int64_t> compilations;
  std::atomic<double> compile_seconds;  // of all those
};

// One end. One thread at a time may send, and one receive; any may do the rest.
class Link {
 public:
  // What the worker needs for its end.
  struct Far {
    Descriptor board;
    Descriptor socket;
    int ledger;

    // Its descriptors 0 to 4. What kernels print goes to the daemon's standard error.
    std::vector<int> files() const {
      return {board.get(), STDERR_FILENO, STDERR_FILENO, socket.get(), ledger};
    }
  };

  static absl::StatusOr<std::pair<Link, Far>> Create(const Ledger& ledger);
  // The worker's end, in a process that was started with Far::files.
  static absl::StatusOr<Link> Inherit();
  // There, once.
  absl::StatusOr<std::shared_ptr<Ledger>> InheritLedger() const;

  // Both wait for the other end, and fail once it is gone.
  bool Send(const google::protobuf::MessageLite& message) const;
  bool Receive(google::protobuf::MessageLite& message) const;

  // The other end receives what was sent, and then fails.
  void EndSending() const;
  // Also fails the calls that wait at this end.
  void Break() const;

  Board& board() const { return *board_; }

 private:
  static absl::StatusOr<Link> Join(const Descriptor& board, Descriptor socket);

  Descriptor socket_;
  std::shared_ptr<Board> board_;
};

}  // namespace reprise

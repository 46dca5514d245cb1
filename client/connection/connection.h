// An open session, and the objects in it.
#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "absl/base/thread_annotations.h"
#include "absl/synchronization/mutex.h"
#include "client/connection/answer.h"
#include "client/connection/command_queue.h"
#include "client/connection/private_daemon.h"
#include "client/connection/transport.h"
#include "proto/session.pb.h"
#include "proto/window.h"

namespace reprise::client {

// Thread-safe. Failures are thrown as Error.
class Connection {
 public:
  // As in reprise_session_options.
  struct Options {
    std::string address;
    std::string backend;
    std::optional<int> device;
    v1::Open open;
    reprise_tls_options tls{};
  };

  explicit Connection(const Options& options);
  // Closes the session, and takes a private daemon down.
  ~Connection();

  const std::string& address() const { return channel_.address(); }
  const v1::Opened& opened() const { return opened_; }
  CommandQueue& queue() { return queue_; }

  // The session's shared memory, which the first call asks for. Null if the stream is used.
  Window* window();
  // Held from reserving room in the ring to the daemon until the Write is posted.
  absl::Mutex& upload_mutex() ABSL_LOCK_RETURNED(upload_mutex_) { return upload_mutex_; }

  // Sends a command that has no samples, and waits for its reply.
  v1::Reply Call(v1::Command& command, Targets targets = {});

  // Cancels the Replay command with this number, or with 0 the one that is running. Returns whether
  // it was running.
  bool Cancel(uint64_t sequence) const;

 private:
  const std::unique_ptr<PrivateDaemon> daemon_;  // Null if the daemon is shared.
  const Channel channel_;
  std::once_flag window_asked_;
  std::unique_ptr<Window> window_;
  absl::Mutex upload_mutex_;
  CommandQueue queue_;
  const bool named_;
  v1::Opened opened_;
};

// A buffer, graph or executable on the daemon. It keeps its session open, and destroys the object
// when it goes, unless released. Thread-safe.
class RemoteObject {
 public:
  RemoteObject(std::shared_ptr<Connection> connection, uint64_t handle)
      : connection_(std::move(connection)), handle_(handle) {}
  ~RemoteObject();

  const std::shared_ptr<Connection>& connection() const { return connection_; }
  uint64_t handle() const { return handle_; }

  // The handle, for a command of `user`. Two daemons may give out the same number, so an object of
  // another session is refused here, with an error that calls it `what`.
  uint64_t HandleIn(const Connection& user, std::string_view what) const;

  void Release() { owned_ = false; }
  void Destroy();

 private:
  const std::shared_ptr<Connection> connection_;
  const uint64_t handle_;
  std::atomic<bool> owned_ = true;
};

}  // namespace reprise::client

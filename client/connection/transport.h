// All of the library's use of gRPC, behind an interface that does not include it.
#pragma once

#include <chrono>
#include <memory>
#include <optional>
#include <reprise/error.hpp>
#include <string>

#include "client/connection/target.h"
#include "proto/service.pb.h"
#include "proto/session.pb.h"

namespace reprise::client {

using Deadline = std::chrono::steady_clock::time_point;
inline constexpr Deadline kNever = Deadline::max();

// A session's stream. Each Start function begins an operation, which Next later returns as
// complete. At most one operation of each kind may be under way, and none when the stream is
// destroyed. A new stream begins with a kWrite under way.
class Stream {
 public:
  enum class Operation { kWrite, kRead, kFinish };
  struct Completion {
    Operation operation;
    bool ok;
  };

  virtual ~Stream() = default;

  // The command is serialized before this returns. True if the write is complete already, and Next
  // will not return it.
  virtual bool StartWrite(const v1::Command& command) = 0;
  // A kWrite that says there are no more commands.
  virtual void StartClose() = 0;
  virtual void StartRead(v1::Event* event) = 0;
  // For when a read has failed.
  virtual void StartFinish() = 0;

  // Makes every operation, present and future, complete soon.
  virtual void Abort() = 0;

  // Nothing if the deadline passes first. One thread may be here while another starts operations.
  virtual std::optional<Completion> Next(Deadline deadline) = 0;

  // Why the stream ended, once kFinish is complete.
  virtual Error Ending() const = 0;
};

// A connection to one daemon. Thread-safe. The constructor and the RPCs throw Error, and the RPCs
// give up on a daemon that does not answer within `timeout`.
class Channel {
 public:
  explicit Channel(const Target& target, std::chrono::seconds timeout = std::chrono::seconds(60));
  ~Channel();

  const std::string& address() const { return address_; }

  std::unique_ptr<Stream> OpenStream() const;

  v1::CancelResponse Cancel(const v1::CancelRequest& request) const;
  v1::ListResponse List() const;
  v1::GetStatusResponse GetStatus() const;
  void DestroySession(const std::string& name) const;

 private:
  struct Stub;

  std::string address_;
  std::unique_ptr<Stub> stub_;
};

}  // namespace reprise::client

// What a session that lives in another process needs of it. server/worker provides the processes.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>

#include "proto/service.pb.h"
#include "server/base/status.h"
#include "server/session/event_sink.h"
#include "server/session/visits.h"

namespace reprise {

// How much the client still wants a command that is under way.
enum class Demand {
  kWanted,
  kHoldsUpCancel,  // a replay that is queued behind it was cancelled
  kUnwanted,       // it was cancelled, its client is gone, or its session was destroyed
};

// Holds one session's objects. Destroying it closes it.
class Worker {
 public:
  virtual ~Worker() = default;

  // Runs a command to its end, for one thread at a time. Its events go to `sink`, and the
  // worker waits while that does. `demand` is called from any thread. A replay's pauses serve
  // `visits`, whose commands come here too, on the same thread.
  //
  // ABORTED says why the worker is gone, and every later call gets the same status.
  virtual absl::Status Run(const v1::Command& command, const std::function<Demand()>& demand,
                           Visits& visits, EventSink& sink, v1::Reply& reply) = 0;

  // Any thread may call the rest. Close cancels the replay, and returns once the process is gone.
  virtual void Close() = 0;
  // While Run has a Replay: whether it has ended, so that only its answer is still to be sent.
  virtual bool ReplayHasEnded() const = 0;
  // `graph`, `replays` and `device_bytes`, as of the last command.
  virtual v1::ListResponse::NamedSession Summary() const = 0;
};

// Thread-safe. It outlives the workers that it starts.
class Workers {
 public:
  virtual ~Workers() = default;

  // Returns once the worker can take commands. RESOURCE_EXHAUSTED if there are too many.
  virtual absl::StatusOr<std::unique_ptr<Worker>> Start(EventSink& client) = 0;
  // Runs of a compiler in all workers, past ones too.
  virtual int64_t compilations() const = 0;
};

}  // namespace reprise

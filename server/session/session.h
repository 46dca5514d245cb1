// One client's state on the daemon.
#pragma once

#include <atomic>
#include <chrono>
#include <memory>
#include <string>
#include <utility>

#include "absl/base/thread_annotations.h"
#include "absl/synchronization/mutex.h"
#include "proto/service.pb.h"
#include "server/base/semaphore.h"
#include "server/session/environment.h"
#include "server/session/leftovers.h"
#include "server/session/objects.h"
#include "server/session/visits.h"

namespace reprise {

struct Session {
  // It has a queue or a worker.
  Session(Environment& environment, std::string owner, std::string name,
          std::unique_ptr<Queue> queue, std::unique_ptr<Worker> worker = nullptr,
          Quota::Lease quota_lease = {})
      : environment(environment),
        owner(std::move(owner)),
        name(std::move(name)),
        quota_lease(std::move(quota_lease)),
        worker(std::move(worker)),
        queue(std::move(queue)),
        limits(environment.options),
        objects(environment.last_handle) {}

  // Its graph, replays and device bytes. Any thread may ask, and none waits for the lock.
  v1::ListResponse::NamedSession Summary();
  // Brings that up to date.
  void NoteNewestGraph() ABSL_EXCLUSIVE_LOCKS_REQUIRED(lock);

  // Destroys its leftovers. If it is closed, it gives back all its memory and its place, without
  // waiting for the streams that still hold it. If the lock is not free, that is left to whoever
  // holds or awaits it, so this follows every Lock, even one that fails.
  void Tidy() ABSL_LOCKS_EXCLUDED(lock);

  // Held for the whole of a command. Only the streams that have joined this session wait for it.
  CancellableMutex lock;

  Environment& environment;
  const std::string owner;  // a Caller's identity
  const std::string name;   // empty if it ends with its stream
  Quota::Lease quota_lease ABSL_GUARDED_BY(lock);
  // If there is one, it has the session's queue and objects, and runs every command.
  const std::unique_ptr<Worker> worker;

  // Only the holder of the lock gives it work.
  const std::unique_ptr<Queue> queue;
  ObjectLimits limits;
  Objects objects ABSL_GUARDED_BY(lock);
  Leftovers leftovers;  // of a named session
  // A worker has its own kind.
  std::unique_ptr<Visits> visits = std::make_unique<Visits>();
  // While visitors are served: whose replay has paused, and where.
  const Instantiation* running = nullptr;
  const Pause* pause = nullptr;

  // A named session has been destroyed, but streams still hold it.
  std::atomic<bool> closed = false;
  std::atomic<int> streams = 0;
  // The replay under way is in a pass that has gone on for too long.
  std::atomic<bool> overdue = false;
  // Rises as it begins to wait for a reader and as it ends, so it is odd in between.
  std::atomic<uint64_t> waits = 0;

  // What List shows of a named session, so that it need not wait for the lock.
  std::atomic<int64_t> replays = 0;
  int64_t earlier_replays = 0;  // under other daemons
  std::atomic<std::chrono::steady_clock::time_point> last_used = std::chrono::steady_clock::now();
  absl::Mutex graph_mutex;
  std::string graph ABSL_GUARDED_BY(graph_mutex);
};

inline absl::Status ShuttingDown() {
  return Because("DRAINING", absl::UnavailableError("the daemon is shutting down"));
}

inline absl::Status NoSession(std::string_view name) {
  return Because("SESSION_NOT_FOUND",
                 absl::NotFoundError("there is no session named " + Quoted(name)));
}

}  // namespace reprise

// One client's state on the daemon.
#pragma once

#include <atomic>
#include <chrono>
#include <memory>
#include <mutex>
#include <string>
#include <utility>

#include "proto/service.pb.h"
#include "server/session/environment.h"
#include "server/session/objects.h"

namespace reprise {

struct Session {
  // It has a queue or a worker.
  Session(Environment& environment, std::string name, std::unique_ptr<Queue> queue,
          std::unique_ptr<Worker> worker = nullptr)
      : environment(environment),
        name(std::move(name)),
        worker(std::move(worker)),
        queue(std::move(queue)),
        objects(environment.last_handle) {}

  // Its graph, replays and device bytes. Any thread may ask, and none waits for a turn.
  v1::ListResponse::NamedSession Summary() {
    if (worker) return worker->Summary();
    const std::lock_guard lock(summary_mutex);
    return summary;
  }

  Environment& environment;
  const std::string name;  // empty if it ends with its stream
  // If there is one, it has the session's queue and objects, and runs every command.
  const std::unique_ptr<Worker> worker;

  // Held for the whole of a command. Only the streams that have joined this session wait for it.
  std::mutex turn;
  const std::unique_ptr<Queue> queue;  // guarded by turn
  Objects objects;                     // guarded by turn

  // A named session has been destroyed, but streams still hold it.
  std::atomic<bool> closed = false;

  // What List shows of a named session, so that it need not wait for a turn.
  std::mutex summary_mutex;
  v1::ListResponse::NamedSession summary;
  std::chrono::steady_clock::time_point last_used = std::chrono::steady_clock::now();
};

}  // namespace reprise

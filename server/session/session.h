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
  Session(Environment& environment, std::string name, std::unique_ptr<Queue> queue)
      : environment(environment),
        name(std::move(name)),
        queue(std::move(queue)),
        objects(environment.last_handle) {}

  Environment& environment;
  const std::string name;  // empty if it ends with its stream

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

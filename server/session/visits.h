// Lets other streams look at a named session while a replay has it.
#pragma once

#include <atomic>
#include <cstdint>
#include <functional>
#include <list>

#include "absl/base/thread_annotations.h"
#include "absl/synchronization/mutex.h"
#include "proto/session.pb.h"
#include "server/base/semaphore.h"

namespace reprise {

// What a command needs of a pause, to run in it. A pause serves its own kind, and those below.
enum class Access : uint8_t { kNone, kAnyPause, kWholeIterate };

// kNone for one that must wait for the replay to end.
Access AccessFor(const v1::Command& command);

// Thread-safe.
class Visits {
 public:
  virtual ~Visits() = default;

  // Has `work` run, on this thread with `lock` held, or on that of a replay that holds it. False if
  // `give_up` held first.
  bool Run(CancellableMutex& lock, Access access, const std::function<bool()>& give_up,
           const std::function<void(bool visiting)>& work);

  // The most that any visitor waits for.
  virtual Access wanted() const { return wanted_; }
  // By the holder of the lock.
  virtual void Serve(Access offered);

 private:
  struct Visitor {
    Access access;
    const std::function<void(bool)>& work;
    std::atomic<bool> taken = false;
    bool done = false;
  };
  void Recount() ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);

  absl::Mutex mutex_;
  std::list<Visitor*> waiting_ ABSL_GUARDED_BY(mutex_);
  std::atomic<Access> wanted_ = Access::kNone;
};

}  // namespace reprise

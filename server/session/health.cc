#include "server/session/health.h"

#include <chrono>

#include "server/base/wait.h"
#include "server/observe/log.h"

namespace reprise {

Health::~Health() {
  const absl::MutexLock lock(mutex_);
  stopping_ = true;
  changed_.SignalAll();
}

bool Health::Alive() {
  if (!lifecycle_.fault().ok()) return false;
  {
    const absl::MutexLock lock(mutex_);
    const uint64_t check = ++asked_;
    changed_.SignalAll();
    const auto deadline = std::chrono::steady_clock::now() + std::chrono::seconds(3);
    while (answered_ < check && WaitUntil(changed_, mutex_, deadline)) continue;
    if (answered_ >= check) return alive_;
  }
  Log(Level::kError, "the device does not answer");
  return false;
}

void Health::Run() {
  const absl::MutexLock lock(mutex_);
  while (true) {
    while (asked_ == answered_ && !stopping_) changed_.Wait(&mutex_);
    if (asked_ == answered_) return;
    const uint64_t check = asked_;
    alive_ = WithoutLock(mutex_, [this] {
      const absl::Status status = backend_.Probe();
      if (!status.ok())
        Log(Level::kError, "the device failed a probe", {{"cause", status.message()}});
      return status.ok();
    });
    answered_ = check;
    changed_.SignalAll();
  }
}

}  // namespace reprise

// Where a daemon stands between its start and its exit.
#pragma once

#include <sys/eventfd.h>

#include <atomic>
#include <memory>
#include <mutex>

#include "server/base/file.h"
#include "server/session/errors.h"

namespace reprise {

// Serving, then draining (no new sessions), then stopping (replays are cancelled). A fault is
// stopping with every command refused. It never goes back. Thread-safe.
class Lifecycle {
 public:
  // While one lives, there is state that the daemon should not exit without.
  class Saving {
   public:
    explicit Saving(const Lifecycle& lifecycle) : count_(*lifecycle.saving_) { ++count_; }
    Saving(const Saving&) = delete;
    Saving& operator=(const Saving&) = delete;
    ~Saving() { --count_; }

   private:
    std::atomic<int>& count_;
  };

  void Drain() { draining_ = true; }
  void Stop() { draining_ = stopping_ = true; }
  // Does not block.
  void Fault(const absl::Status& cause) {
    std::call_once(once_, [&] {
      fault_ = Because("DEVICE_FAULT",
                       absl::UnavailableError(absl::StrCat(
                           "the device has failed, so the daemon is exiting: ", cause.message())));
      faulted_ = true;
      Stop();
      eventfd_write(alarm_.get(), 1);
    });
  }

  bool draining() const { return draining_; }
  bool stopping() const { return stopping_; }
  // How many Savings live.
  std::shared_ptr<const std::atomic<int>> saving() const { return saving_; }
  // OK, or what every session is told.
  absl::Status fault() const { return faulted_ ? fault_ : absl::OkStatus(); }
  // Readable once there is a fault.
  int alarm() const { return alarm_.get(); }

 private:
  std::atomic<bool> draining_ = false;
  std::atomic<bool> stopping_ = false;
  std::atomic<bool> faulted_ = false;
  const std::shared_ptr<std::atomic<int>> saving_ = std::make_shared<std::atomic<int>>(0);
  std::once_flag once_;
  absl::Status fault_;  // written before faulted_
  const Descriptor alarm_{eventfd(0, EFD_CLOEXEC)};
};

}  // namespace reprise

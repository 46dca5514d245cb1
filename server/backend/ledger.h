// The memory that a daemon and its workers hold together, so that one limit covers them all.
#pragma once

#include <atomic>
#include <cstdint>
#include <limits>
#include <memory>
#include <span>

#include "absl/synchronization/mutex.h"
#include "server/base/file.h"

namespace reprise {

// A file in memory with an account for each process. Each writes only its own, so one that is
// killed leaves no sum half changed. Thread-safe.
class Ledger : public std::enable_shared_from_this<Ledger> {
 public:
  // The device of the CPU back end is no kHost: its capacity is already the host's.
  enum class Place { kDevice, kHost };

  // The daemon's, with accounts for that many workers.
  static absl::StatusOr<std::shared_ptr<Ledger>> Create(int workers);
  // A worker's, from the daemon's file() and a number from OpenAccount().
  static absl::StatusOr<std::shared_ptr<Ledger>> Join(Descriptor file, int account);
  ~Ledger();

  int file() const { return file_.get(); }
  // For the daemon. The handle goes once the worker has, and takes its charges along.
  absl::StatusOr<std::shared_ptr<const int>> OpenAccount();

  // Before the first charge. `host_bytes` is for kHost alone.
  void SetLimits(int64_t bytes, int64_t host_bytes);
  int64_t limit(Place place) const;

  // RESOURCE_EXHAUSTED, with nothing changed, past a limit.
  absl::Status Add(int64_t bytes, Place place);
  void Subtract(int64_t bytes, Place place);

 private:
  struct Account {
    std::atomic<int64_t> bytes;
    std::atomic<int64_t> host_bytes;  // among those
    std::atomic<bool> open;
    std::atomic<bool> ever_opened;  // true of the first few
  };

  absl::Status RequireRoom(int64_t bytes, Place place, int64_t already_added) const;
  void Post(int64_t bytes, Place place);

  Descriptor file_;
  std::span<Account> accounts_;
  int own_ = 0;
  int64_t limit_ = std::numeric_limits<int64_t>::max();
  int64_t host_limit_ = limit_;
  absl::Mutex mutex_;  // so that two requests of one process do not both refuse each other
};

}  // namespace reprise

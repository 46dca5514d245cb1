// The seam between the daemon and a device. cuda/ and cpu/ stand behind it.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <span>
#include <string>

#include "server/backend/instance.h"
#include "server/backend/operation.h"
#include "server/base/status.h"

namespace reprise {

// Device memory, freed with its last owner once the work that uses it is done. Only the queue that
// made it may work on it.
struct Allocation {
  uint64_t address = 0;
  int64_t bytes = 0;
};
using Memory = std::shared_ptr<const Allocation>;

// Host memory that counts against the limits until the last copy of this handle goes.
using HostCharge = std::shared_ptr<const void>;

// An ordered line of work on the device, for one thread at a time. A call may return before its
// work is done, but never keeps a host pointer: host bytes, pinned or not, may be reused as soon as
// Write or Read returns.
//
// Allocate, Charge and Pin count against the queue's limit and the back end's. Past either they
// give RESOURCE_EXHAUSTED, and have changed nothing. No other call allocates.
class Queue {
 public:
  virtual ~Queue() = default;

  // The device memory from Allocate that is alive. Any thread may ask.
  virtual int64_t bytes_in_use() const = 0;
  // Its next launch is waiting for other queues. Any thread may ask.
  virtual bool held_back() const { return false; }
  // Other queues are waiting for its running launch to end. Any thread may ask.
  virtual bool holds_up_others() const { return false; }

  // Zeroed memory.
  virtual absl::StatusOr<Memory> Allocate(int64_t bytes) = 0;
  // For host memory that the caller is about to allocate.
  virtual absl::StatusOr<HostCharge> Charge(int64_t bytes) = 0;
  // Charges `host` and locks its pages, so that a Write or Read wholly inside it goes by DMA with
  // no copy on the host. It shares no page with another pin, and stays mapped while the handle
  // lives. Dropping the handle can wait for the running time slices of all queues.
  virtual absl::StatusOr<HostCharge> Pin(std::span<std::byte> host) = 0;

  virtual absl::Status Zero(uint64_t address, int64_t bytes) = 0;
  virtual absl::Status Write(uint64_t address, std::span<const std::byte> data) = 0;
  virtual absl::Status Copy(uint64_t target, uint64_t source, int64_t bytes) = 0;
  // These two wait for all earlier work.
  virtual absl::Status Read(uint64_t address, std::span<std::byte> data) = 0;
  virtual absl::Status Synchronize() = 0;
};

struct DeviceInfo {
  std::string backend;  // "cuda" or "cpu"
  std::string name;
  Target target;
  DeviceLimits limits;
  int64_t capacity_bytes;
  // No second process can use the device.
  bool exclusive = false;
};

class Ledger;

struct BackendOptions {
  // What all queues together may hold. 0 is the device's capacity.
  int64_t max_bytes = 0;
  // Set where sessions share the device. After a fault, such as an illegal address, the process
  // can never use the device again. This is then called once, with the cause, inside whichever call
  // met it first and on that thread, so it must neither block nor use the back end. From then on
  // calls give UNAVAILABLE. If it is empty, the fault is the one session's, and they give ABORTED.
  std::function<void(const absl::Status& cause)> on_fault;
  // Where other processes count against the same limit. If it is null, none does.
  std::shared_ptr<Ledger> ledger;
};

// Thread-safe. It outlives all that it makes.
class Backend {
 public:
  virtual ~Backend() = default;

  virtual const DeviceInfo& info() const = 0;
  // What a bug report should say of the device, its driver and its compiler, by name.
  virtual absl::StatusOr<std::map<std::string, std::string>> Describe() = 0;
  // The sum over its queues.
  virtual int64_t bytes_in_use() const = 0;
  // With `max_bytes` at 0, only the back end's limit applies.
  virtual absl::StatusOr<std::unique_ptr<Queue>> NewQueue(int64_t max_bytes) = 0;
  virtual absl::StatusOr<std::shared_ptr<const Code>> Compile(const Source& source) = 0;
  // The task of an Operation for this kind of device, or of a DenseProduct if its limits allow one.
  virtual absl::StatusOr<std::shared_ptr<const Task>> Prepare(const Callee& callee,
                                                              const Sizes& sizes) = 0;
  virtual absl::StatusOr<std::unique_ptr<Instance>> Instantiate(const Job& job) = 0;
  // Sets a 32-bit flag to 1 at once, even while kernels are running.
  virtual absl::Status Signal(uint64_t address) = 0;
  // Sends a number to the device and back. It allocates nothing and waits for no kernel, so it
  // works on a device that is full. It blocks only if the driver does.
  virtual absl::Status Probe() = 0;
};

}  // namespace reprise

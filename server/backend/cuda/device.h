// One GPU's primary context, and the handles made in it.
#pragma once

#include <atomic>
#include <functional>
#include <memory>
#include <mutex>
#include <utility>

#include "server/backend/cuda/driver.h"
#include "server/backend/cuda/time_slice_gate.h"
#include "server/base/status.h"

// Calls a driver function with the device's context current, and gives an absl::Status.
#define REPRISE_CU(device, function, ...) \
  (device).Check((device).Enter().function(__VA_ARGS__), #function)

namespace reprise::cuda {

// The most that CUDA gives a context; its default is 8. Streams beyond them share one, in which
// each waits behind the others' work.
inline constexpr int kHardwareQueues = 32;

// Thread-safe.
class Device {
 public:
  using FaultHandler = std::function<void(const absl::Status&)>;

  // `on_fault` is as in BackendOptions.
  static absl::StatusOr<std::unique_ptr<Device>> Open(Driver driver, int ordinal,
                                                      FaultHandler on_fault);
  ~Device();

  // The driver, with the context made current on this thread.
  const Driver& Enter() const;
  // After a fault, every failure is reported as that fault.
  absl::Status Check(CUresult result, const char* call) const;
  // Calls host code that uses CUDA by itself, or the driver's stand-in of that name.
  template <typename Request>
  absl::Status CallLibrary(const char* name, CUresult (*function)(Request*),
                           Request& request) const {
    const auto& stand_ins = Enter().stand_ins;
    const auto found = stand_ins.find(name);
    return Check(found == stand_ins.end() ? function(&request) : found->second(&request), name);
  }
  // OK until a call has met a fault.
  absl::Status fault() const { return faulted_ ? fault_ : absl::OkStatus(); }
  absl::StatusOr<int> Attribute(CUdevice_attribute attribute) const;

  CUdevice id() const { return id_; }
  CUcontext context() const { return context_; }
  // Launches go through it, and so do the calls that wait for them.
  TimeSliceGate& gate() const { return *gate_; }

 private:
  Driver driver_;
  CUdevice id_ = 0;
  CUcontext context_ = nullptr;
  FaultHandler on_fault_;
  mutable std::once_flag first_fault_;
  mutable absl::Status fault_;  // written once, before faulted_
  mutable std::atomic<bool> faulted_ = false;
  std::unique_ptr<TimeSliceGate> gate_ = std::make_unique<TimeSliceGate>();
};

// Whether a driver call waits for all the work that is running in the context.
enum class Waits { kNo, kYes };

// Owns a driver handle, which the table's member kDestroy gives back: between time slices if
// that call waits, and so perhaps after the owner has gone.
template <typename Handle, auto kDestroy, Waits kWaits = Waits::kNo>
class Owned {
 public:
  explicit Owned(const Device& device) : device_(&device) {}
  Owned(Owned&& other) noexcept
      : device_(other.device_), handle_(std::exchange(other.handle_, Handle())) {}
  Owned& operator=(Owned other) noexcept {
    std::swap(handle_, other.handle_);
    return *this;
  }
  ~Owned() {
    if (handle_ == Handle()) return;
    const auto destroy = [device = device_, handle = handle_] {
      device->Check((device->Enter().*kDestroy)(handle), "destroy").IgnoreError();
    };
    if constexpr (kWaits == Waits::kYes) {
      device_->gate().Later(destroy);
    } else {
      destroy();
    }
  }

  Handle get() const { return handle_; }
  // For the call that makes the handle.
  Handle* out() { return &handle_; }

 private:
  const Device* device_;
  Handle handle_ = Handle();
};

using Stream = Owned<CUstream, &Driver::cuStreamDestroy>;
using Event = Owned<CUevent, &Driver::cuEventDestroy>;
using Module = Owned<CUmodule, &Driver::cuModuleUnload, Waits::kYes>;
using Graph = Owned<CUgraph, &Driver::cuGraphDestroy>;
using GraphExec = Owned<CUgraphExec, &Driver::cuGraphExecDestroy, Waits::kYes>;
using Pinned = Owned<void*, &Driver::cuMemFreeHost, Waits::kYes>;

}  // namespace reprise::cuda

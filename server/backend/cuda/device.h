// One GPU's primary context, and the handles made in it.
#pragma once

#include <memory>
#include <utility>

#include "server/backend/cuda/driver.h"
#include "server/base/status.h"

// Calls a driver function with the device's context current, and gives an absl::Status.
#define REPRISE_CU(device, function, ...) \
  (device).Check((device).Enter().function(__VA_ARGS__), #function)

namespace reprise::cuda {

// Thread-safe.
class Device {
 public:
  static absl::StatusOr<std::unique_ptr<Device>> Open(Driver driver, int ordinal);
  ~Device();

  // The driver, with the context made current on this thread.
  const Driver& Enter() const;
  // ABORTED is a fault, such as an illegal address: this process can never use a GPU again.
  absl::Status Check(CUresult result, const char* call) const;
  absl::StatusOr<int> Attribute(CUdevice_attribute attribute) const;

  CUdevice id() const { return id_; }
  CUcontext context() const { return context_; }

 private:
  Driver driver_;
  CUdevice id_ = 0;
  CUcontext context_ = nullptr;
};

// Owns a driver handle, which the table's member kDestroy gives back.
template <typename Handle, auto kDestroy>
class Owned {
 public:
  explicit Owned(const Device& device) : device_(&device) {}
  Owned(Owned&& other) noexcept
      : device_(other.device_), handle_(std::exchange(other.handle_, nullptr)) {}
  Owned& operator=(Owned other) noexcept {
    std::swap(handle_, other.handle_);
    return *this;
  }
  ~Owned() {
    if (handle_ != nullptr) (device_->Enter().*kDestroy)(handle_);
  }

  Handle get() const { return handle_; }
  // For the call that makes the handle.
  Handle* out() { return &handle_; }

 private:
  const Device* device_;
  Handle handle_ = nullptr;
};

using Stream = Owned<CUstream, &Driver::cuStreamDestroy>;
using Module = Owned<CUmodule, &Driver::cuModuleUnload>;
using Graph = Owned<CUgraph, &Driver::cuGraphDestroy>;
using GraphExec = Owned<CUgraphExec, &Driver::cuGraphExecDestroy>;
using Pinned = Owned<void*, &Driver::cuMemFreeHost>;

}  // namespace reprise::cuda

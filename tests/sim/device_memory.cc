// The device's memory and copies.
#include <algorithm>
#include <bit>
#include <utility>
#include <vector>

#include "tests/sim/device.h"

namespace reprise::sim {
namespace {

void* Pointer(CUdeviceptr address) { return std::bit_cast<void*>(address); }

}  // namespace

Result Device::cuMemAlloc(CUdeviceptr* address, size_t size) {
  SIM_RETURN_IF_ERROR(CheckContext());
  ++allocating_calls_;
  void* allocated = nullptr;
  SIM_RETURN_IF_ERROR(memory_.Allocate(Memory::Kind::kDevice, size, &allocated));
  *address = std::bit_cast<CUdeviceptr>(allocated);
  return {};
}

Result Device::cuMemHostAlloc(void** address, size_t size, unsigned flags) {
  SIM_RETURN_IF_ERROR(CheckContext());
  constexpr unsigned kFlags =
      CU_MEMHOSTALLOC_PORTABLE | CU_MEMHOSTALLOC_DEVICEMAP | CU_MEMHOSTALLOC_WRITECOMBINED;
  SIM_REQUIRE((flags & ~kFlags) == 0, INVALID_VALUE, "unknown flags");
  ++allocating_calls_;
  return memory_.Allocate(Memory::Kind::kPinned, size, address);
}

Result Device::cuDeviceGetDefaultMemPool(CUmemoryPool* pool, CUdevice device) {
  SIM_RETURN_IF_ERROR(CheckDevice(device));
  *pool = pool_;
  return {};
}

Result Device::cuMemPoolSetAttribute(CUmemoryPool pool, CUmemPool_attribute attribute,
                                     void* value) {
  SIM_RETURN_IF_ERROR(CheckContext());
  SIM_REQUIRE(pool == pool_ && value != nullptr, INVALID_VALUE, "an unknown pool, or no value");
  SIM_REQUIRE(attribute == CU_MEMPOOL_ATTR_RELEASE_THRESHOLD, NOT_SUPPORTED, "attribute ",
              attribute, " is not simulated");
  const absl::MutexLock lock(mutex_);
  release_threshold_ = *static_cast<cuuint64_t*>(value);
  return {};
}

Result Device::cuMemPoolGetAttribute(CUmemoryPool pool, CUmemPool_attribute attribute,
                                     void* value) {
  SIM_RETURN_IF_ERROR(CheckContext());
  SIM_REQUIRE(pool == pool_ && value != nullptr, INVALID_VALUE, "an unknown pool, or no value");
  const bool used = attribute == CU_MEMPOOL_ATTR_USED_MEM_CURRENT;
  SIM_REQUIRE(used || attribute == CU_MEMPOOL_ATTR_RESERVED_MEM_CURRENT, NOT_SUPPORTED,
              "attribute ", attribute, " is not simulated");
  const absl::MutexLock lock(mutex_);
  *static_cast<cuuint64_t*>(value) =
      used ? memory_.usage(Memory::Kind::kDevice).bytes : pool_bytes_;
  return {};
}

Result Device::cuMemPoolTrimTo(CUmemoryPool pool, size_t kept) {
  SIM_RETURN_IF_ERROR(CheckContext());
  SIM_REQUIRE(pool == pool_, INVALID_VALUE, "an unknown pool");
  Shrink(kept);
  return {};
}

void Device::Shrink(uint64_t kept) {
  const absl::MutexLock lock(mutex_);
  kept = std::max<uint64_t>(kept, memory_.usage(Memory::Kind::kDevice).bytes);
  if (pool_bytes_ <= kept) return;
  pool_bytes_ = kept;
  ++unmaps_;
}

Result Device::cuMemAllocAsync(CUdeviceptr* address, size_t size, CUstream stream) {
  std::shared_ptr<Stream> found;
  SIM_RETURN_IF_ERROR(FindStream(stream, &found));
  SIM_RETURN_IF_ERROR(cuMemAlloc(address, size));
  const absl::MutexLock lock(mutex_);
  pool_bytes_ = std::max<uint64_t>(pool_bytes_, memory_.usage(Memory::Kind::kDevice).bytes);
  return {};
}

Result Device::cuMemFreeAsync(CUdeviceptr address, CUstream stream) {
  std::shared_ptr<Stream> found;
  SIM_RETURN_IF_ERROR(FindStream(stream, &found));
  SIM_RETURN_IF_ERROR(memory_.Retire(Pointer(address)));
  Enqueue(*found, [this, address] {
    return memory_.Free(Memory::Kind::kDevice, Pointer(address), /*retired=*/true);
  });
  return {};
}

Result Device::cuMemHostRegister(void* address, size_t size, unsigned flags) {
  SIM_RETURN_IF_ERROR(CheckContext());
  SIM_REQUIRE(flags == 0, NOT_SUPPORTED, "flags are not simulated");
  ++allocating_calls_;
  return memory_.Register(address, size);
}

Result Device::cuMemHostUnregister(void* address) {
  SIM_RETURN_IF_ERROR(CheckContext());
  WaitForAllWork();
  return memory_.Unregister(address);
}

Result Device::cuMemFree(CUdeviceptr address) {
  return Free(Memory::Kind::kDevice, Pointer(address));
}

Result Device::cuMemFreeHost(void* address) { return Free(Memory::Kind::kPinned, address); }

Result Device::Free(Memory::Kind kind, void* address) {
  SIM_RETURN_IF_ERROR(CheckContext());
  if (address == nullptr) return {};
  WaitForAllWork();
  Result result = memory_.Free(kind, address);
  if (result.code == CUDA_ERROR_ILLEGAL_ADDRESS) Fault(result);
  return result;
}

Result Device::cuMemsetD8Async(CUdeviceptr target, unsigned char value, size_t size,
                               CUstream stream) {
  std::shared_ptr<Stream> found;
  SIM_RETURN_IF_ERROR(FindStream(stream, &found));
  if (size == 0) return {};
  SIM_RETURN_IF_ERROR(memory_.CheckDeviceRange(Pointer(target), size));
  Enqueue(*found, [=] {
    FillBytes(Pointer(target), value, size);
    return Result{};
  });
  return {};
}

Result Device::cuMemcpyHtoDAsync(CUdeviceptr target, const void* source, size_t size,
                                 CUstream stream) {
  std::shared_ptr<Stream> found;
  SIM_RETURN_IF_ERROR(FindStream(stream, &found));
  if (size == 0) return {};
  bool pinned = false;
  SIM_RETURN_IF_ERROR(memory_.CheckDeviceRange(Pointer(target), size));
  SIM_RETURN_IF_ERROR(memory_.CheckHostRange(source, size, &pinned));
  registered_copies_ += memory_.IsRegistered(source);
  const char* bytes = static_cast<const char*>(source);
  Enqueue(*found, [=, staged = std::vector<char>(bytes, pinned ? bytes : bytes + size)] {
    CopyBytes(Pointer(target), pinned ? source : staged.data(), size);
    return Result{};
  });
  return {};
}

Result Device::cuMemcpyDtoHAsync(void* target, CUdeviceptr source, size_t size, CUstream stream) {
  std::shared_ptr<Stream> found;
  SIM_RETURN_IF_ERROR(FindStream(stream, &found));
  if (size == 0) return {};
  bool pinned = false;
  SIM_RETURN_IF_ERROR(memory_.CheckHostRange(target, size, &pinned));
  registered_copies_ += memory_.IsRegistered(target);
  SIM_RETURN_IF_ERROR(memory_.CheckDeviceRange(Pointer(source), size));
  Enqueue(*found, [=] {
    CopyBytes(target, Pointer(source), size);
    return Result{};
  });
  return {};
}

Result Device::cuMemcpyDtoDAsync(CUdeviceptr target, CUdeviceptr source, size_t size,
                                 CUstream stream) {
  std::shared_ptr<Stream> found;
  SIM_RETURN_IF_ERROR(FindStream(stream, &found));
  if (size == 0) return {};
  SIM_RETURN_IF_ERROR(memory_.CheckDeviceRange(Pointer(target), size));
  SIM_RETURN_IF_ERROR(memory_.CheckDeviceRange(Pointer(source), size));
  SIM_REQUIRE(target + size <= source || source + size <= target, INVALID_VALUE,
              "the ranges overlap");
  Enqueue(*found, [=] {
    CopyBytes(Pointer(target), Pointer(source), size);
    return Result{};
  });
  return {};
}

}  // namespace reprise::sim

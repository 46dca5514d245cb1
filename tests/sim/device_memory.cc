// The device's streams, memory and copies.
#include <bit>
#include <utility>
#include <vector>

#include "tests/sim/device.h"

namespace reprise::sim {
namespace {

void* Pointer(CUdeviceptr address) { return std::bit_cast<void*>(address); }

}  // namespace

Result Device::FindStream(CUstream handle, std::shared_ptr<Stream>* stream) const {
  SIM_RETURN_IF_ERROR(CheckContext());
  *stream = streams_.Find(handle);
  SIM_REQUIRE(*stream != nullptr, INVALID_HANDLE, "an unknown, destroyed or default stream");
  return {};
}

Result Device::cuStreamCreate(CUstream* stream, unsigned flags) {
  SIM_RETURN_IF_ERROR(CheckContext());
  SIM_REQUIRE(flags == CU_STREAM_DEFAULT || flags == CU_STREAM_NON_BLOCKING, INVALID_VALUE,
              "unknown flags");
  *stream = streams_.Add(std::make_shared<Stream>());
  return {};
}

Result Device::cuStreamDestroy(CUstream stream) {
  std::shared_ptr<Stream> found;
  SIM_RETURN_IF_ERROR(FindStream(stream, &found));
  found->Wait(found->last());
  streams_.Remove(stream);
  return {};
}

Result Device::cuStreamSynchronize(CUstream stream) {
  std::shared_ptr<Stream> found;
  SIM_RETURN_IF_ERROR(FindStream(stream, &found));
  found->Wait(found->last());
  return CheckContext();
}

Result Device::cuMemAlloc(CUdeviceptr* address, size_t size) {
  SIM_RETURN_IF_ERROR(CheckContext());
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
  return memory_.Allocate(Memory::Kind::kPinned, size, address);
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

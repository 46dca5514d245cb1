#include "tests/sim/device.h"

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <utility>

#include "absl/strings/numbers.h"
#include "tests/sim/hardware.h"

namespace reprise::sim {
namespace {

thread_local CUcontext current_context = nullptr;

std::map<CUdevice_attribute, int> Attributes() {
  return {
      {CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, 9},
      {CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, 0},
      {CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT, hardware.multiprocessors},
      {CU_DEVICE_ATTRIBUTE_WARP_SIZE, kWarpSize},
      {CU_DEVICE_ATTRIBUTE_MPS_ENABLED, hardware.mps},
      {CU_DEVICE_ATTRIBUTE_COMPUTE_MODE,
       hardware.exclusive ? CU_COMPUTEMODE_EXCLUSIVE_PROCESS : CU_COMPUTEMODE_DEFAULT},
      {CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK, hardware.threads_per_block},
      {CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR, hardware.threads_per_multiprocessor()},
      {CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK, kSharedBytesPerBlock},
      {CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN, kMaxDynamicSharedBytes},
  };
}

// The driver's words for the errors that the simulator gives.
const std::map<CUresult, const char*>& ErrorTexts() {
  static const auto* const texts = new std::map<CUresult, const char*>{
      {CUDA_SUCCESS, "no error"},
      {CUDA_ERROR_INVALID_VALUE, "invalid argument"},
      {CUDA_ERROR_OUT_OF_MEMORY, "out of memory"},
      {CUDA_ERROR_NOT_INITIALIZED, "initialization error"},
      {CUDA_ERROR_INVALID_DEVICE, "invalid device ordinal"},
      {CUDA_ERROR_INVALID_IMAGE, "device kernel image is invalid"},
      {CUDA_ERROR_INVALID_CONTEXT, "invalid device context"},
      {CUDA_ERROR_INVALID_HANDLE, "invalid resource handle"},
      {CUDA_ERROR_NOT_FOUND, "named symbol not found"},
      {CUDA_ERROR_ILLEGAL_ADDRESS, "an illegal memory access was encountered"},
      {CUDA_ERROR_CONTEXT_IS_DESTROYED, "context is destroyed"},
      {CUDA_ERROR_HOST_MEMORY_ALREADY_REGISTERED,
       "part or all of the requested memory range is already mapped"},
      {CUDA_ERROR_HOST_MEMORY_NOT_REGISTERED,
       "pointer does not correspond to a registered memory region"},
      {CUDA_ERROR_LAUNCH_FAILED, "unspecified launch failure"},
      {CUDA_ERROR_NOT_SUPPORTED, "operation not supported"},
      {CUDA_ERROR_GRAPH_EXEC_UPDATE_FAILURE, "the graph update was not performed"},
      {CUDA_ERROR_UNKNOWN, "unknown error"},
  };
  return *texts;
}

}  // namespace

void Device::Count(Stats* stats) const {
  const Memory::Usage device = memory_.usage(Memory::Kind::kDevice);
  const Memory::Usage pinned = memory_.usage(Memory::Kind::kPinned);
  stats->allocating_calls = allocating_calls_;
  stats->registered_copies = registered_copies_;
  stats->waiting_calls = waiting_calls_;
  stats->stalled_calls = stalled_calls_;
  stats->allocations = device.allocations + pinned.allocations;
  stats->device_bytes = device.bytes;
  stats->pinned_bytes = pinned.bytes;
  stats->modules = modules_.size();
  stats->graphs = graphs_.size();
  stats->executables = executables_.size();
  stats->streams = streams_.size() + events_.size();
  stats->waits = waits_;
  stats->spinning_waits = spinning_waits_;
  stats->most_blocks = grids_.most_blocks;
  stats->most_threads = grids_.most_threads;
  const absl::MutexLock lock(mutex_);
  stats->pool_bytes = pool_bytes_;
  stats->unmaps = unmaps_;
}

Result Device::cuInit(unsigned flags) {
  SIM_REQUIRE(flags == 0, INVALID_VALUE, "the flags must be 0");
  if (initialised_.exchange(true)) return {};
  const char* wanted = std::getenv("CUDA_DEVICE_MAX_CONNECTIONS");
  int count = 0;
  if (wanted == nullptr || !absl::SimpleAtoi(wanted, &count)) count = 8;
  const absl::MutexLock lock(mutex_);
  for (int k = 0; k < std::clamp(count, 1, 32); ++k)
    hardware_queues_.push_back(std::make_shared<Stream>());
  return {};
}

Result Device::cuGetErrorString(CUresult error, const char** text) {
  const auto found = ErrorTexts().find(error);
  *text = found == ErrorTexts().end() ? nullptr : found->second;
  SIM_REQUIRE(*text != nullptr, INVALID_VALUE, "an unknown error code");
  return {};
}

Result Device::cuDriverGetVersion(int* version) {
  *version = 13000;
  return {};
}

Result Device::cuDeviceGetCount(int* count) {
  SIM_RETURN_IF_ERROR(CheckDevice(0));
  *count = 1;
  return {};
}

Result Device::cuDeviceGet(CUdevice* device, int ordinal) {
  SIM_RETURN_IF_ERROR(CheckDevice(ordinal));
  *device = ordinal;
  return {};
}

Result Device::cuDeviceGetName(char* name, int size, CUdevice device) {
  SIM_RETURN_IF_ERROR(CheckDevice(device));
  SIM_REQUIRE(size > 0, INVALID_VALUE, "no room for the name");
  std::snprintf(name, size, "Simulated GPU");
  return {};
}

Result Device::cuDeviceGetAttribute(int* value, CUdevice_attribute attribute, CUdevice device) {
  SIM_RETURN_IF_ERROR(CheckDevice(device));
  SIM_REQUIRE(Attributes().contains(attribute), INVALID_VALUE, "attribute ", attribute,
              " is not simulated");
  *value = Attributes().at(attribute);
  return {};
}

Result Device::cuDeviceTotalMem(size_t* bytes, CUdevice device) {
  SIM_RETURN_IF_ERROR(CheckDevice(device));
  *bytes = kMemoryBytes;
  return {};
}

Result Device::cuDevicePrimaryCtxRetain(CUcontext* context, CUdevice device) {
  SIM_RETURN_IF_ERROR(CheckDevice(device));
  ++retained_;
  *context = context_;
  return {};
}

Result Device::cuDevicePrimaryCtxRelease(CUdevice device) {
  SIM_RETURN_IF_ERROR(CheckDevice(device));
  SIM_REQUIRE(retained_ > 0, INVALID_CONTEXT, "the context is not retained");
  if (--retained_ == 0) WaitForAllWork();
  return {};
}

Result Device::cuCtxSetCurrent(CUcontext context) {
  SIM_RETURN_IF_ERROR(CheckDevice(0));
  SIM_REQUIRE(context == nullptr || context == context_, INVALID_CONTEXT, "an unknown context");
  current_context = context;
  return {};
}

Result Device::CheckDevice(CUdevice device) const {
  SIM_REQUIRE(initialised_, NOT_INITIALIZED, "cuInit was not called");
  SIM_REQUIRE(device == 0, INVALID_DEVICE, "there is no device ", device);
  return {};
}

Result Device::CheckContext() const {
  SIM_RETURN_IF_ERROR(CheckDevice(0));
  SIM_REQUIRE(current_context == context_, INVALID_CONTEXT, "this thread has no current context");
  SIM_REQUIRE(retained_ > 0, CONTEXT_IS_DESTROYED, "the context was released");
  if (faulted()) return {fault_.load(std::memory_order_relaxed), "the context is dead"};
  return {};
}

Stream::Ticket Device::Enqueue(Stream& stream, std::function<Result()> work) {
  return stream.Enqueue([this, work = std::move(work)] {
    if (faulted()) return;
    if (const Result result = work(); !result.ok()) Fault(result);
  });
}

void Device::Fault(const Result& fault) {
  std::fprintf(stderr, "sim: device fault: %s\n", fault.why.c_str());
  fault_.store(fault.code, std::memory_order_relaxed);
}

void Device::WaitForAllWork() const {
  ++waiting_calls_;
  stalled_calls_ += unfinished_launches_ > 0;
  std::vector<std::pair<std::shared_ptr<Stream>, Stream::Ticket>> pending;
  for (const std::shared_ptr<Stream>& stream : streams_.All()) {
    pending.emplace_back(stream, stream->last());
  }
  for (const auto& [stream, ticket] : pending) stream->Wait(ticket);
}

}  // namespace reprise::sim

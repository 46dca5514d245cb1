#include "server/backend/cuda/device.h"

namespace reprise::cuda {
namespace {

// The errors that every later call repeats.
bool IsSticky(CUresult result) {
  switch (result) {
    case CUDA_ERROR_ASSERT:
    case CUDA_ERROR_CONTAINED:
    case CUDA_ERROR_ECC_UNCORRECTABLE:
    case CUDA_ERROR_EXTERNAL_DEVICE:
    case CUDA_ERROR_HARDWARE_STACK_ERROR:
    case CUDA_ERROR_ILLEGAL_ADDRESS:
    case CUDA_ERROR_ILLEGAL_INSTRUCTION:
    case CUDA_ERROR_INVALID_ADDRESS_SPACE:
    case CUDA_ERROR_INVALID_PC:
    case CUDA_ERROR_LAUNCH_FAILED:
    case CUDA_ERROR_LAUNCH_TIMEOUT:
    case CUDA_ERROR_MISALIGNED_ADDRESS:
    case CUDA_ERROR_MPS_CLIENT_TERMINATED:
    case CUDA_ERROR_TENSOR_MEMORY_LEAK:
      return true;
    default:
      return false;
  }
}

}  // namespace

absl::StatusOr<std::unique_ptr<Device>> Device::Open(Driver driver, int ordinal,
                                                     FaultHandler on_fault) {
  constexpr int kOldestDriver = 13000;
  auto device = std::make_unique<Device>();
  device->driver_ = std::move(driver);
  RETURN_IF_ERROR(REPRISE_CU(*device, cuInit, 0));
  int version = 0;
  int count = 0;
  RETURN_IF_ERROR(REPRISE_CU(*device, cuDriverGetVersion, &version));
  if (version < kOldestDriver) {
    return absl::FailedPreconditionError(absl::StrCat("the driver supports CUDA ", version / 1000,
                                                      ".", version % 1000 / 10,
                                                      ", and 13.0 is needed"));
  }
  RETURN_IF_ERROR(REPRISE_CU(*device, cuDeviceGetCount, &count));
  if (ordinal >= count) return Invalid("there is no GPU ", ordinal, ": the driver sees ", count);
  RETURN_IF_ERROR(REPRISE_CU(*device, cuDeviceGet, &device->id_, ordinal));
  RETURN_IF_ERROR(REPRISE_CU(*device, cuDevicePrimaryCtxRetain, &device->context_, device->id_));
  device->on_fault_ = std::move(on_fault);
  return device;
}

Device::~Device() {
  gate_.reset();
  if (context_ != nullptr) driver_.cuDevicePrimaryCtxRelease(id_);
}

const Driver& Device::Enter() const {
  thread_local CUcontext current = nullptr;
  // After a failure, the call that follows reports the missing context.
  if (current != context_ && driver_.cuCtxSetCurrent(context_) == CUDA_SUCCESS) current = context_;
  return driver_;
}

absl::Status Device::Check(CUresult result, const char* call) const {
  if (result == CUDA_SUCCESS) return absl::OkStatus();
  const char* text = nullptr;
  if (driver_.cuGetErrorString(result, &text) != CUDA_SUCCESS) text = "unknown error";
  // Whichever call comes next reports a fault, so its name would only mislead.
  if (IsSticky(result)) {
    std::call_once(first_fault_, [&] {
      const std::string cause = absl::StrCat(text, " (", result, ")");
      fault_ = on_fault_ ? absl::UnavailableError("the GPU has faulted: " + cause)
                         : absl::AbortedError("a kernel faulted: " + cause);
      faulted_ = true;
      if (on_fault_) on_fault_(fault_);
    });
  }
  if (faulted_) return fault_;
  return {result == CUDA_ERROR_OUT_OF_MEMORY ? absl::StatusCode::kResourceExhausted
                                             : absl::StatusCode::kInternal,
          absl::StrCat(call, ": ", text, " (", result, ")")};
}

absl::StatusOr<int> Device::Attribute(CUdevice_attribute attribute) const {
  int value = 0;
  RETURN_IF_ERROR(REPRISE_CU(*this, cuDeviceGetAttribute, &value, attribute, id_));
  return value;
}

}  // namespace reprise::cuda

#include "server/backend/cuda/code.h"

#include <algorithm>

#include "server/base/sha256.h"

namespace reprise::cuda {

std::string Toolchain(const Device& device, int architecture, std::string_view prelude) {
  return Sha256(absl::StrCat(device.Enter().compiler_identity, " sm_", architecture, prelude));
}

absl::StatusOr<std::shared_ptr<const Code>> CudaCode::Load(const Device& device,
                                                           const std::string& image,
                                                           const std::vector<std::string>& names) {
  auto code = std::make_shared<CudaCode>(device);
  absl::Status status;
  device.gate().Now([&] { status = code->Open(image, names); });
  RETURN_IF_ERROR(status);
  return code;
}

std::vector<std::string> CudaCode::KernelsOf(const Source& source) {
  std::vector<std::string> names(source.arguments.size());
  for (size_t unit = 0; unit < names.size(); ++unit) names[unit] = KernelName(unit);
  names.insert(names.end(), {kGuardKernel, kBeginKernel, kEmptyKernel});
  return names;
}

absl::Status CudaCode::Open(const std::string& image, const std::vector<std::string>& names) {
  RETURN_IF_ERROR(REPRISE_CU(device_, cuModuleLoadData, module_.out(), image.data()));
  // The rest is more than the static shared memory of any of these kernels.
  constexpr int kReservedBytes = 32 << 10;
  ASSIGN_OR_RETURN(const int shared_bytes,
                   device_.Attribute(CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN));
  shared_bytes_ = shared_bytes - kReservedBytes;
  for (const std::string& name : names) {
    RETURN_IF_ERROR(REPRISE_CU(device_, cuModuleGetFunction, &kernels_.emplace_back(),
                               module_.get(), name.c_str()));
    RETURN_IF_ERROR(REPRISE_CU(device_, cuFuncSetAttribute, kernels_.back(),
                               CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, shared_bytes_));
  }
  return absl::OkStatus();
}

int CudaCode::ResidentBlocks(int kernel, int threads) const {
  // Any grid gives a right answer, so a failure here only costs speed.
  int blocks = 1;
  device_.Enter().cuOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, kernels_[kernel], threads,
                                                              0);
  return std::max(blocks, 1);
}

}  // namespace reprise::cuda

#include "server/backend/cuda/code.h"

#include <algorithm>

namespace reprise::cuda {

absl::StatusOr<std::shared_ptr<const Code>> CudaCode::Load(const Device& device,
                                                           const std::string& image,
                                                           size_t stages) {
  auto code = std::make_shared<CudaCode>(device);
  RETURN_IF_ERROR(REPRISE_CU(device, cuModuleLoadData, code->module_.out(), image.data()));
  RETURN_IF_ERROR(
      REPRISE_CU(device, cuModuleGetFunction, &code->begin_, code->module_.get(), kBeginKernel));
  RETURN_IF_ERROR(
      REPRISE_CU(device, cuModuleGetFunction, &code->empty_, code->module_.get(), kEmptyKernel));
  for (size_t stage = 0; stage < stages; ++stage) {
    RETURN_IF_ERROR(REPRISE_CU(device, cuModuleGetFunction, &code->stages_.emplace_back(),
                               code->module_.get(), KernelName(stage).c_str()));
  }
  return code;
}

int CudaCode::ResidentBlocks(int stage, int threads) const {
  // Any grid gives a right answer, so a failure here only costs speed.
  int blocks = 1;
  device_.Enter().cuOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, stages_[stage], threads, 0);
  return std::max(blocks, 1);
}

}  // namespace reprise::cuda

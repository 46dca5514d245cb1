// A loaded module of generated kernels.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "server/backend/backend.h"
#include "server/backend/cuda/device.h"

namespace reprise::cuda {

class CudaCode : public Code {
 public:
  static absl::StatusOr<std::shared_ptr<const Code>> Load(const Device& device,
                                                          const std::string& image, size_t stages);
  explicit CudaCode(const Device& device) : device_(device), module_(device) {}

  int ResidentBlocks(int stage, int threads) const override;
  CUfunction begin() const { return begin_; }
  CUfunction empty() const { return empty_; }
  CUfunction stage(int index) const { return stages_[index]; }

 private:
  const Device& device_;
  Module module_;
  CUfunction begin_ = nullptr;
  CUfunction empty_ = nullptr;
  std::vector<CUfunction> stages_;
};

}  // namespace reprise::cuda

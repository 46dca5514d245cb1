// The loaded kernels of kernels/sort/kernels.cuh.
#pragma once

#include <array>
#include <memory>
#include <string>

#include "server/backend/code_cache.h"
#include "server/backend/cuda/device.h"

namespace reprise::cuda {

class SortCode : public Code {
 public:
  enum Kernel { kPack, kGather, kCopy, kKernels };

  // Compiles them unless `cache` has them.
  static absl::StatusOr<std::shared_ptr<const SortCode>> Get(const Device& device, int architecture,
                                                             CodeCache& cache);
  explicit SortCode(const Device& device) : device_(device), module_(device) {}

  int ResidentBlocks(int kernel, int threads) const override;
  CUfunction function(Kernel kernel) const { return functions_[kernel]; }

 private:
  static absl::StatusOr<std::shared_ptr<const Code>> Load(const Device& device,
                                                          const std::string& image);

  const Device& device_;
  Module module_;
  std::array<CUfunction, kKernels> functions_{};
};

}  // namespace reprise::cuda

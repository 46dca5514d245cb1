// A loaded module of the daemon's own kernels: generated ones, or an operation's.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "server/backend/backend.h"
#include "server/backend/cuda/device.h"

namespace reprise::cuda {

// For CodeCache::Get: what an image depends on beside its source.
std::string Toolchain(const Device& device, int architecture, std::string_view prelude = "");

// Kernels are numbered in the order of their names.
class CudaCode : public Code {
 public:
  // Waits for the running time slices.
  static absl::StatusOr<std::shared_ptr<const Code>> Load(const Device& device,
                                                          const std::string& image,
                                                          const std::vector<std::string>& names);
  // Those of generated code: its units, and then the three below.
  static std::vector<std::string> KernelsOf(const Source& source);

  explicit CudaCode(const Device& device) : device_(device), module_(device) {}

  int ResidentBlocks(int kernel, int threads) const override;
  int64_t SharedBytes() const override { return shared_bytes_; }
  CUfunction kernel(int index) const { return kernels_[index]; }
  CUfunction guard() const { return kernels_.end()[-3]; }
  CUfunction begin() const { return kernels_.end()[-2]; }
  CUfunction empty() const { return kernels_.back(); }

 private:
  absl::Status Open(const std::string& image, const std::vector<std::string>& names);

  const Device& device_;
  Module module_;
  std::vector<CUfunction> kernels_;
  int shared_bytes_ = 0;
};

}  // namespace reprise::cuda

// The instantiated graphs of one job.
#pragma once

#include <memory>
#include <vector>

#include "server/backend/backend.h"
#include "server/backend/cuda/device.h"
#include "server/ops/sort/cuda.h"

namespace reprise::cuda {

class CudaInstance : public Instance {
 public:
  static absl::StatusOr<std::unique_ptr<Instance>> Create(const Device& device, Sorter& sorter,
                                                          const Job& job);
  CudaInstance(const Device& device, Sorter& sorter) : device_(device), sorter_(sorter) {}

  absl::StatusOr<std::optional<std::string>> Update(const Job& job) override;
  absl::Status Begin(Queue& queue, const Exchange& exchange) override;
  absl::Status Run(Queue& queue, int basic_block, const Exchange& exchange) override;

 private:
  const Device& device_;
  Sorter& sorter_;
  // In `host` mode, the graphs that `execs_` now run: an update of several can be undone with them.
  std::vector<Graph> graphs_;
  std::vector<GraphExec> execs_;
  int grid_blocks_ = 0;  // of the largest cooperative kernel
};

}  // namespace reprise::cuda

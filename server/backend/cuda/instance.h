// The instantiated graphs of one job.
#pragma once

#include <memory>
#include <vector>

#include "server/backend/backend.h"
#include "server/backend/cuda/device.h"

namespace reprise::cuda {

class CudaInstance : public Instance {
 public:
  static absl::StatusOr<std::unique_ptr<Instance>> Create(const Device& device, const Job& job);
  explicit CudaInstance(const Device& device) : device_(device) {}

  absl::StatusOr<std::optional<std::string>> Update(const Job& job) override;
  absl::Status Begin(Queue& queue, const Exchange& exchange) override;
  absl::Status Run(Queue& queue, int basic_block, const Exchange& exchange) override;

 private:
  const Device& device_;
  // In `host` mode, the graphs that `execs_` now run: an update of several can be undone with them.
  std::vector<Graph> graphs_;
  std::vector<GraphExec> execs_;
  int grid_blocks_ = 0;  // of the largest cooperative kernel
};

}  // namespace reprise::cuda

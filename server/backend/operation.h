// What a back end asks of a library operation. The operations themselves are in server/ops.
#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "absl/functional/function_ref.h"
#include "server/base/status.h"
#include "server/compiler/ir/array/library_call.h"
#include "server/compiler/ir/sizes.h"

namespace reprise {

namespace cuda {
class Chain;
class Toolkit;
}  // namespace cuda

// Where one call's memory is.
struct CallAddresses {
  // In the order of its LibraryCall's.
  std::vector<uint64_t> reads;
  std::vector<uint64_t> writes;
  // A multiple of 16, with Task::scratch_bytes of arbitrary contents.
  uint64_t scratch = 0;
};

// One call, made ready for its sizes and its device. Immutable.
class Task {
 public:
  virtual ~Task() = default;
  // Asked only if its LibraryCall `needs_scratch`.
  virtual int64_t scratch_bytes() const { return 0; }
};

// The threads of the CPU back end.
class CpuThreads {
 public:
  virtual ~CpuThreads() = default;
  virtual int count() const = 0;
  // Calls task(0) to task(parts - 1), side by side if it can, and returns when all have. `parts` is
  // at most count(), and `task` does not throw.
  virtual void Run(int parts, absl::FunctionRef<void(int)> task) = 0;
};

class CpuTask : public Task {
 public:
  // On the replay's thread. All that grows with the data goes in the scratch.
  virtual void Run(const CallAddresses& addresses, CpuThreads& threads) const = 0;
};

// It outlives the graphs that it is added to, and their executables.
class CudaTask : public Task {
 public:
  // Adds nodes that neither allocate nor wait for the host, or none if there is nothing to do.
  virtual absl::Status Append(cuda::Chain& chain, const CallAddresses& addresses) const = 0;
};

// The callee of every LibraryCall that a graph has. Both functions check what depends on
// the sizes, which are all known, or on the device. Thread-safe.
class Operation : public Callee {
 public:
  virtual absl::StatusOr<std::shared_ptr<const CpuTask>> ForCpu(const Sizes& sizes) const = 0;
  // `toolkit` outlives the task.
  virtual absl::StatusOr<std::shared_ptr<const CudaTask>> ForCuda(const Sizes& sizes,
                                                                  cuda::Toolkit& toolkit) const = 0;
};

}  // namespace reprise

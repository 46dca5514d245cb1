// What a back end is given to run, and what it makes of it.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "server/backend/operation.h"
#include "server/base/status.h"
#include "server/compiler/emit/emit.h"
#include "server/compiler/tune/launch.h"

namespace reprise {

class Queue;

// The compiled kernels of one source. Thread-safe.
class Code {
 public:
  virtual ~Code() = default;
  // How many blocks of this unit's kernel fit on one processor at once.
  virtual int ResidentBlocks(int unit, int threads) const = 0;
  // How much dynamic shared memory a block of a generated kernel may have.
  virtual int64_t SharedBytes() const { return 0; }
};

// A library call with everything filled in.
struct PlacedTask {
  std::shared_ptr<const Task> task;  // from the same back end's Prepare
  CallAddresses addresses;
};

// A plan with everything filled in.
struct Job {
  std::shared_ptr<const Plan> plan;
  std::shared_ptr<const Source> source;
  std::shared_ptr<const Code> code;
  // Whether the device runs all loops, or the host launches basic block after basic block, or
  // region after region.
  bool device_loops = false;
  std::vector<uint64_t> begin_arguments;
  // By unit. A KernelArgument::kConditional is 0 here.
  std::vector<Launch> launches;
  std::vector<std::vector<uint64_t>> arguments;
  std::map<const Member*, PlacedTask> tasks;
};

// What goes with a launch, so that the device is waited for once.
struct Exchange {
  uint64_t address = 0;
  int64_t zeroed_bytes = 0;        // from there, before the launch
  std::span<std::byte> read = {};  // from there, after it
  // If set, it is asked while the launch waits for the device. On true nothing is done, and the
  // call gives CANCELLED.
  std::function<bool()> gives_up = {};
};

// An instantiated job, for one thread at a time.
class Instance {
 public:
  virtual ~Instance() = default;

  // Patches it to run `job`, whose `device_loops` is the same. A string says why the device would
  // not; the instance is then as it was, as it is after an error.
  virtual absl::StatusOr<std::optional<std::string>> Update(const Job& job) = 0;
  // Starts a time slice. With device loops, that runs all of it.
  virtual absl::Status Begin(Queue& queue, const Exchange& exchange) = 0;
  // Without device loops: runs the basic block that the program counter names, and the rest of its
  // region.
  virtual absl::Status Run(Queue& queue, int basic_block, const Exchange& exchange) = 0;
};

}  // namespace reprise

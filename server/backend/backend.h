// The seam between the daemon and a device. cuda/ and cpu/ stand behind it, and only transcribe
// what a Job says.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "server/backend/sort_job.h"
#include "server/base/status.h"
#include "server/compiler/emit/emit.h"
#include "server/compiler/plan/launch.h"

namespace reprise {

// Device memory, freed with its last owner once the work that uses it is done.
struct Allocation {
  uint64_t address = 0;
  int64_t bytes = 0;
};
using Memory = std::shared_ptr<const Allocation>;

// An ordered line of work on the device, for one thread at a time. A call may return before its
// work is done, but never keeps a host pointer.
class Queue {
 public:
  virtual ~Queue() = default;

  // Zeroed memory.
  virtual absl::StatusOr<Memory> Allocate(int64_t bytes) = 0;
  virtual absl::Status Zero(uint64_t address, int64_t bytes) = 0;
  virtual absl::Status Write(uint64_t address, std::span<const std::byte> data) = 0;
  virtual absl::Status Copy(uint64_t target, uint64_t source, int64_t bytes) = 0;
  // These two wait for all earlier work.
  virtual absl::Status Read(uint64_t address, std::span<std::byte> data) = 0;
  virtual absl::Status Synchronize() = 0;
};

// The compiled kernels of one source. Thread-safe.
class Code {
 public:
  virtual ~Code() = default;
  // How many blocks of this stage fit on one processor at once.
  virtual int ResidentBlocks(int stage, int threads) const = 0;
};

// A client's own kernel, loaded.
struct UserKernel {
  std::vector<size_t> parameter_bytes;
  int most_threads = 0;  // in a block
};

struct KernelJob {
  std::shared_ptr<const UserKernel> kernel;
  std::array<unsigned, 3> grid = {};  // may be empty
  std::array<unsigned, 3> block = {};
  unsigned shared_bytes = 0;
  std::vector<uint64_t> arguments;  // each in the low end of its word
};

using ExternalJob = std::variant<SortJob, KernelJob>;

// A plan with everything filled in.
struct Job {
  std::shared_ptr<const Plan> plan;
  std::shared_ptr<const Source> source;
  std::shared_ptr<const Code> code;
  // Whether the device runs the loops (`while` mode), or the host launches segment after segment.
  bool device_loops = false;
  std::vector<uint64_t> begin_words;
  // By stage. A Word::kConditional is 0 here.
  std::vector<Launch> launches;
  std::vector<std::vector<uint64_t>> words;
  std::map<int, ExternalJob> externals;  // by segment
};

// An instantiated job, for one thread at a time.
class Instance {
 public:
  virtual ~Instance() = default;

  // Patches it to run `job`, whose `device_loops` is the same. A string says why the device would
  // not; the instance is then as it was, as it is after an error.
  virtual absl::StatusOr<std::optional<std::string>> Update(const Job& job) = 0;
  // Starts a slice. With device loops, that runs all of it.
  virtual absl::Status Begin(Queue& queue) = 0;
  // Without device loops: runs the segment that the program counter names.
  virtual absl::Status Run(Queue& queue, int segment) = 0;
};

struct DeviceInfo {
  std::string backend;  // "cuda" or "cpu"
  std::string name;
  Target target;
  DeviceLimits limits;
  int64_t capacity_bytes;
};

// Thread-safe. It outlives all that it makes.
class Backend {
 public:
  virtual ~Backend() = default;

  virtual const DeviceInfo& info() const = 0;
  virtual int64_t bytes_in_use() const = 0;
  virtual absl::StatusOr<std::unique_ptr<Queue>> NewQueue() = 0;
  virtual absl::StatusOr<std::shared_ptr<const Code>> Compile(const Source& source) = 0;
  // Compiles or loads `module`, and lets its kernel have that much dynamic shared memory.
  virtual absl::StatusOr<std::shared_ptr<const UserKernel>> LoadKernel(const Module& module,
                                                                       const std::string& entry,
                                                                       unsigned shared_bytes) = 0;
  virtual absl::StatusOr<int64_t> SortScratchBytes(const SortJob& job) = 0;
  virtual absl::StatusOr<std::unique_ptr<Instance>> Instantiate(const Job& job) = 0;
  // Sets a 32-bit word to 1 at once, even while kernels are running.
  virtual absl::Status Signal(uint64_t address) = 0;
};

}  // namespace reprise

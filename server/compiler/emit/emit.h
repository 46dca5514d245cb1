// Prints a plan as source. Every name in it is generated: no user's text gets in.
#pragma once

#include <string>
#include <vector>

#include "server/base/status.h"
#include "server/compiler/ir/plan/plan.h"

namespace reprise {

enum class Target { kCuda, kCpu };

// What one 64-bit word of a kernel's argument holds.
struct KernelArgument {
  enum Kind {
    kState,
    kArray,     // the address of symbol `id`
    kHost,      // the value of symbol `id`
    kDim,       // the size `id`
    kPartials,  // the address of the partial results of value `id`
    kBlocks,    // of the kernel that has stage `id`
    kLanes,     // of this kernel's fused loop `id`
    kLongRows,  // these seven describe the rows whose offsets are symbol `id`
    kLongCount,
    kLongThreshold,
    kRowGroupStarts,
    kRowGroupColumns,
    kPieces,
    kPieceCount,
    kConditional,  // the handle of the node that this kernel arms or disarms
    kSlots,        // the address of what a region's blocks post at barriers
    kRangeLength,  // how much of the size `id` each block of this region takes
    kKeptAt,       // where in shared memory `loop` keeps symbol `id`, or -1
  };
  Kind kind;
  int id = kNone;
  int loop = kNone;
  auto operator<=>(const KernelArgument&) const = default;
};

// Unit k is the kernel KernelName(k). There is also kBeginKernel, which starts a time slice. It
// takes the state's address, the time slice's length in nanoseconds, and the slots' address and
// words.
struct Source {
  std::string text;                                    // what follows the target's prelude
  std::vector<std::vector<KernelArgument>> arguments;  // by unit
  std::vector<int> sites;                              // from Control::site to Program::sites
};

inline constexpr char kBeginKernel[] = "begin_time_slice";
// On a GPU: takes the same, and stands in a node that has nothing to launch.
inline constexpr char kEmptyKernel[] = "nothing";
// On a GPU: sets a guard that no other kernel can. It takes the state's address, the handle and the
// basic block.
inline constexpr char kGuardKernel[] = "guard";
std::string KernelName(int unit);

absl::StatusOr<Source> Emit(const Plan& plan, Target target);

}  // namespace reprise

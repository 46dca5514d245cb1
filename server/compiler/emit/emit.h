// Prints a plan as source. Every name in it is generated: no user's text gets in.
#pragma once

#include <set>
#include <string>
#include <vector>

#include "server/base/status.h"
#include "server/compiler/plan/plan.h"

namespace reprise {

enum class Target { kCuda, kCpu };

// What one 64-bit word of a kernel's argument holds.
struct Word {
  enum Kind {
    kState,
    kArray,     // the address of symbol `id`
    kHost,      // the value of symbol `id`
    kDim,       // the size `id`
    kPartials,  // the address of the partial results of value `id`
    kBlocks,    // of stage `id`
    kLanes,     // of this stage's sweep `id`
    kLongRows,  // these three describe the rows whose offsets are symbol `id`
    kLongCount,
    kLongThreshold,
    kConditional,  // the handle of the node that this stage arms or disarms
  };
  Kind kind;
  int id = kNone;
  auto operator<=>(const Word&) const = default;
};

// Stage k is the kernel KernelName(k). There is also kBeginKernel, which starts a slice and
// takes the state's address and the slice's length in nanoseconds.
struct Source {
  std::string text;                          // what follows the target's prelude
  std::vector<std::vector<Word>> arguments;  // by stage
  std::vector<int> sites;                    // from Control::site to Program::sites
};

inline constexpr char kBeginKernel[] = "begin_slice";
// On a GPU: takes the same, and stands in a node that has nothing to launch.
inline constexpr char kEmptyKernel[] = "nothing";
std::string KernelName(int stage);

// `wide` has the sparse matrices whose indices take 64 bits.
absl::StatusOr<Source> Emit(const Plan& plan, Target target, const std::set<int>& wide);

}  // namespace reprise

// What a replay holds between two passes, under the names in its source.
//
// It follows from the program alone, so all plans agree on it, whatever their variant and device.
#pragma once

#include <map>
#include <memory>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "server/base/status.h"
#include "server/compiler/ir/element/lowered.h"

namespace reprise {

// An array or a scalar.
struct Held {
  std::string name;
  int symbol;             // the program's, unless `bound_of` is set
  int imaginary = kNone;  // of a complex one that is two symbols
  int bound_of = kNone;   // the loop whose LoopBlocks::least or `most` it is
  bool most = false;
};

// Beside the numbers of loops, which are those of every plan.
inline constexpr int kAtStart = -1;
inline constexpr int kAtEnd = -2;

// Its constructor counts against the thread's Budget.
class StateMap {
 public:
  explicit StateMap(std::shared_ptr<const SettledProgram> program);

  const Lowered& lowered() const { return lowered_; }

  // A resumable loop's name, with "#2" after the second of that name, and so on.
  const std::string& KeyOf(int loop) const { return keys_[loop]; }
  // kNone if no resumable loop has it.
  int LoopOf(std::string_view key) const;
  // The loops around it, outermost first, and then itself.
  std::vector<int> Nest(int loop) const;

  // All that is needed to go on with a pass of a resumable loop, or from kAtStart or kAtEnd.
  std::vector<Held> Needed(int point) const;
  // What the name means after a pass of a resumable loop.
  absl::StatusOr<Held> Find(int loop, std::string_view name) const;
  // Those after whose passes snapshots are taken. `wanted` is a key, a name, or empty.
  absl::StatusOr<std::vector<int>> Watched(std::string_view wanted,
                                           const std::vector<std::string>& names) const;

 private:
  // Whether Loop::carried and Loop::checked have the last word on it.
  bool IsDraftsOwn(int symbol) const;
  bool Survives(int loop, int symbol) const;
  std::string OthersIn(int loop) const;
  // By symbol, the first name that it has.
  std::map<int, Held> NamesAt(int loop) const;

  Lowered lowered_;
  std::map<int, std::vector<int>> live_;
  std::vector<std::string> keys_;
  std::set<int> counters_;
};

}  // namespace reprise

// Verifies what each pass makes, and keeps some of it as text: for tests, and for `explain --ir`.
#pragma once

#include <map>
#include <set>
#include <string>
#include <utility>

#include "absl/status/status.h"
#include "server/compiler/ir/element/lowered.h"
#include "server/compiler/ir/plan/plan.h"

namespace reprise {

enum class Pass {
  // They give the array IR.
  kCheck,
  kEdges,
  kStoreOperands,
  kInPlace,
  // They give the element IR.
  kLower,
  kDeadCode,
  kShortFolds,
  kOuterArrays,
  kLongFolds,
  kRecompute,
  kSwap,
  // They give a plan.
  kFuse,
  kShapeLoops,
  kUnroll,
  kGuards,
  kRegions,
};

class PassLog {
 public:
  explicit PassLog(std::set<Pass> printed = {}) : printed_(std::move(printed)) {}

  void Note(Pass pass, const Program& program);
  void Note(Pass pass, const Lowered& lowered);
  void Note(Pass pass, const Plan& plan);

  // The first fault that a verifier has found.
  const absl::Status& status() const { return status_; }
  // After the last run of a printed pass. Empty if it did not run.
  const std::string& TextAfter(Pass pass) { return texts_[pass]; }

 private:
  template <typename Ir>
  void Record(Pass pass, const Ir& ir);

  const std::set<Pass> printed_;
  std::map<Pass, std::string> texts_;
  absl::Status status_;
};

}  // namespace reprise

#include "server/compiler/passes/pipeline.h"

#include <utility>

#include "server/compiler/ir/element/scale.h"
#include "server/compiler/lower/lower.h"
#include "server/compiler/passes/array/contractions.h"
#include "server/compiler/passes/array/edges.h"
#include "server/compiler/passes/array/in_place.h"
#include "server/compiler/passes/element/dead_code.h"
#include "server/compiler/passes/element/long_folds.h"
#include "server/compiler/passes/element/outer_arrays.h"
#include "server/compiler/passes/element/recompute.h"
#include "server/compiler/passes/element/rotations.h"
#include "server/compiler/passes/element/short_folds.h"
#include "server/compiler/passes/element/swap.h"
#include "server/compiler/passes/loops/shape_loops.h"
#include "server/compiler/passes/stages/fuse.h"
#include "server/compiler/passes/stages/groups.h"
#include "server/compiler/passes/stages/regions.h"
#include "server/compiler/passes/stages/unroll.h"

namespace reprise {
namespace {

template <typename Ir>
void Note(PassLog* log, Pass pass, const Ir& ir) {
  if (log != nullptr) log->Note(pass, ir);
}

template <typename Ir>
void Run(PassLog* log, Pass pass, void (&change)(Ir&), Ir& ir) {
  change(ir);
  Note(log, pass, ir);
}

}  // namespace

std::shared_ptr<const SettledProgram> Settle(Program program, PassLog* log) {
  Note(log, Pass::kCheck, program);
  Run(log, Pass::kEdges, InferEdges, program);
  Run(log, Pass::kStoreOperands, StoreOperands, program);
  Run(log, Pass::kInPlace, SeparateOverlaps, program);
  std::vector<int> worth_repacking = WorthRepacking(program);
  SettledProgram settled = {std::move(program), std::move(worth_repacking)};
  AddPartCounts(settled);
  return std::make_shared<const SettledProgram>(std::move(settled));
}

Plan MakePlan(std::shared_ptr<const SettledProgram> program, Variant variant, PassLog* log) {
  Lowered lowered = Lower(std::move(program), std::move(variant));
  Note(log, Pass::kLower, lowered);
  Run(log, Pass::kDeadCode, DropDeadCode, lowered);
  if (IsTuned(lowered)) {
    Run(log, Pass::kShortFolds, UnrollShortFolds, lowered);
    Run(log, Pass::kOuterArrays, InlineOuterArrays, lowered);
    Run(log, Pass::kDeadCode, DropDeadCode, lowered);
    Run(log, Pass::kLongFolds, SplitLongFolds, lowered);
  }
  if (lowered.variant.fuse && lowered.variant.recompute) {
    Run(log, Pass::kRecompute, Recompute, lowered);
    Run(log, Pass::kDeadCode, DropDeadCode, lowered);
  }
  if (lowered.variant.fuse) Run(log, Pass::kSwap, SwapInsteadOfCopying, lowered);

  if (!lowered.program->rotations.empty()) LocateRotations(lowered);
  Plan plan = Fuse(std::move(lowered));
  Note(log, Pass::kFuse, plan);
  if (IsTuned(plan)) Run(log, Pass::kShapeLoops, ShapeLoops, plan);
  Run(log, Pass::kUnroll, Unroll, plan);
  Run(log, Pass::kGuards, DropNeedlessGuards, plan);
  if (plan.variant.resident) Run(log, Pass::kRegions, FormRegions, plan);
  return plan;
}

}  // namespace reprise

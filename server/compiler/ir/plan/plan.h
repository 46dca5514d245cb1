// A program as kernels. The plan is plain data: it depends on the program and on its variant.
//
// A basic block is a chain of *stages*, one kernel each, which return at once unless the program
// counter names their basic block. Its last stage also runs the exit. Every thread of a stage
// computes the values it needs, finishing the reductions of earlier stages.
//
// In `resident` mode a *region*, a range of basic blocks, is one kernel. Its stages are parted by
// barriers, and every thread keeps the homes and the counter in registers and runs the exits.
#pragma once

#include <algorithm>
#include <map>
#include <set>
#include <vector>

#include "server/compiler/ir/element/control_flow.h"
#include "server/compiler/ir/plan/loop_shapes.h"

namespace reprise {

struct PlacedValue : Value {
  int word = kNone;   // where in the state it waits for a later stage
  int stage = kNone;  // for a reduction: the stage that writes its partial results
};

// Ops over one domain, fused into one loop.
struct FusedLoop {
  std::vector<Range> domain;
  ExprPtr guard;
  std::vector<Op> ops;
  // The outermost reductions inside an element. A team of threads shares each.
  std::vector<ExprPtr> folds;
  int rows = kNone;  // if the elements are a sparse matrix's rows: the symbol of its offsets
  // The sums over a grouped matrix's rows that every element takes, each over its own row.
  std::vector<ExprPtr> grouped_sums = {};
  bool bounded = false;  // it goes through an array in memory, which bounds its length
  int pack = 1;          // on a GPU, how many neighbouring elements a thread loads at once
  LoopShape shape = {};
};

// How a kernel, or its exit, comes by the values it uses. In this order.
struct Scalars {
  std::vector<int> from_home;
  std::vector<int> from_state;
  std::vector<Op> finishes;  // reductions of earlier stages
  std::vector<Op> steps;
};

struct Stage {
  int basic_block;
  Scalars scalars;
  std::vector<int> spills;  // values to leave for later stages
  std::vector<FusedLoop> fused_loops;
  bool barrier = false;    // in a region: a barrier follows it,
  bool publishes = false;  // which lets other blocks see what has been stored
};

inline bool HasProducts(const Stage& stage) {
  return std::ranges::any_of(stage.fused_loops, [](const FusedLoop& fused) {
    return std::holds_alternative<Products>(fused.shape);
  });
}

struct BasicBlock : BlockFrame {
  // Its group does not read the program counter, so it is in an if node wherever that could be
  // elsewhere.
  bool guarded = false;
  // A later group counts on its running to its end, so it ignores the stop word.
  bool runs_on = false;

  int first_stage = 0;
  int last_stage = 0;
  Scalars exit_scalars = {};
};

struct PlannedLoop : LoopBlocks {
  int unroll = 1;
  int record = 0;  // where in the state its LoopRecord starts
  bool resident = false;
  // What each block of its region may hold in shared memory while the loop runs: arrays, and
  // grouped matrices by the symbol of their offsets.
  std::vector<int> kept = {};

  // A sample is the loop's number, `depth + 1` counts and the monitors.
  int SampleWords() const { return 2 + depth + source->monitors.size(); }
};

// What one kernel runs: a stage, or a region's stages.
struct Unit {
  int first_stage;
  int last_stage;
};

struct Plan : ControlFlow<BasicBlock, PlannedLoop, PlacedValue> {
  std::vector<Stage> stages;
  std::vector<Unit> units;  // in order; every stage is in one

  // The state is 64-bit words: Control and the loop records (the header), the homes of scalars, the
  // monitor log, and spilled values. A replay starts with zeros up to the log.
  int header_words = 0;
  std::map<int, int> homes;  // scalar temporary -> word
  int log_start = 0;
  int log_words = 0;
  int state_words = 0;
  // Array temporary -> the one whose memory it uses. The others never reach memory.
  std::map<int, int> storage;
  // The parts of sparse matrices that some kernel uses.
  std::vector<int> parts;
  // On a CPU, the functions that come from the library of vector maths, wherever they are called.
  std::set<Function> vectorised;

  int UnitOf(int stage) const {
    return std::ranges::lower_bound(units, stage, {}, &Unit::last_stage) - units.begin();
  }
  // The last basic block that runs together with this one: itself, or the end of its region.
  int RunsThrough(int basic_block) const {
    return stages[units[UnitOf(basic_blocks[basic_block].last_stage)].last_stage].basic_block;
  }
};

}  // namespace reprise

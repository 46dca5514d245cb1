// A program as kernels. The plan is plain data: it depends on the program and on a small variant
// key, but on no extent or parameter value.
//
// Control flow cuts the program into straight-line *basic blocks*, numbered in program order, so a
// loop is a range of them. The device keeps a program counter: the basic block to run next. A basic
// block is a chain of *stages*, one kernel each, which return at once unless the counter names
// their basic block. Its last stage also runs the *exit*, which moves the counter. Branches, the
// end of an unrolled loop, failure, and leaving and resuming a time slice are all just values of
// that counter.
//
// Within a basic block, scalars are *values* that are assigned once. Every thread of a stage
// computes the ones it needs, finishing the reductions of earlier stages. Only the exit writes a
// scalar's home, so no thread reads what another is writing.
//
// In `resident` mode a *region*, a range of basic blocks, is one kernel. Its stages are parted by
// barriers, and every thread keeps the homes and the counter in registers and runs the exits.
#pragma once

#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "server/compiler/ir/array/program.h"

namespace reprise {

// How products read a sparse matrix, or its transpose. See kernels/common/layouts.h.
enum class Layout {
  kRows,       // compressed rows, as the client sent them
  kSplitRows,  // the same, with long rows cut into pieces that are summed first
  kDiagonals,  // row groups in which all rows share their distances to the diagonal
  kShortEll,   // row groups with a 16-bit distance for each entry
  kEll,        // the same with 32 bits
};
inline bool HasRowGroups(Layout layout) { return layout >= Layout::kDiagonals; }

struct Variant {
  bool fuse = true;    // without it, every array operation gets a stage of its own
  bool repack = true;  // whether a matrix may get another layout
  bool resident = false;
  bool recompute = false;              // see recompute.h
  std::map<int, Layout> layouts = {};  // by the symbol of the row offsets; none is kRows
  std::set<int> wide = {};             // the sparse matrices whose indices take 64 bits

  bool operator==(const Variant&) const = default;
};

struct Op {
  enum Kind {
    kStep,    // result = value
    kMap,     // target = value, over the domain
    kReduce,  // result = the reducer of value, over the domain
    kBlock,   // run the statements in value, over the domain
    kTotals,  // result = the reducer of value, for each chunk of the domain
    kScan,    // target = the scan of value, given those `totals`
    kRepack,  // target = the entries `value` of the matrix `rows`, in row groups
    kPieces,  // target = the sums of value, a term for each entry, over the pieces of `rows`
  };
  Kind kind = kStep;
  std::vector<Range> domain = {};  // of the axis variables
  ExprPtr guard = {};              // if set, a value that must hold for the op to run
  ExprPtr value = {};
  ExprPtr target = {};  // a kLoad; null if nothing reads the store
  std::string_view reducer = {};
  int result = kNone;  // for a map: the element, which later ops of its fused loop may use
  int group = 0;       // see BasicBlock::after
  std::string text = {};
  Scan scan = {};
  int totals = kNone;
  std::optional<Segments> segments = {};
  int rows = kNone;  // the symbol of the row offsets

  // Whether it needs a loop of its own.
  bool alone() const { return kind >= kBlock || segments; }
};

struct Value {
  Type type;
  int symbol = kNone;  // whose home holds it when the basic block starts
  int word = kNone;    // where in the state it waits for a later stage
  int stage = kNone;   // for a reduction: the stage that writes its partial results
};

// One check of a loop.
struct LoopCheck {
  int loop;
  bool after_pass;  // as opposed to on entry
  ExprPtr due;      // whether min_iterations are done; the rest is evaluated only then
  ExprPtr until;
  ExprPtr abort_if;  // see Loop
  ExprPtr at_cap;
  std::vector<ExprPtr> iterations;  // of the loops around it, outermost first, then its own
  std::vector<ExprPtr> monitors;
};

// The end of a basic block, run by one thread.
struct Exit {
  std::map<int, ExprPtr> commits;  // scalar symbol -> its new contents
  std::optional<LoopCheck> check;  // goes on to the loop's first basic block, or past its last
  ExprPtr condition;               // else goes to `next` unless this is set and false
  int next = kNone;                // the number of basic blocks stands for the end
  int otherwise = kNone;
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

// A library call, in a group of them.
struct Member {
  const Node* node;
  std::vector<int> after = {};  // the members that it follows, but not through others
  int scratch = kNone;          // if it needs any: calls with the same number never run at once

  const LibraryCall& call() const { return std::get<LibraryCall>(node->content); }
};

struct BasicBlock {
  // These run before its stages, side by side as far as their edges allow. They do not read the
  // program counter, so they are `guarded` by an if node wherever that could be elsewhere.
  std::vector<Member> group;
  bool guarded = false;
  // A later group counts on its running to its end, so it ignores the stop word.
  bool runs_on = false;

  // Before fusion. Ops of group g follow all those of the groups after[g].
  std::vector<Op> ops;
  std::vector<std::vector<int>> after;

  int depth = 0;                // the loops around it
  std::map<int, int> parities;  // swapped array -> the value that says whether it is elsewhere

  int first_stage = 0;
  int last_stage = 0;
  Scalars exit_scalars;
  Exit exit;
};

struct PlannedLoop {
  const Loop* source;
  int first = 0;  // basic blocks
  int last = 0;
  // If it has `restart` nodes, they are the basic blocks from this one up to `first`, and end with
  // the check that counts. The check after a pass leaves to basic block `last + 1`, which jumps
  // back here.
  int restart = kNone;
  int depth = 0;
  int unroll = 1;
  int record = 0;  // where in the state its LoopRecord starts
  bool resident = false;
  // What each block of its region may hold in shared memory while the loop runs: arrays, and
  // grouped matrices by the symbol of their offsets.
  std::vector<int> kept = {};

  // All its basic blocks are [begin, end).
  int begin() const { return restart == kNone ? first : restart; }
  int end() const { return last + (restart == kNone ? 1 : 2); }
  // Where a check goes on when it makes no pass.
  int After(const LoopCheck& check) const { return check.after_pass ? last + 1 : end(); }

  // A sample is the loop's number, `depth + 1` counts and the monitors.
  int SampleWords() const { return 2 + depth + source->monitors.size(); }
};

// Two arrays that trade their memory instead of being copied. They are in each other's while the
// scalar `parity` is true.
struct Swap {
  int partner;
  int parity;
};

// What one kernel runs: a stage, or a region's stages.
struct Unit {
  int first_stage;
  int last_stage;
};

struct Plan {
  std::shared_ptr<const Program> program;
  Variant variant;
  std::vector<Symbol> symbols;  // the program's, then hidden temporaries
  std::vector<Value> values;
  std::vector<BasicBlock> basic_blocks;
  std::vector<Stage> stages;
  std::vector<PlannedLoop> loops;  // in the order of their first basic blocks
  std::vector<Unit> units;         // in order; every stage is in one
  std::map<int, Swap> swaps;       // by each of the two arrays
  // The temporaries whose size follows from a layout, not from their shape: to its row offsets.
  std::map<int, int> repacked;

  // The state is 64-bit words: Control and the loop records (the header), the homes of scalars, the
  // monitor log, and spilled values. A replay starts with zeros up to the log.
  int header_words = 0;
  std::map<int, int> homes;  // scalar temporary -> word
  int log_start = 0;
  int log_words = 0;
  int state_words = 0;
  // Array temporary -> the one whose memory it uses. The others never reach memory.
  std::map<int, int> storage;
  // See products.h.
  std::vector<int> worth_repacking;
  // The parts of sparse matrices that some kernel uses.
  std::vector<int> parts;

  // kNone if no loop does.
  int LoopStartingAt(int basic_block) const;
  int LoopEndingAt(int basic_block) const;
  int LoopRestartingAt(int basic_block) const;
  // The basic blocks that may run next.
  std::vector<int> Successors(int basic_block) const;
  Layout LayoutOf(int offsets) const;
  int UnitOf(int stage) const;
  // The last basic block that runs together with `basic block`: itself, or the end of its region.
  int RunsThrough(int basic_block) const;
};

// With no more than `fuse` and `repack` set, it is the *general* plan, which holds for any
// arguments. choose.h starts from that once they are known.
Plan MakePlan(std::shared_ptr<const Program> program, Variant variant);

}  // namespace reprise

// The operations of the element IR, and the exits of its basic blocks.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "server/compiler/ir/expr.h"

namespace reprise {

// How a scan combines its terms.
struct Prefixes {
  static constexpr int kVariable = 1;

  Reducer reducer = Reducer::kSum;
  bool exclusive = false;
  ExprPtr stored = {};  // what goes to the target, in terms of kVariable, the prefix
};

// Says that each element of a map reduces one segment of an array.
struct Segments {
  int offsets;  // symbols
  int input;
  ExprPtr longest;  // what a guarantee says, if the host can evaluate it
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
  Reducer reducer = Reducer::kSum;
  int result = kNone;  // for a map: the element, which later ops of its fused loop may use
  int node = 0;        // see LoweredBlock::after
  std::string text = {};
  Prefixes prefixes = {};
  int totals = kNone;
  std::optional<Segments> segments = {};
  int rows = kNone;  // the symbol of the row offsets

  // Whether a function of kernels/ runs its loop.
  bool primitive() const {
    return kind == kTotals || kind == kScan || kind == kRepack || kind == kPieces;
  }
  // Whether it needs a loop of its own.
  bool alone() const { return kind == kBlock || primitive() || segments; }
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
  std::map<int, ExprPtr> leaves = {};  // the loops that it jumps out of, and their iterations
  bool may_restore = false;            // it pauses if Control::restoring is set
};

}  // namespace reprise

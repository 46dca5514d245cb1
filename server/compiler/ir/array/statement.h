// The statements of the array IR. Each reads all that it needs before it writes.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "server/compiler/ir/array/array.h"

namespace reprise {

// target = value. The target is a symbol's contents or a view of them. The value has its type, and
// its shape or none.
struct Update {
  ArrayPtr target;
  ArrayPtr value;
};

// The same for a target that is a Gather. Where positions repeat, any one of the values is
// stored, unless they are combined.
struct Scatter {
  ArrayPtr target;
  ArrayPtr value;
  std::optional<Function> combine = {};  // kAdd, or kMaximum of I64
};

// How the elements of a vector are combined: each is cast to `type`, and each result from that to
// the target's.
struct Combining {
  Reducer reducer;
  Type type;
  int term_site = kNone;
  int result_site = kNone;
};

// The running results over `input`. Both arrays are a symbol's contents.
struct Scan {
  ArrayPtr target;
  ArrayPtr input;
  Combining combining;
  bool exclusive = false;
};

// Element k of the target combines `input` from offsets[k] up to offsets[k + 1]. All three are a
// symbol's contents.
struct SegmentedReduce {
  ArrayPtr target;
  ArrayPtr input;
  ArrayPtr offsets;
  ArrayPtr longest;  // what a guarantee says of the segments; may be null
  Combining combining;
  struct Sites {
    int too_large = kNone;  // for an I64
    int negative = kNone;
    int falling = kNone;
    int past_the_end = kNone;
    int too_long = kNone;
  } sites;
};

// What an item of a Parallel block does. All its arrays are scalars, and stores happen at once.
struct Step;
using Steps = std::vector<Step>;

namespace step {

struct Set {
  int variable;
  ArrayPtr value;
};
struct Store {
  ArrayPtr target;
  ArrayPtr value;
};
// Other items may do the same to the element. With a `site`, the value may be wider than the
// target, and it fails there if the result does not fit. Without one, `function` is kAdd, or
// kMaximum of I64.
struct Accumulate {
  ArrayPtr target;
  ArrayPtr value;
  Function function = Function::kAdd;  // or kSubtract
  int site = kNone;
};
struct If {
  ArrayPtr condition;
  Steps then;
  Steps otherwise;
};
// `variable` runs over [begin, end).
struct For {
  int variable;
  ArrayPtr begin;
  ArrayPtr end;
  Steps body;
};
struct Break {};

// Goes on at the Label, which comes later in its own list or in one around it. Both take their
// number from the variables.
struct Jump {
  int label;
};

struct Label {
  int label;
};

}  // namespace step

struct Step {
  std::variant<step::Set, step::Store, step::Accumulate, step::If, step::For, step::Break,
               step::Jump, step::Label>
      what;
};

// A `prange` block: the passes of `items` run in no fixed order.
struct Parallel {
  step::For items;
};

struct Statement {
  std::variant<Update, Scatter, Scan, SegmentedReduce, Parallel> what;
  std::string text;  // for the user
};

// Calls `visit` on each whole array that the statement holds, and says whether it is a target.
void VisitArrays(const Statement& statement,
                 const std::function<void(const ArrayPtr&, bool written)>& visit);
// The symbols, with repeats.
std::vector<int> WrittenBy(const Statement& statement);

}  // namespace reprise

// The array IR of a whole graph: its symbols and sizes, and its nodes, which hold statements and
// structured control flow.
#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "server/compiler/ir/array/library_call.h"
#include "server/compiler/ir/array/statement.h"
#include "server/compiler/ir/expr.h"
#include "server/compiler/ir/linear.h"

namespace reprise {

// The arrays that a sparse matrix is stored as: compressed rows, and the same for its transpose,
// whose entry k is entry kTransposedOrder[k] of the matrix.
enum class Part {
  kValues,
  kOffsets,
  kColumns,
  kTransposedOffsets,
  kTransposedColumns,
  kTransposedOrder
};
inline constexpr int kPartCount = 6;

constexpr bool IsOfTranspose(Part part) {
  return part == Part::kTransposedOffsets || part == Part::kTransposedColumns ||
         part == Part::kTransposedOrder;
}

struct Symbol {
  enum Role {
    kParam,
    kExtent,  // a name in a shape that is no parameter, or a matrix's number of entries
    kBuffer,
    kPart,  // one array of the sparse buffer `matrix`
    kTemporary,
  };
  std::string name;
  Role role = kTemporary;
  Type type = Type::kF64;
  Shape shape = {};
  // Its last axis has the two parts of a complex number. For a sparse matrix, that of its values
  // has.
  bool complex = false;
  bool hidden = false;   // the compiler made it, and its name may repeat
  bool drafted = false;  // it comes from Python, where a part of an array may be its first store

  Number value = 0.0;     // kParam: the default
  bool extent = false;    // kParam and kExtent: some shape names it
  ExprPtr formula = {};   // kExtent: if it is no input, how it follows from earlier symbols
  bool required = false;  // kBuffer
  bool written = false;   // kBuffer: by some node
  bool set_up = false;    // kBuffer and kExtent: a SetUp gives it, not the client

  // A sparse kBuffer: its parts are the symbols first_part + Part, and `transposed` is the
  // temporary that holds its transpose's values, if the graph uses that.
  int first_part = kNone;
  int nonzeros = kNone;
  int transposed = kNone;

  int matrix = kNone;  // kPart
  Part part = Part::kValues;

  int rotation = kNone;  // if it is one of the `names` of that Rotation
  bool rotates = false;  // it is one of the `names` or the `arrays` of a Rotation

  ElementType element() const { return {type, complex}; }
  bool sparse() const { return first_part != kNone; }
  int PartSymbol(Part which) const { return first_part + static_cast<int>(which); }
};

// The symbols that hold the compressed rows of a sparse matrix, or of its transpose.
struct SparseRows {
  int offsets;
  int columns;
  int values;
};
SparseRows RowsOf(const Symbol& matrix, bool transposed);

// Arrays that trade their names in a loop, as in `u, v = v, u`. names[j] has no memory: it stands
// for arrays[(j + turn) % size], by what the scalar `turn` holds as a basic block starts. No basic
// block uses both a name and an array.
struct Rotation {
  std::vector<int> names;
  std::vector<int> arrays;
  int turn;
};

// A size that the host can compute from parameters and extents.
struct Dim {
  ExprPtr expr;
  std::string text;
  // The least of the dims that `constraints` make equal to this one.
  int representative;
  // If it is `factor * extent + offset` for one extent, that extent.
  int extent = kNone;
  int64_t factor = 0;
  int64_t offset = 0;
  // If set, the size is this scalar, and `expr` only bounds it. Memory is laid out for the bound.
  ArrayPtr length = {};
};

// Two dims that must turn out equal.
struct Constraint {
  int left;
  int right;
  std::string where;
  std::string left_text;
  std::string right_text;
};

// A place that can fail during a replay. In `what`, $0 and $1 stand for two integers that the
// device records, and $2 for the first of them as a float.
struct Site {
  int where;  // index into Program::places
  std::string what;
  // A failure is an error, or ends the replay with one of these two reasons.
  enum Outcome { kError, kAborted, kNonFinite } outcome = kError;
};

struct Node;
using Nodes = std::vector<Node>;

struct Compute {
  std::vector<Statement> statements;
};

struct Monitor {
  std::string name;
  ArrayPtr value;
  int64_t every;
};

// A variable of a program, as a pass of a loop starts.
struct Alias {
  std::string name;
  int symbol;             // whose memory it is in, or kNone
  bool whole = false;     // it is all of that
  int imaginary = kNone;  // of a complex one that is two symbols
};

struct Loop {
  std::string name;
  Nodes restart;  // they hold no loop
  Nodes body;
  ArrayPtr until;  // may be null
  // May be null. It gives 0, or which of `abort_messages` applies, counted from 1.
  ArrayPtr abort_if;
  std::vector<std::string> abort_messages;
  ArrayPtr done;  // may be null; it counts as reaching max_iterations
  ArrayPtr max_iterations;
  ArrayPtr min_iterations;
  std::vector<Monitor> monitors;
  bool may_fail = false;
  bool listed = true;       // in a result
  int bounds_site = kNone;  // min_iterations above max_iterations
  // Hidden scalars.
  int iteration = kNone;
  int converged = kNone;

  // It is the source's own, and so the same on any device. Only these take checkpoints.
  bool resumable = true;
  std::vector<Alias> aliases;
  // The `drafted` symbols that are live as a pass starts, and at the check after one. Both rise.
  std::vector<int> carried;
  std::vector<int> checked;
  // If proofs rest on its counter: that goes by `stride` through this many values.
  std::optional<Linear> span;
  int64_t stride = 1;
  // If a pass makes many iterations: a scalar that the host may set, at whose multiples it ends.
  int period = kNone;
};

struct Branch {
  ArrayPtr condition;
  Nodes then_nodes;
  Nodes else_nodes;
};

// Goes on at the Label, which comes later in its own list or in one around it.
struct Jump {
  int label;  // kNone for the end of the replay
};

// It also parts two basic blocks.
struct Label {
  int label;
};

// An `empty` or a `barrier` node.
struct Marker {};

struct Node {
  std::string path;  // "solve/1"
  // What matches it with a node of another graph: its name, or "#k" for the k-th unnamed one.
  std::string key;
  std::string kind;  // the description's field: "compute", "loop", ...
  std::variant<Marker, Compute, Loop, Branch, LibraryCall, Jump, Label> content;

  // Positions in its list, all earlier. Only a SettledProgram has `edges` and `wall`.
  // `edges` gives every "must precede", directly or through
  // other nodes, and includes `after`.
  std::vector<int> after;
  std::vector<int> edges;
  bool wall = false;  // it follows all earlier nodes and precedes all later ones
};

// Work on the host before a replay. Its results are the inputs whose names start with its own.
struct SetUp {
  std::string name;  // "amg(A)"
  std::shared_ptr<const Callee> callee;
  // Buffers.
  int matrix;
  bool transposed = false;
  int dense = kNone;
};

struct Program {
  std::string name;
  std::vector<Symbol> symbols;
  std::map<std::string, int, std::less<>> inputs;  // parameters, extents and buffers by name
  std::vector<Dim> dims;
  std::vector<Constraint> constraints;
  // What it assumes of its arguments: truth values for EvaluateNumber. Others need another program.
  std::vector<ExprPtr> guards;
  // What its proofs assume of its scalars. Each is at least 0 once its last symbol is assigned.
  std::vector<Linear> facts;
  std::vector<int> derived;  // the symbols that have a formula, rising
  std::vector<Rotation> rotations;
  std::vector<SetUp> set_ups;
  std::vector<std::string> places;  // `cg.txtpb:14: node "solve/1": ...`
  std::vector<Site> sites;
  std::vector<std::string> warnings;  // each starts with its place
  int variables = 0;                  // the number of variable ids in use
  Nodes nodes;

  // Whether two dims are sure to be equal once the arguments have been accepted.
  bool SameDim(int a, int b) const { return dims[a].representative == dims[b].representative; }
  bool SameShape(const Shape& a, const Shape& b) const;
};

// What the array passes make of a Program. Immutable.
//
// Its nodes have their edges, and every list is in canonical order: the same however independent
// named nodes were listed. No statement but a Parallel block reads what another of its own elements
// writes, and what a contraction reads many times is stored.
struct SettledProgram : Program {
  // The sparse matrices and transposes that may get another layout, by their row offsets.
  std::vector<int> worth_repacking;
  // Constant dims, rising, for the parts that a long reduction may be cut into.
  std::vector<int> part_counts = {};
};

// The value of all that `symbol` holds.
ArrayPtr WholeOf(const std::vector<Symbol>& symbols, int symbol);

// Calls `visit` on each node, in program order and parents first, with the number of loop bodies
// around it.
void VisitNodes(const Nodes& nodes, const std::function<void(const Node&, int depth)>& visit);
void ChangeNodes(Nodes& nodes, const std::function<void(Node&)>& change);

// The arrays that a loop evaluates at each check.
std::vector<ArrayPtr> TestsOf(const Loop& loop);

}  // namespace reprise

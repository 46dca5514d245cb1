// A checked description: typed, with its edges inferred. Immutable once Check has returned it.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "server/compiler/ir/array/library_call.h"
#include "server/compiler/ir/expr.h"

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

struct Symbol {
  enum Role {
    kParam,
    kExtent,  // a name in a shape that is no parameter, or a matrix's number of entries
    kBuffer,
    kPart,       // one array of the sparse buffer `matrix`
    kTemporary,  // the user's, or a hidden one
  };
  std::string name;
  Role role = kTemporary;
  Type type = Type::kF64;
  Shape shape = {};

  Number value = 0.0;     // kParam: the default
  bool extent = false;    // kParam and kExtent: some shape names it
  bool required = false;  // kBuffer
  bool written = false;   // kBuffer: by some node

  // A sparse kBuffer: its parts are the symbols first_part + Part, and `transposed` is the
  // temporary that holds its transpose's values, if the graph uses that.
  int first_part = kNone;
  int nonzeros = kNone;
  int transposed = kNone;

  int matrix = kNone;  // kPart
  Part part = Part::kValues;

  bool sparse() const { return first_part != kNone; }
  int PartSymbol(Part which) const { return first_part + static_cast<int>(which); }
};

// A size that the host can compute from parameters and extents.
struct Dim {
  ExprPtr expr;
  std::string text;
  // The least of the dims that `constraints` make equal to this one.
  int group;
  // If it is `factor * extent + offset` for one extent, that extent.
  int extent = kNone;
  int64_t factor = 0;
  int64_t offset = 0;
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
};

// How a scan combines its terms.
struct Scan {
  std::string_view reducer;
  bool exclusive = false;
  ExprPtr stored;  // what goes to the target, in terms of variable 1, the prefix
};

// Says that each element of a statement reduces one segment of an array.
struct Segments {
  int offsets;  // symbols
  int input;
  ExprPtr longest;  // what a guarantee says, if the host can evaluate it
};

// `domain` runs the axis variables.
struct Statement {
  enum Kind {
    kAssign,  // target = value; the target is a kScalar or a kLoad
    kBlock,   // `value` is the body of a prange
    kScan,    // target = the scan of value
  };
  Kind kind = kAssign;
  std::vector<Range> domain = {};
  ExprPtr target = {};
  ExprPtr value = {};
  std::string text = {};
  Scan scan = {};
  std::optional<Segments> segments = {};
};

// The arrays and the scalar that a statement writes.
inline std::vector<int> WrittenBy(const Statement& statement) {
  if (statement.target) return {statement.target->id};
  std::vector<int> written;
  VisitStores(statement.value, [&](const Expr& target) { written.push_back(target.id); });
  return written;
}

struct Node;
using Nodes = std::vector<Node>;

struct Compute {
  std::vector<Statement> statements;
};

struct Monitor {
  std::string name;
  ExprPtr value;
  int64_t every;
};

struct Loop {
  std::string name;
  Nodes restart;  // they hold no loop
  Nodes body;
  ExprPtr until;  // may be null
  // May be null. It gives 0, or which of `abort_messages` applies, counted from 1.
  ExprPtr abort_if;
  std::vector<std::string> abort_messages;
  ExprPtr max_iterations;
  ExprPtr min_iterations;
  std::vector<Monitor> monitors;
  bool may_fail = false;
  int bounds_site = kNone;  // min_iterations above max_iterations
  // Hidden scalars.
  int iteration = kNone;
  int converged = kNone;
};

struct Branch {
  ExprPtr condition;
  Nodes then_nodes;
  Nodes else_nodes;
};

// An `empty` or a `barrier` node.
struct Marker {};

struct Node {
  std::string path;  // "solve/1"
  // What matches it with a node of another graph: its name, or "#k" for the k-th unnamed one.
  std::string key;
  std::string kind;  // the description's field: "compute", "loop", ...
  std::variant<Marker, Compute, Loop, Branch, LibraryCall> content;

  // Positions in its list, all earlier. `edges` gives every "must precede", directly or through
  // other nodes, and includes `after`.
  std::vector<int> after;
  std::vector<int> edges;
  bool wall = false;  // it follows all earlier nodes and precedes all later ones
};

struct Program {
  std::string name;
  std::vector<Symbol> symbols;
  std::map<std::string, int, std::less<>> inputs;  // parameters, extents and buffers by name
  std::vector<Dim> dims;
  std::vector<Constraint> constraints;
  std::vector<std::string> places;  // `cg.txtpb:14: node "solve/1": ...`
  std::vector<Site> sites;
  std::vector<std::string> warnings;  // each starts with its place
  int variables = 0;                  // the number of variable ids in use
  // Every list is in canonical order: the same however independent named nodes were listed.
  Nodes nodes;
};

}  // namespace reprise

// A test program as a tree of plain data. It shares nothing with the daemon's compiler.
#ifndef REPRISE_TESTS_ORACLE_PROGRAM_H_
#define REPRISE_TESTS_ORACLE_PROGRAM_H_

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "tests/oracle/value.h"

namespace reprise::oracle {

// The length of an axis: n, n + 2, m, k, 40 * n, n + 1, k + 1, or a sparse matrix's number of
// entries.
enum class Axis { kN, kPadded, kM, kK, kWide, kBordersOfN, kBordersOfK, kEntries };
using Shape = std::vector<Axis>;

// The extents and parameters that every program has.
enum class Parameter { kN, kM, kK, kScale, kOffset, kTrap };

struct Variable {
  enum class Role {
    kBuffer,     // Starts with small values, and floats in it stay small and dyadic.
    kTemporary,  // Undeclared, and kept small in the same way.
    kExtreme,    // An input that also holds NaN and infinities, or the ends of an integer range.
    kSparse,     // A matrix whose entries are kept small in the same way.
    kOutput,     // Never read, so it may take any value.
    kRounded,    // Never read, and its last few bits depend on the back end.
  };
  std::string name;
  Role role = Role::kBuffer;
  Type type = Type::kF64;
  Shape shape;
  // Its place in Program::variables.
  int id = 0;
};

struct Expression;
using Expr = std::shared_ptr<const Expression>;

// Made by the functions of build.h, which work out everything but the structure.
struct Expression {
  enum class Kind {
    kLiteral,     // `value`
    kParameter,   // Parameter `id`
    kIndexName,   // Index name `id`
    kLocal,       // Number `id` among the locals of a block
    kIteration,   //
    kConverged,   // Of the loop `name`
    kRead,        // Variable `id` called `name`, of shape `axes`; `args` are its first subscripts
    kSubscript,   // args[0], of shape `axes`, at the other `args`
    kTranspose,   // Of args[0]
    kUnary,       // `op` args[0]
    kBinary,      // args[0] `op` args[1]
    kComparison,  // args[0] `op` args[1], and if there is a third, `second_op` args[2]
    kLogical,     // args[0] `op` args[1], lazily
    kSelect,      // args[1] if args[0] else args[2]
    kCast,        // Of args[0]
    kReduction,   // `op` over all elements of `args`
    kGenerator,   // `op` of args[3] for index name `id` in range(args[0], args[1], args[2])
    kProduct,     // args[0] @ args[1]
    kDiagonal,    // Of args[0]
  };
  // What a kRead shows of a sparse matrix.
  enum class View { kData, kIndptr, kIndices };

  Kind kind = Kind::kLiteral;
  Op op = Op::kAdd;
  Op second_op = Op::kAdd;
  std::vector<Expr> args;
  Value value = 0;
  int id = 0;
  std::string name;
  Shape axes;
  View view = View::kData;

  Type type = Type::kI64;
  // 1 to 3, as in docs/language.md.
  int strength = 1;
  Shape shape;
  // A sparse matrix or its transpose, which only a product or a diagonal can take.
  bool sparse = false;
  // Bit i is set if the value depends on index name i, and bit kIndexNames if on a local.
  uint32_t free_indices = 0;
  // The value of arithmetic on literals alone.
  std::optional<Value> literal;
};

// How many index names there are.
inline constexpr int kIndexNames = 6;

struct Range {
  Expr start, stop, step;
};

struct Statement {
  // The last three only occur inside a kPrange.
  enum class Kind { kAssign, kPrange, kFor, kIf, kBreak };
  Kind kind = Kind::kAssign;

  // A kRead or a kLocal. Outside a block, a subscript that is an index name runs over its axis.
  Expr target;
  // Also the condition of a kIf.
  Expr value;
  // `value` is `target op e`, and is written `target op= e`.
  bool compound = false;

  // Of a kPrange or a kFor.
  Expr index;
  Range range;
  std::vector<Statement> body, otherwise;
};

// Its arrays, like those below, are whole kReads.
struct Sort {
  struct Key {
    Expr array;
    bool descending = false;
  };
  std::vector<Key> keys;
  std::vector<Expr> values;
  // Only for integer keys.
  int begin_bit = 0;
  std::optional<int> end_bit;
};

// A scan or a segmented reduce.
struct Combine {
  // kSum, kMin or kMax.
  Op op = Op::kSum;
  Expr input, output;
  // Of a scan.
  bool exclusive = false;
  // Of a segmented reduce. The second may be null.
  Expr offsets, max_segment_size;
};

struct Monitor {
  std::string name;
  Expr value;
  int every = 1;
};

struct Node {
  enum class Kind { kCompute, kLoop, kBranch, kSort, kScan, kSegmentedReduce, kEmpty, kBarrier };
  Kind kind = Kind::kCompute;
  // Unique in the program.
  std::string name;
  std::vector<std::string> after;
  std::vector<Statement> statements;
  Sort sort;
  Combine combine;
  // A loop's nodes, or those of a branch whose condition holds.
  std::vector<Node> nodes;

  Expr condition;
  std::vector<Node> else_nodes;

  // All but `max_iterations` may be null.
  Expr until, abort_if, min_iterations, max_iterations;
  bool may_fail = false;
  std::vector<Monitor> monitors;
};

struct Program {
  // Decides the first contents of the buffers.
  uint64_t seed = 0;
  std::vector<Variable> variables;
  std::vector<Node> nodes;
  // Setting the parameter `trap` to one of 1..traps makes one statement fail, if it is reached.
  int traps = 0;
};

}  // namespace reprise::oracle

#endif  // REPRISE_TESTS_ORACLE_PROGRAM_H_

// The expressions of the element IR, and of sizes. Each is one number. Trees are immutable and
// share their parts. The variables below kMaxAxes are the axes of the loop around an expression.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <vector>

#include "server/compiler/ir/function.h"
#include "server/compiler/ir/types.h"

namespace reprise {

struct Expr;
using ExprPtr = std::shared_ptr<const Expr>;

// A smaller tree is sooner rebuilt than looked up.
inline constexpr int64_t kLeastSharedSize = 16;

// An index variable that runs over [begin, end).
struct Range {
  int variable;
  ExprPtr begin;
  ExprPtr end;
};

struct Expr {
  enum Kind {
    kConstant,  // `bits`, as Encode gives them
    kHost,      // the parameter or extent `id`
    kDim,       // the size `id`
    kLength,    // args[0], which is from 0 to the size `id`
    kVariable,  // the index variable or block local `id`
    kScalar,    // the symbol `id`, which has no axes; gone after lowering
    kValue,     // the value `id` of a basic block; only after lowering
    kLoad,      // the array `id` at `args`, each of which is a kIndex or known to be in range
    kIndex,     // args[0], which fails at `site` unless it is below the size `id`
    kStored,    // the array of args[0] over `ranges`, at the other args; gone after lowering
    kCast,      // args[0]; fails at `site`, if there is one, when the value does not fit
    kCall,      // `function` of args, given `site` if it has one
    kSelect,    // args[1] if args[0] else args[2]; evaluates only the one it needs
    kReduce,    // `reducer` of args[0] over `ranges`
    kRowSum,    // the sum of args[0] over ranges[0], the entries in one row of the sparse matrix
                // whose row offsets are the symbol `id`; args[1], if any, loads its repacked array

    // The statements of a prange block.
    kSequence,    // args, in order
    kSet,         // the local `id` = args[0]
    kStore,       // the kLoad args[0] = args[1]
    kAccumulate,  // the same, as in step::Accumulate, with its `function` and `site`
    kIf,          // if args[0]: args[1], else: args[2]
    kFor,         // args[0] for each value of ranges[0]
    kBreak,
    kJump,  // to the kLabel with the same `id`
    kLabel,
  };
  Kind kind = kConstant;
  Type type = Type::kI64;
  int id = kNone;
  int site = kNone;
  Function function = Function::kAdd;
  Reducer reducer = Reducer::kSum;
  uint64_t bits = 0;
  std::vector<ExprPtr> args = {};
  std::vector<Range> ranges = {};

  // Derived by Make.
  std::vector<int> free = {};  // the variables it uses and does not bind, sorted
  int64_t size = 1;            // nodes, with shared parts counted each time; saturates
  bool effects = false;        // evaluating it may fail, note a non-finite number, or never end

  bool Calls(Function which) const { return kind == kCall && function == which; }
  bool reduces() const { return kind == kReduce || kind == kRowSum; }
};

ExprPtr Make(Expr expr);
ExprPtr Leaf(Expr::Kind kind, Type type, int id);
// `value` must fit `type`.
ExprPtr Constant(Number value, Type type);
ExprPtr Integer(int64_t value);
ExprPtr Truth(bool value);
ExprPtr Variable(int id);
ExprPtr Call(Function function, Type type, std::vector<ExprPtr> args, int site = kNone);
// Wraps around, if `site` is kNone.
ExprPtr Cast(ExprPtr value, Type type, int site = kNone);
ExprPtr Select(ExprPtr condition, ExprPtr then, ExprPtr otherwise);
ExprPtr And(ExprPtr a, ExprPtr b);
ExprPtr Load(int symbol, Type type, std::vector<ExprPtr> indices);
ExprPtr Reduce(Reducer reducer, std::vector<Range> ranges, ExprPtr term);

// The axis variables 0 to rank - 1.
std::vector<ExprPtr> Axes(size_t rank);
// `variable` over [0, the size `dim`).
Range Over(int variable, int dim);
// The axis variables over `shape`.
std::vector<Range> Over(const Shape& shape);
// The size that `range` runs over, if Over made it; else kNone.
int DimOf(const Range& range);

// The same, or the size that bounds it, if it runs from 0 to a kLength.
int BoundOf(const Range& range);

bool IsInteger(const ExprPtr& expr, int64_t value);
bool IsVariable(const ExprPtr& expr, int id);
// An index without its bounds check, if it has one.
inline ExprPtr WithoutCheck(const ExprPtr& index) {
  return index->kind == Expr::kIndex ? index->args[0] : index;
}
bool Uses(const ExprPtr& expr, int variable);

// What rebuilds a tree keeps the parts that do not change.
using Change = std::function<ExprPtr(const ExprPtr&)>;
// Rebuilds `expr` with `change` applied to each direct child.
ExprPtr MapChildren(const ExprPtr& expr, const Change& change);
// What `change` makes of `expr`. It descends by calling `again`, which changes a shared part only
// once, so that the part stays shared.
ExprPtr MapShared(const ExprPtr& expr,
                  const std::function<ExprPtr(const ExprPtr&, const Change& again)>& change);
// Rebuilds `expr`, children first, with each kLoad replaced by what `change` makes of it.
ExprPtr MapLoads(const ExprPtr& expr, const Change& change);
// Replaces free variables, all at once.
ExprPtr Substitute(const ExprPtr& expr, const std::map<int, ExprPtr>& values);
// Replaces the axis variables by `indices`.
ExprPtr At(const ExprPtr& expr, const std::vector<ExprPtr>& indices);
// Calls `visit` on `expr` and everything in it, parents first.
void Visit(const ExprPtr& expr, const std::function<void(const ExprPtr&)>& visit);
// Calls `visit` on each kLoad that a block stores to.
void VisitStores(const ExprPtr& block, const std::function<void(const Expr&)>& visit);

}  // namespace reprise

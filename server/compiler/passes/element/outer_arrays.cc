#include "server/compiler/passes/element/outer_arrays.h"

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "server/compiler/ir/element/scale.h"
#include "server/compiler/passes/element/liveness.h"

namespace reprise {
namespace {

// A smaller array stays in a cache.
constexpr double kLeastOuterElements = 32 * 1024;
constexpr double kLeastGrowth = 8;
constexpr int64_t kLargestReader = 1200;

// How often an element may be computed, for no more than storing and loading it would cost.
double MostEvaluations(const ExprPtr& value) {
  bool slow = false;
  Visit(value, [&](const ExprPtr& e) {
    const bool root = e->Calls(Function::kSqrt) || e->Calls(Function::kDivide) ||
                      (e->Calls(Function::kPower) && e->args[1]->kind == Expr::kConstant);
    slow |= e->kind == Expr::kCall && !root && TraitsOf(e->function).effort == Effort::kSlow;
  });
  return slow ? 3.5 : 12;
}

// How many loads of `array` one evaluation of `expr` makes.
double LoadsOf(const Tables& tables, const ExprPtr& expr, int array) {
  double loads = expr->kind == Expr::kLoad && expr->id == array ? 1 : 0;
  for (const ExprPtr& arg : expr->args) loads += LoadsOf(tables, arg, array);
  return expr->reduces() ? loads * TermsOf(tables, *expr) : loads;
}

// `value` after `op`, if that sets the diagonal of a square matrix to one number. Else null.
ExprPtr WithDiagonal(const Tables& tables, const Op& op, const ExprPtr& value) {
  if (op.kind != Op::kMap || op.alone() || op.guard || op.domain.size() != 1 ||
      !op.value->args.empty() || !op.value->free.empty() || op.target->args.size() != 2 ||
      DimOf(op.domain[0]) == kNone)
    return nullptr;
  for (const int axis : {0, 1}) {
    if (!IsVariable(op.target->args[axis], 0) ||
        !tables.program->SameDim(DimOf(op.domain[0]), tables.symbols[op.target->id].shape[axis]))
      return nullptr;
  }
  return Select(Call(Function::kEqual, Type::kBool, Axes(2)), op.value, value);
}

bool IsOuter(const Tables& tables, const Op& op, std::set<int>& operands) {
  if (!Overwrites(tables, op) || op.guard || op.alone() || op.domain.size() < 2 ||
      op.value->effects || op.value->size > kLargestReader || HasFolds(op.value))
    return false;
  const Symbol& target = tables.symbols[op.target->id];
  bool fewer_axes = true;
  double read = 0;
  Visit(op.value, [&](const ExprPtr& e) {
    if (e->kind != Expr::kLoad || !operands.insert(e->id).second) return;
    read += ElementsOf(tables, Over(tables.symbols[e->id].shape));
    fewer_axes &= e->free.size() < op.domain.size();
  });
  const double elements = ElementsOf(tables, op.domain);
  return target.role == Symbol::kTemporary && target.matrix == kNone && !target.rotates &&
         !operands.contains(op.target->id) && fewer_axes &&
         Pays(tables, elements, std::max(kLeastOuterElements, kLeastGrowth * read));
}

void TryToInline(Lowered& lowered, int index, size_t position, const Liveness& liveness) {
  LoweredBlock& basic_block = lowered.basic_blocks[index];
  const Op& map = basic_block.ops[position];
  std::set<int> operands;
  if (!IsOuter(lowered, map, operands)) return;
  const int array = map.target->id;
  ExprPtr value = map.value;
  std::map<size_t, ExprPtr> readers;
  double loads = 0;
  bool stale = false;  // an operand has changed
  bool replaced = false;
  for (size_t k = position + 1; k < basic_block.ops.size() && !replaced; ++k) {
    const Op& op = basic_block.ops[k];
    VisitTargets(op, [&](const Expr& target) { stale |= operands.contains(target.id); });
    if (Reads(op, array)) {
      Op changed = op;
      changed.value = MapLoads(op.value, [&](const ExprPtr& load) {
        return load->id == array && !load->effects ? At(value, load->args) : load;
      });
      if (stale || op.alone() || changed.value->size > kLargestReader || Reads(changed, array))
        return;
      loads += ElementsOf(lowered, op.domain) * LoadsOf(lowered, op.value, array);
      readers[k] = changed.value;
    }
    if (!Writes(op, array)) continue;
    replaced = Overwrites(lowered, op) && !op.guard;
    if (!replaced) value = WithDiagonal(lowered, op, value);
    if (!value) return;
  }
  if (!replaced && (liveness.After(index, array) || Reads(basic_block.exit, array))) return;
  if (loads > MostEvaluations(value) * ElementsOf(lowered, map.domain)) return;
  for (auto& [k, changed] : readers) basic_block.ops[k].value = std::move(changed);
}

}  // namespace

void InlineOuterArrays(Lowered& lowered) {
  const Liveness liveness(lowered);
  for (int index = 0; index < std::ssize(lowered.basic_blocks); ++index) {
    for (size_t k = 0; k < lowered.basic_blocks[index].ops.size(); ++k)
      TryToInline(lowered, index, k, liveness);
  }
}

}  // namespace reprise

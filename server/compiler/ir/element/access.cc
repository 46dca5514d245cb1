#include "server/compiler/ir/element/access.h"

#include <algorithm>
#include <array>

#include "absl/strings/str_cat.h"
#include "server/compiler/ir/budget.h"
#include "server/compiler/ir/linear.h"

namespace reprise {
namespace {

void AppendKey(const Tables& tables, const ExprPtr& expr, std::string& key) {
  Visit(expr, [&](const ExprPtr& e) {
    Budget::Spend(20);
    const bool dim = e->kind == Expr::kDim || e->kind == Expr::kIndex || e->kind == Expr::kLength;
    const int id = dim ? tables.program->dims[e->id].representative : e->id;
    const std::array<int64_t, 2> fields = {e->kind | static_cast<int>(e->function) << 8 |
                                               static_cast<int>(e->reducer) << 16 |
                                               static_cast<int>(e->type) << 24 | int64_t{id} << 32,
                                           static_cast<int64_t>(e->bits)};
    key.append(reinterpret_cast<const char*>(fields.data()), sizeof(fields));
  });
}

}  // namespace

std::string DomainKey(const Tables& tables, const Op& op) {
  if (op.alone()) return absl::StrCat("op ", op.result);
  std::string key = "over ";
  for (const Range& range : op.domain) {
    AppendKey(tables, range.begin, key);
    AppendKey(tables, range.end, key);
  }
  if (op.guard) AppendKey(tables, op.guard, key.append("if "));
  return key;
}

std::string OwnKey(const Tables& tables, const Op& op, const Expr& load) {
  if (op.kind == Op::kStep || op.alone()) return "";
  unsigned axes = 0;
  for (const ExprPtr& index : load.args) {
    if (const int axis = SteppingVariable(index); axis != kNone && axis < std::ssize(op.domain)) {
      axes |= 1U << axis;
    } else if (!index->free.empty()) {
      return "";
    }
  }
  if (axes + 1 != 1U << op.domain.size()) return "";
  std::string key = DomainKey(tables, op).append("at ");
  for (const ExprPtr& index : load.args) AppendKey(tables, index, key);
  return key;
}

bool AreAlike(const Tables& tables, const ExprPtr& a, const ExprPtr& b) {
  std::string first;
  std::string second;
  AppendKey(tables, a, first);
  AppendKey(tables, b, second);
  return first == second;
}

bool IsWhole(const Tables& tables, const std::vector<Range>& domain, const Expr& expr) {
  if (expr.kind != Expr::kLoad || expr.args.size() != domain.size()) return false;
  for (size_t axis = 0; axis < domain.size(); ++axis) {
    if (!IsVariable(expr.args[axis], axis) || DimOf(domain[axis]) == kNone ||
        !tables.program->SameDim(DimOf(domain[axis]), tables.symbols[expr.id].shape[axis]))
      return false;
  }
  return true;
}

bool Overwrites(const Tables& tables, const Op& op) {
  // A guarded map is read only where its guard holds.
  return op.kind == Op::kMap && op.target && IsWhole(tables, op.domain, *op.target);
}

void MapExpressions(Op& op, const std::function<ExprPtr(const ExprPtr&)>& change) {
  for (Range& range : op.domain) range = {range.variable, change(range.begin), change(range.end)};
  for (ExprPtr* expr : {&op.guard, &op.value, &op.target}) {
    if (*expr) *expr = change(*expr);
  }
}

void MapExpressions(Exit& exit, const std::function<ExprPtr(const ExprPtr&)>& change) {
  for (auto& commit : exit.commits) commit.second = change(commit.second);
  if (exit.condition) exit.condition = change(exit.condition);
  if (!exit.check) return;
  LoopCheck& check = *exit.check;
  for (ExprPtr* expr : {&check.due, &check.until, &check.abort_if, &check.at_cap})
    *expr = change(*expr);
  for (ExprPtr& expr : check.monitors) expr = change(expr);
}

void VisitOperands(const Op& op, const std::function<void(const ExprPtr&)>& visit) {
  if (op.guard) Visit(op.guard, visit);
  for (const Range& range : op.domain) {
    Visit(range.begin, visit);
    Visit(range.end, visit);
  }
  Visit(op.value, visit);
  if (!op.target) return;
  for (const ExprPtr& index : op.target->args) Visit(index, visit);
}

void VisitTargets(const Op& op, const std::function<void(const Expr&)>& visit) {
  if (op.target) visit(*op.target);
  if (op.kind == Op::kBlock) VisitStores(op.value, visit);
}

bool Writes(const Op& op, int array) {
  bool found = false;
  VisitTargets(op, [&](const Expr& target) { found |= target.id == array; });
  return found;
}

void VisitOperands(const Exit& exit, const std::function<void(const ExprPtr&)>& visit) {
  for (const auto& commit : exit.commits) Visit(commit.second, visit);
  for (const auto& left : exit.leaves) Visit(left.second, visit);
  if (exit.condition) Visit(exit.condition, visit);
  if (!exit.check) return;
  const LoopCheck& check = *exit.check;
  for (const ExprPtr& expr : {check.due, check.until, check.abort_if, check.at_cap})
    Visit(expr, visit);
  for (const ExprPtr& expr : check.iterations) Visit(expr, visit);
  for (const ExprPtr& expr : check.monitors) Visit(expr, visit);
}

}  // namespace reprise

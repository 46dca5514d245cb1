#include "server/compiler/ir/linear.h"

#include <utility>

#include "server/compiler/ir/budget.h"

namespace reprise {
namespace {

bool AddMultiple(int64_t& sum, int64_t factor, int64_t value) {
  return !__builtin_mul_overflow(value, factor, &value) &&
         !__builtin_add_overflow(sum, value, &sum);
}

}  // namespace

std::optional<Linear> Combine(Linear a, int64_t factor, const Linear& b) {
  Budget::Spend(5 + 10 * b.factors.size());
  if (!AddMultiple(a.constant, factor, b.constant)) return std::nullopt;
  for (const auto& [term, multiple] : b.factors) {
    if (!AddMultiple(a.factors[term], factor, multiple)) return std::nullopt;
    if (a.factors[term] == 0) a.factors.erase(term);
  }
  return a;
}

std::optional<Linear> LinearOf(const ExprPtr& expr,
                               absl::FunctionRef<std::optional<Linear>(const ExprPtr&)> atom) {
  if (expr->type != Type::kI64) return atom(expr);
  if (expr->kind == Expr::kConstant) return Linear{.constant = static_cast<int64_t>(expr->bits)};
  if (expr->kind != Expr::kCall || TraitsOf(expr->function).family != Family::kWrapping)
    return atom(expr);
  std::optional<Linear> a = LinearOf(expr->args[0], atom);
  if (!a) return a;
  const std::optional<Linear> b = expr->args.size() == 2 ? LinearOf(expr->args[1], atom) : Linear();
  if (!b) return std::nullopt;
  std::optional<Linear> form;
  if (expr->function == Function::kNegate) {
    form = Combine({}, -1, *a);
  } else if (expr->function != Function::kMultiply) {
    form = Combine(*std::move(a), expr->function == Function::kAdd ? 1 : -1, *b);
  } else if (a->IsNumber()) {
    form = Combine({}, a->constant, *b);
  } else if (b->IsNumber()) {
    form = Combine({}, b->constant, *a);
  }
  return form ? form : atom(expr);
}

int SteppingVariable(const ExprPtr& expr) {
  if (expr->free.size() != 1) return kNone;
  if (expr->kind == Expr::kVariable) return expr->id;
  const std::optional<Linear> form =
      LinearOf(expr, [](const ExprPtr& atom) -> std::optional<Linear> {
        if (atom->free.empty()) return Linear::Term(1);
        return atom->kind == Expr::kVariable ? std::optional(Linear::Term(0)) : std::nullopt;
      });
  return form && form->factors.contains(0) ? expr->free[0] : kNone;
}

}  // namespace reprise

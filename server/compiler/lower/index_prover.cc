#include "server/compiler/lower/index_prover.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "server/compiler/ir/budget.h"

namespace reprise {
namespace {

using Facts = IndexProver::Facts;

constexpr int64_t kLargestFactor = 1 << 10;
constexpr int64_t kLargestConstant = 1 << 28;
constexpr double kLargestSize = 0x1p49;  // see CheckedBytes
constexpr double kLargestSum = 0x1p62;
// These keep the search short.
constexpr int64_t kLargestTree = 256;
constexpr int kMostTries = 32;

// Of forms that are small, so that nothing overflows.
Linear Minus(Linear a, const Linear& b, int64_t times = 1) {
  return *Combine(std::move(a), -times, b);
}
Linear Minus(Linear a, int64_t constant) { return Minus(std::move(a), {.constant = constant}); }

double Magnitude(const Linear& form, const Facts& facts) {
  double total = std::abs(static_cast<double>(form.constant));
  for (const auto& [term, count] : form.factors)
    total += std::abs(static_cast<double>(count)) * (term < 0 ? kLargestSize : facts.limits[term]);
  return total;
}

bool IsSmall(const Linear& form) {
  const auto within = [](int64_t number, int64_t most) {
    return -most <= number && number <= most;
  };
  return within(form.constant, kLargestConstant) &&
         std::ranges::all_of(
             form.factors, [&](const auto& entry) { return within(entry.second, kLargestFactor); });
}

// Whether `form` is at least 0: its innermost variable is replaced by a bound, until none is left.
bool Prove(const Linear& form, const Facts& facts, int& tries) {
  if (form.IsNumber()) return form.constant >= 0;
  const auto [term, count] = *form.factors.rbegin();
  if (term < 0 || !IsSmall(form)) return false;
  Budget::Spend(10 + facts.non_negative.size());
  for (const Linear& fact : facts.non_negative) {
    const auto [bounded, sign] = *fact.factors.rbegin();
    if (bounded != term || count % sign != 0 || count / sign < 0) continue;
    if (--tries < 0) return false;
    if (Prove(Minus(form, fact, count / sign), facts, tries)) return true;
  }
  return false;
}
bool Prove(const Linear& form, const Facts& facts) {
  int tries = kMostTries;
  return Prove(form, facts, tries);
}

void Add(Linear fact, Facts& facts) {
  if (!fact.IsNumber() && fact.factors.rbegin()->first >= 0)
    facts.non_negative.push_back(std::move(fact));
}

}  // namespace

IndexProver::IndexProver(const Program& program) : program_(program) {
  for (int id = 0; id < std::ssize(program.dims); ++id) {
    const Dim& dim = program.dims[id];
    if (dim.extent != kNone && dim.factor == 1 && IsSmall({.constant = dim.offset}))
      dim_of_extent_.emplace(dim.extent, id);
  }
}

Linear IndexProver::FormOfDim(int id) const {
  const int representative = program_.dims[id].representative;
  const Dim& dim = program_.dims[representative];
  Linear form = {.constant = dim.offset};
  if (dim.extent != kNone) form.factors[-1 - 2 * dim.extent] = dim.factor;
  const bool linear = dim.extent != kNone || dim.expr->kind == Expr::kConstant;
  return linear && IsSmall(form) ? form : Linear::Term(-2 - 2 * representative);
}

std::optional<Linear> IndexProver::FormOf(const ExprPtr& expr, const Facts& facts) const {
  if (expr->size > kLargestTree) return std::nullopt;
  Budget::Spend(15);
  std::optional<Linear> form = LinearOf(expr, [&](const ExprPtr& atom) -> std::optional<Linear> {
    if (atom->type != Type::kI64) return std::nullopt;
    if (atom->kind == Expr::kDim) return FormOfDim(atom->id);
    if (atom->kind == Expr::kHost && dim_of_extent_.contains(atom->id)) {
      const int dim = dim_of_extent_.at(atom->id);
      return Minus(FormOfDim(dim), program_.dims[dim].offset);
    }
    if (atom->kind == Expr::kVariable && facts.terms.contains(atom->id))
      return Linear::Term(facts.terms.at(atom->id));
    return std::nullopt;
  });
  return form && IsSmall(*form) && Magnitude(*form, facts) < kLargestSum ? form : std::nullopt;
}

void IndexProver::Assume(const Range& range, Facts& facts) const {
  const std::optional<Linear> begin = FormOf(range.begin, facts);
  const std::optional<Linear> end = FormOf(range.end, facts);
  facts.terms.erase(range.variable);
  if (!begin || !end) return;
  const Linear variable = Linear::Term(facts.terms[range.variable] = facts.limits.size());
  facts.limits.push_back(std::max(Magnitude(*begin, facts), Magnitude(*end, facts)));
  Add(Minus(variable, *begin), facts);
  Add(Minus(Minus(*end, variable), 1), facts);
}

void IndexProver::Assume(const ExprPtr& condition, Facts& facts, bool holds) const {
  if (condition->size > kLargestTree) return;
  const std::vector<ExprPtr>& args = condition->args;
  if (condition->kind == Expr::kSelect) {
    // `a and b` that holds, and `a or b` that does not, say something of both.
    if (!IsInteger(args[holds ? 2 : 1], holds ? 0 : 1)) return;
    Assume(args[0], facts, holds);
    Assume(args[holds ? 1 : 2], facts, holds);
    return;
  }
  if (condition->kind != Expr::kCall) return;
  const Function function = condition->function;
  if (function == Function::kNot) return Assume(args[0], facts, !holds);
  if (TraitsOf(function).family != Family::kComparison) return;
  const std::optional<Linear> a = FormOf(args[0], facts);
  const std::optional<Linear> b = FormOf(args[1], facts);
  if (!a || !b) return;
  const Linear up = Minus(*b, *a);
  const Linear down = Minus(*a, *b);
  if (function == (holds ? Function::kLess : Function::kGreaterEqual)) Add(Minus(up, 1), facts);
  if (function == (holds ? Function::kGreater : Function::kLessEqual)) Add(Minus(down, 1), facts);
  const bool equal = function == (holds ? Function::kEqual : Function::kNotEqual);
  if (equal || function == (holds ? Function::kLessEqual : Function::kGreater)) Add(up, facts);
  if (equal || function == (holds ? Function::kGreaterEqual : Function::kLess)) Add(down, facts);
  if (function != (holds ? Function::kNotEqual : Function::kEqual)) return;
  if (Prove(up, facts)) {
    Add(Minus(up, 1), facts);
  } else if (Prove(down, facts)) {
    Add(Minus(down, 1), facts);
  }
}

bool IndexProver::InRange(const ExprPtr& position, int dim, const Facts& facts) const {
  const std::optional<Linear> sum = FormOf(position, facts);
  return sum && Prove(*sum, facts) && Prove(Minus(Minus(FormOfDim(dim), *sum), 1), facts);
}

}  // namespace reprise

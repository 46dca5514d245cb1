#include "server/compiler/lower/index_prover.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "server/compiler/ir/budget.h"

namespace reprise {
namespace {

using Sum = IndexProver::Sum;
using Facts = IndexProver::Facts;

constexpr int64_t kLargestFactor = 1 << 10;
constexpr int64_t kLargestConstant = 1 << 28;
constexpr double kLargestSize = 0x1p49;  // see CheckedBytes
constexpr double kLargestSum = 0x1p62;
// These keep the search short.
constexpr int64_t kLargestTree = 256;
constexpr int kMostTries = 32;

Sum Plus(Sum a, const Sum& b, int64_t factor) {
  for (const auto& [term, count] : b) {
    a[term] += factor * count;
    if (a[term] == 0) a.erase(term);
  }
  return a;
}
Sum Plus(Sum a, int64_t constant) { return Plus(std::move(a), {{0, constant}}, 1); }

double Magnitude(const Sum& sum, const Facts& facts) {
  double total = 0;
  for (const auto& [term, count] : sum)
    total += std::abs(static_cast<double>(count)) * (term < 0 ? kLargestSize : facts.limits[term]);
  return total;
}

bool IsSmall(const Sum& sum) {
  return std::ranges::all_of(sum, [](const auto& entry) {
    const int64_t largest = entry.first == 0 ? kLargestConstant : kLargestFactor;
    return -largest <= entry.second && entry.second <= largest;
  });
}

// Whether `sum` is at least 0: its innermost variable is replaced by a bound, until none is left.
bool Prove(const Sum& sum, const Facts& facts, int& tries) {
  if (sum.empty()) return true;
  const auto [term, count] = *sum.rbegin();
  if (term <= 0) return sum.size() == 1 && term == 0 && count > 0;
  if (!IsSmall(sum)) return false;
  Budget::Spend(10 + facts.non_negative.size());
  for (const Sum& fact : facts.non_negative) {
    const auto [bounded, sign] = *fact.rbegin();
    if (bounded != term || count % sign != 0 || count / sign < 0) continue;
    if (--tries < 0) return false;
    if (Prove(Plus(sum, fact, -count / sign), facts, tries)) return true;
  }
  return false;
}
bool Prove(const Sum& sum, const Facts& facts) {
  int tries = kMostTries;
  return Prove(sum, facts, tries);
}

void Add(Sum fact, Facts& facts) {
  if (!fact.empty() && fact.rbegin()->first > 0) facts.non_negative.push_back(std::move(fact));
}

}  // namespace

IndexProver::IndexProver(const Program& program) : program_(program) {
  for (int id = 0; id < std::ssize(program.dims); ++id) {
    const Dim& dim = program.dims[id];
    if (dim.extent != kNone && dim.factor == 1 && IsSmall({{0, dim.offset}}))
      dim_of_extent_.emplace(dim.extent, id);
  }
}

Sum IndexProver::SumOfDim(int id) const {
  const int group = program_.dims[id].group;
  const Dim& dim = program_.dims[group];
  const Sum form = dim.extent == kNone ? Sum() : Sum{{-1 - 2 * dim.extent, dim.factor}};
  const bool linear = (dim.extent != kNone && dim.factor != 0) || dim.expr->kind == Expr::kConstant;
  if (linear && IsSmall(form) && IsSmall({{0, dim.offset}})) return Plus(form, dim.offset);
  return {{-2 - 2 * group, 1}};
}

std::optional<Sum> IndexProver::SumOf(const ExprPtr& expr, const Facts& facts) const {
  if (expr->type != Type::kI64 || expr->size > kLargestTree) return std::nullopt;
  Budget::Spend(15);
  std::optional<Sum> sum;
  if (expr->kind == Expr::kConstant) {
    sum = Plus({}, static_cast<int64_t>(expr->bits));
  } else if (expr->kind == Expr::kDim) {
    sum = SumOfDim(expr->id);
  } else if (expr->kind == Expr::kHost && dim_of_extent_.contains(expr->id)) {
    const int dim = dim_of_extent_.at(expr->id);
    sum = Plus(SumOfDim(dim), -program_.dims[dim].offset);
  } else if (expr->kind == Expr::kVariable && facts.terms.contains(expr->id)) {
    sum = Sum{{facts.terms.at(expr->id), 1}};
  } else if (expr->kind == Expr::kCall && !expr->args.empty()) {
    std::optional<Sum> a = SumOf(expr->args[0], facts);
    if (!a) return std::nullopt;
    std::optional<Sum> b = expr->args.size() == 2 ? SumOf(expr->args[1], facts) : Sum();
    if (!b) return std::nullopt;
    if (expr->name == "Negate") sum = Plus({}, *a, -1);
    if (expr->name == "Add") sum = Plus(*a, *b, 1);
    if (expr->name == "Subtract") sum = Plus(*a, *b, -1);
    if (a->size() == a->count(0)) std::swap(a, b);
    if (expr->name == "Multiply" && b->size() == b->count(0)) sum = Plus({}, *a, (*b)[0]);
  }
  return sum && IsSmall(*sum) && Magnitude(*sum, facts) < kLargestSum ? sum : std::nullopt;
}

void IndexProver::Assume(const Range& range, Facts& facts) const {
  const std::optional<Sum> begin = SumOf(range.begin, facts);
  const std::optional<Sum> end = SumOf(range.end, facts);
  facts.terms.erase(range.variable);
  if (!begin || !end) return;
  const Sum variable = {{facts.terms[range.variable] = facts.limits.size(), 1}};
  facts.limits.push_back(std::max(Magnitude(*begin, facts), Magnitude(*end, facts)));
  Add(Plus(variable, *begin, -1), facts);
  Add(Plus(Plus(*end, variable, -1), -1), facts);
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
  const std::string_view name = condition->name;
  if (name == "Not") return Assume(args[0], facts, !holds);
  if (args.size() != 2) return;
  const std::optional<Sum> a = SumOf(args[0], facts);
  const std::optional<Sum> b = SumOf(args[1], facts);
  if (!a || !b) return;
  const Sum up = Plus(*b, *a, -1);
  const Sum down = Plus(*a, *b, -1);
  if (name == (holds ? "Less" : "GreaterEqual")) Add(Plus(up, -1), facts);
  if (name == (holds ? "Greater" : "LessEqual")) Add(Plus(down, -1), facts);
  const bool equal = name == (holds ? "Equal" : "NotEqual");
  if (equal || name == (holds ? "LessEqual" : "Greater")) Add(up, facts);
  if (equal || name == (holds ? "GreaterEqual" : "Less")) Add(down, facts);
  if (name != (holds ? "NotEqual" : "Equal")) return;
  if (Prove(up, facts)) {
    Add(Plus(up, -1), facts);
  } else if (Prove(down, facts)) {
    Add(Plus(down, -1), facts);
  }
}

bool IndexProver::InRange(const ExprPtr& position, int dim, const Facts& facts) const {
  const std::optional<Sum> sum = SumOf(position, facts);
  return sum && Prove(*sum, facts) && Prove(Plus(Plus(SumOfDim(dim), *sum, -1), -1), facts);
}

}  // namespace reprise

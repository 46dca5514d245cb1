// The part of Tracer that proves one integer to be at most another.
#include <algorithm>
#include <cmath>
#include <utility>

#include "server/compiler/ir/budget.h"
#include "server/compiler/python/arrays/tracer.h"

namespace reprise::python {
namespace {

constexpr int64_t kLargestTerm = int64_t{1} << 48;  // see CheckedBytes
constexpr double kLargestSum = 0x1p62;
constexpr int kMostTries = 48;

}  // namespace

ArrayPtr Tracer::AtLeastZero(const Linear& form) const {
  return arrays::Apply(Function::kGreaterEqual, Type::kBool, {ArrayOf(form), arrays::Integer(0)});
}

double Tracer::Magnitude(const Linear& form) {
  double total = std::abs(static_cast<double>(form.constant));
  for (const auto& [id, factor] : form.factors) {
    double term = INFINITY;
    if (bounds_.contains(id)) {
      term = bounds_.at(id).magnitude;
    } else if (program.symbols[id].role != Symbol::kTemporary) {
      const ArrayPtr size = arrays::Apply(Function::kAbs, Type::kI64, {Whole(id)});
      const ArrayPtr small =
          arrays::Apply(Function::kLessEqual, Type::kBool, {size, arrays::Integer(kLargestTerm)});
      const bool of_buffer = program.symbols[id].hidden;
      if (of_buffer || (Evaluate(small) == Number(uint64_t{1}) && Decide(small)))
        term = kLargestTerm;
    }
    total += std::abs(static_cast<double>(factor)) * term;
  }
  return total < kLargestSum ? total : INFINITY;
}

void Tracer::Bound(int symbol, std::vector<Linear> lows, std::vector<Linear> highs,
                   const std::vector<Linear>& limits) {
  double magnitude = 0;
  for (const Linear& limit : limits) magnitude = std::max(magnitude, Magnitude(limit));
  const Linear self = Linear::Term(symbol);
  for (const Linear& low : lows) Relies(low, self);
  for (const Linear& high : highs) Relies(self, high);
  if (std::isinf(magnitude)) return;
  const auto most = static_cast<int64_t>(magnitude + 1);
  Relies({.constant = -most}, self);
  Relies(self, {.constant = most});
  bounds_[symbol] = {std::move(lows), std::move(highs), magnitude + 1};
}

void Tracer::Relies(const Linear& a, const Linear& b) {
  const std::optional<Linear> room = Combine(b, -1, a);
  if (!room || IsHost(*room)) return;
  Budget::Hold(2 * sizeof(Linear) + 48 * room->factors.size());
  program.facts.push_back(*room);
}

bool Tracer::FindBelow(const Linear& form, int& tries,
                       absl::FunctionRef<bool(const Linear&)> holds) {
  // A symbol's bounds have only earlier ones.
  const auto last = std::find_if(form.factors.rbegin(), form.factors.rend(), [&](const auto& term) {
    return program.symbols[term.first].role == Symbol::kTemporary;
  });
  if (last == form.factors.rend()) return holds(form);
  const auto [id, factor] = *last;
  if (!bounds_.contains(id)) return false;
  Linear rest = form;
  rest.factors.erase(id);
  for (const Linear& bound : factor > 0 ? bounds_.at(id).lows : bounds_.at(id).highs) {
    const std::optional<Linear> lower = Combine(rest, factor, bound);
    --tries;
    if (tries >= 0 && lower && FindBelow(*lower, tries, holds)) return true;
  }
  return false;
}

bool Tracer::Proves(const Linear& a, const Linear& b) {
  if (a == b) return true;
  if (a.IsNumber() && b.IsNumber()) return a.constant <= b.constant;
  const std::optional<Linear> room = Combine(b, -1, a);
  if (!room) return false;
  // A parameter that is only an index or a bound may take any value without a compile.
  const auto is_size = [&](const auto& term) {
    return program.symbols[term.first].extent || sizing_.contains(term.first);
  };
  const bool may_guard = !IsHost(*room) || std::ranges::all_of(room->factors, is_size);
  int tries = kMostTries;
  const auto holds = [&](const Linear& least) {
    const bool sure =
        least.constant >= 0 && std::ranges::all_of(least.factors, [&](const auto& term) {
          return term.second > 0 && program.symbols[term.first].hidden;
        });
    if (sure || least.IsNumber() || !may_guard) return sure;
    const ArrayPtr truth = AtLeastZero(least);
    return Evaluate(truth) == Number(uint64_t{1}) && Decide(truth);
  };
  return FindBelow(*room, tries, holds) && !std::isinf(Magnitude(a) + Magnitude(b));
}

Linear Tracer::Extreme(Function which, const Linear& a, const Linear& b) {
  const bool least = which == Function::kMinimum;
  if (Proves(a, b)) return least ? a : b;
  if (Proves(b, a)) return least ? b : a;
  Linear extreme = FormOf(arrays::Apply(which, Type::kI64, {ArrayOf(a), ArrayOf(b)}));
  if (IsHost(extreme)) return extreme;
  std::vector<Linear> both = {a, b};
  std::vector<Linear> zero;
  if (least && Proves({}, a) && Proves({}, b)) zero.emplace_back();
  Bound(extreme.factors.begin()->first, least ? zero : both, least ? both : zero, both);
  return extreme;
}

void Tracer::BoundByValues(int symbol, const std::vector<ArrayPtr>& values, bool or_zero) {
  std::vector<Linear> ends;
  for (const int sign : {1, -1}) {
    std::optional<Linear> least;
    for (const ArrayPtr& value : values) {
      const std::optional<Linear> form = TryForm(value);
      std::optional<Linear> own;
      int tries = kMostTries;
      if (!form || IsHost(*form) != form->IsNumber() || std::isinf(Magnitude(*form))) return;
      if (!FindBelow(Sum({}, sign, *form), tries,
                     [&](const Linear& below) { return (own = below).has_value(); }))
        return;
      if (least && least->factors != own->factors) {
        // Least would decide by a guard.
        least =
            FormOf(arrays::Apply(Function::kMinimum, Type::kI64, {ArrayOf(*least), ArrayOf(*own)}));
      } else if (!least || own->constant < least->constant) {
        least = own;
      }
    }
    if (!least) return;
    ends.push_back(Sum({}, sign, *least));
  }
  if (or_zero) ends = {Least(ends[0], {}), Greatest(ends[1], {})};
  Bound(symbol, {ends[0]}, {ends[1]}, ends);
}

int Tracer::DimAbove(const Linear& form) {
  std::optional<Linear> above;
  int tries = kMostTries;
  if (IsHost(form)) {
    above = form;
  } else if (!std::isinf(Magnitude(form))) {
    FindBelow(Sum({}, -1, form), tries,
              [&](const Linear& least) { return (above = Sum({}, -1, least)).has_value(); });
  }
  if (!above) return kNone;
  for (const auto& [id, factor] : above->factors) sizing_.insert(id);
  return DimOf(Greatest(*above, {}));
}

}  // namespace reprise::python

#include "tests/oracle/loop_maker.h"

#include <algorithm>
#include <string>

#include "tests/oracle/build.h"

namespace reprise::oracle {
namespace {

Expr ProposeStop(Random& random, const ExpressionMaker& maker) {
  const Expr late = Binary(Op::kGreaterEqual, Iteration(), Integer(random.Between(1, 5)));
  const int form = random.Between(0, 7);
  if (form == 0) {
    const Variable non_finite = maker.Pick(
        [](const Variable& v) { return v.role == Variable::Role::kExtreme && IsFloat(v.type); });
    const Expr positive = Binary(Op::kGreater, Read(non_finite), Integer(0));
    return Binary(Op::kAnd, late, Reduce(Op::kSum, {positive}));
  }
  Expr condition = maker.Condition({}, 2);
  if (form <= 3) return condition;
  return Binary(form <= 5 ? Op::kAnd : Op::kOr, late, condition);
}

}  // namespace

bool AddBounds(Node& loop, Draft& draft, Random& random, const Scope& scope) {
  const ExpressionMaker maker(random, scope);
  const Expr m = Get(Parameter::kM);
  return draft.Try(loop, [&] {
    const Expr computed = Cast(Type::kI64, maker.Number(Family::kInteger, {}, 1));
    // A triangle of passes inside, and enough passes outside to go round an unrolled body.
    const Expr by_depth = scope.loop_depth > 0 ? Iteration() : Integer(random.Between(5, 10));
    loop.max_iterations = random.OneOf(
        {Integer(random.Between(2, 4)), m, computed % Integer(3) + Integer(2), by_depth, by_depth});
    loop.min_iterations =
        random.OneOf<Expr>({nullptr, nullptr, Integer(1), Integer(1), Integer(2), m % Integer(2)});
    loop.may_fail = true;
  });
}

void AddChecks(Node& loop, Draft& draft, Random& random, const Scope& scope, bool may_stop) {
  const ExpressionMaker maker(random, scope);
  const auto still_repeats = [&](const Draft::Runs& runs) {
    return std::any_of(runs.end() - 2, runs.end(), [&](const Interpreter& run) {
      const auto found = run.outcome().loops.find(loop.name);
      return found != run.outcome().loops.end() && found->second.total_iterations >= 2;
    });
  };
  for (Expr* stop : {&loop.until, &loop.abort_if}) {
    if (!random.Percent(stop == &loop.until ? 80 : 40)) continue;
    draft.Try(loop, [&] { *stop = ProposeStop(random, maker); }, still_repeats, /*attempts=*/10);
  }
  for (int64_t count = random.Between(0, 3); count > 0; --count) {
    draft.Try(loop, [&] {
      const Expr value = maker.Number(random.OneOf({Family::kFloat, Family::kInteger}), {}, 2);
      loop.monitors.push_back(
          {"monitor" + std::to_string(count), value, random.OneOf({1, 1, 2, 3})});
    });
  }
  const auto goes_on = [&](const Draft::Runs& runs) {
    return may_stop || std::ranges::all_of(runs, [](const Interpreter& run) {
             return run.outcome().stopped_in.empty();
           });
  };
  draft.Try(loop, [&] { loop.may_fail = false; }, goes_on, /*attempts=*/1);
}

}  // namespace reprise::oracle

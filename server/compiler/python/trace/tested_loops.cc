// The part of Interpreter that traces `while` and `iterate`. Their tests are traced before the
// loop and at the end of its body, and leave their results in scalars that its check reads.
#include <cmath>
#include <numeric>

#include "absl/cleanup/cleanup.h"
#include "server/compiler/ir/limits.h"
#include "server/compiler/python/arrays/conversions.h"
#include "server/compiler/python/arrays/memory.h"
#include "server/compiler/python/trace/interpreter.h"
#include "server/compiler/syntax/parser.h"

namespace reprise::python {

ArrayPtr Interpreter::Watch(bool infinities, Path test) {
  const SlotPtr met = NewSlot(TruthObject(false), "the test");
  const auto note = [&](const ArrayPtr& operand, const ArrayPtr& counts) {
    // A parameter or a constant may be infinite on purpose.
    ArrayPtr bad = infinities && !Tracer::IsHost(*operand)
                       ? Not(arrays::Apply(Function::kIsFinite, Type::kBool, {operand}))
                       : arrays::Apply(Function::kNotEqual, Type::kBool, {operand, operand});
    if (bad->rank() > 0) {
      std::vector<int> axes(bad->rank());
      std::iota(axes.begin(), axes.end(), 0);
      bad = t.Pin(arrays::Reduce(Reducer::kMax, arrays::And(bad, counts), axes));
    }
    Set(met, TruthObject(t.Settled(Or(met->value.As<Scalar>()->value, t.Settled(bad)))));
  };
  const absl::Cleanup leave = [this, outer = std::exchange(t.watch, note)] { t.watch = outer; };
  test();
  return met->value.As<Scalar>()->value;
}

void Interpreter::While(const Tree& statement, const Consumer& consumer) {
  constexpr char kMetNan[] = "the condition has met a NaN";
  const Line line = t.lines.back();
  // It returns whether to go on.
  const auto test = [&](ArrayPtr& met_nan) {
    t.lines.back() = line;
    ArrayPtr holds;
    met_nan = Watch(false, [&] { holds = Test(statement[0]); });
    return t.Settled(arrays::And(holds, Not(met_nan)));
  };
  const auto unrolled = [&](bool only_if_free) {
    const int64_t drafted = t.drafted();
    for (int pass = 0; alive_; ++pass) {
      ArrayPtr met_nan;
      const ArrayPtr holds = test(met_nan);
      if (!t.Evaluate(holds) || pass > kMaxUnrolled || (only_if_free && t.drafted() != drafted) ||
          t.Decide(met_nan))
        return false;
      if (!t.Decide(holds)) break;
      consumer.take({});
    }
    return true;
  };
  const auto on_device = [&] {
    const std::shared_ptr<Repetition> repetition = NewRepetition(consumer);
    const ArrayPtr done = repetition->loop.done = t.Whole(t.NewSymbol(Type::kBool));
    const ArrayPtr bad = t.Whole(t.NewSymbol(Type::kBool));
    bool watched = false;
    const auto check = [&] {
      ArrayPtr met_nan;
      ArrayPtr holds = test(met_nan);
      watched |= !IsTruth(met_nan, false);
      t.Assign(done, Not(holds));
      t.Assign(bad, met_nan);
      return holds;
    };
    const ArrayPtr enters = check();
    could_settle |= t.Evaluate(enters).has_value();
    if (!IsTruth(enters, false)) {
      Repeat(repetition, !IsTruth(enters, true), [&] {
        consumer.take({});
        return alive_ && !IsTruth(check(), true);
      });
    }
    t.lines.back() = line;
    if (alive_ && watched) t.StopIf(bad, kMetNan, Site::kNonFinite);
  };
  LoopOrUnroll(on_device, unrolled);
}

void Interpreter::Iterate(const Container& record, const Consumer& consumer) {
  const auto field = [&](const char* name) { return Definite(*Find(record, {Text{name}})); };
  const auto name_in = [&](const Object& name) {
    if (!name.Is<Text>() || name.As<Text>()->value.size() > kMaxNameLength)
      t.Refuse("a loop's or a monitor's name is a string of at most ", kMaxNameLength,
               " characters");
    return name.As<Text>()->value;
  };
  const std::shared_ptr<Repetition> repetition = NewRepetition(consumer);
  repetition->iterates = true;
  Loop& loop = repetition->loop;
  loop.listed = loop.resumable = true;
  if (const std::string name = name_in(field("name")); !name.empty()) loop.name = name;
  const Linear most = t.FormOf(IntegerOf(t, field("max_iterations"), "max_iterations"));
  loop.max_iterations = t.ArrayOf(most);
  loop.min_iterations = IntegerOf(t, field("min_iterations"), "min_iterations");
  loop.may_fail =
      t.Constant(t.Settled(arrays::Cast(TruthOf(field("may_fail")), Type::kI64)), "may_fail") != 0;

  const auto new_scalar = [this](Type type) { return t.Whole(t.NewSymbol(type)); };
  const ArrayPtr bad = new_scalar(Type::kBool);
  const ArrayPtr nan_if_bad =
      arrays::Select(bad, arrays::Constant(NAN, Type::kF64), arrays::Constant(0.0, Type::kF64));
  const ArrayPtr sound =
      arrays::Apply(Function::kEqual, Type::kBool,
                    {arrays::Apply(Function::kWatch, Type::kF64, {nan_if_bad}, t.NewSite("")),
                     arrays::Constant(0.0, Type::kF64)});
  std::vector<std::pair<Object, ArrayPtr>> tests;
  if (const Object until = field("until"); !until.Is<None>())
    loop.until = arrays::And(sound, tests.emplace_back(until, new_scalar(Type::kBool)).second);
  if (const Object abort_if = field("abort_if"); !abort_if.Is<None>()) {
    loop.abort_if = arrays::Cast(
        arrays::And(sound, tests.emplace_back(abort_if, new_scalar(Type::kBool)).second),
        Type::kI64);
    const Tree* function = abort_if.Is<Closure>() ? abort_if.As<Closure>()->tree : nullptr;
    const std::string quoted = Excerpt(function == nullptr      ? "abort_if"
                                       : function->text.empty() ? (*function)[1].source
                                                                : function->text);
    loop.abort_messages = {quoted.substr(1, quoted.size() - 2)};
  }
  Objects monitors;
  for (const Object& name : ItemsOf(field("monitors"))) {
    if (monitors.size() == kMaxMonitors)
      t.Refuse("there are more monitors than the limit of ", kMaxMonitors);
    monitors.push_back(Subscripted(field("monitors"), name));
    loop.monitors.push_back({name_in(name), new_scalar(Type::kF64), 1});
  }

  const auto evaluate = [&] {
    t.Assign(bad, Watch(true, [&] {
               for (const auto& [function, result] : tests)
                 t.Assign(result, TruthOf(Call(function, {})));
             }));
    for (size_t k = 0; k < monitors.size(); ++k) {
      const Object value = Call({DataType{Type::kF64, true}}, {Call(monitors[k], {})});
      t.Assign(loop.monitors[k].value, value.As<Scalar>()->value);
    }
  };
  const Line line = t.lines.back();
  const auto check = [&](const ArrayPtr& passes) {
    t.lines.back() = line;
    Put(record, {Text{"iterations"}}, WeakObject(passes));
    const bool always =
        IntegerIn(*loop.min_iterations).value_or(2) <= IntegerIn(*passes).value_or(1);
    Fork(always ? arrays::Truth(true)
                : t.Settled(arrays::Apply(Function::kGreaterEqual, Type::kBool,
                                          {passes, loop.min_iterations})),
         evaluate, [] {});
  };
  Put(record, {Text{"converged"}}, TruthObject(false));
  check(arrays::Integer(0));
  if (!alive_) return;
  Repeat(repetition, /*may_end=*/true, [&] {
    const ArrayPtr counter = t.Pin(t.Whole(loop.iteration));
    if (IntegerIn(*loop.min_iterations) == 0) {
      loop.span = most;
      t.Bound(SymbolUnder(*counter), {{}}, {t.Plus(most, -1)}, {most});
    }
    Put(record, {Text{"iterations"}}, WeakObject(counter));
    consumer.take(WeakObject(counter));
    if (alive_) check(arrays::Apply(Function::kAdd, Type::kI64, {counter, arrays::Integer(1)}));
    return true;
  });
  Put(record, {Text{"iterations"}}, WeakObject(t.Pin(t.Whole(loop.iteration))));
  Put(record, {Text{"converged"}}, TruthObject(t.Pin(t.Whole(loop.converged))));
}

}  // namespace reprise::python

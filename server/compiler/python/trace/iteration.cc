// The part of Interpreter that goes through what a `for` can.
#include <algorithm>

#include "absl/cleanup/cleanup.h"
#include "server/compiler/ir/limits.h"
#include "server/compiler/python/arrays/conversions.h"
#include "server/compiler/python/arrays/elementwise.h"
#include "server/compiler/python/arrays/indexing.h"
#include "server/compiler/python/trace/interpreter.h"

namespace reprise::python {

Objects Interpreter::ItemsOf(const Object& iterable) {
  if (const Objects* items = SequenceIn(iterable)) return *items;
  Objects items;
  const size_t regions = regions_.size();
  const auto take = [&](const Object& item) {
    if (regions_.size() > regions)
      t.RefuseAs(Refusal::kNeedsConstant,
                 "only a replay knows how many items there are; go through them in a `for`, or use "
                 "np.where");
    if (items.size() == kMaxItems)
      t.Refuse("there are more items than the limit of ", kMaxItems, "; use an array");
    items.push_back(item);
  };
  ForEach(iterable, {take, /*unrolled=*/true});
  if (!alive_) throw NeverReturns();
  return items;
}

void Interpreter::ForEach(const Object& given, const Consumer& consumer) {
  const Object iterable = Definite(given);
  const Container* container = iterable.As<Container>();
  if (SequenceIn(iterable) != nullptr) {
    // A list may change meanwhile.
    for (size_t k = 0; alive_ && k < SequenceIn(iterable)->size(); ++k)
      consumer.take(Object((*SequenceIn(iterable))[k]));
  } else if (container != nullptr && container->tag == Container::kDict) {
    for (const Object& entry : Objects(PayloadOf(*container))) {
      if (alive_) consumer.take(Tagged(entry, Tuple::kPlain)->at(0));
    }
  } else if (container != nullptr && container->tag == Container::kIterate && !consumer.unrolled) {
    Iterate(*container, consumer);
  } else if (const Text* text = iterable.As<Text>(); text != nullptr && text->exact) {
    for (size_t k = 0; alive_ && k < text->value.size(); ++k)
      consumer.take(Subscripted(iterable, IntegerObject(k)));
  } else if (KindOf(iterable) == "range") {
    ForEachInRange(*iterable.As<Tuple>()->items, iterable.As<Tuple>()->tag, consumer);
  } else if (const NdArray* array =
                 (HalvesOf(iterable) != nullptr ? HalvesOf(iterable)->at(0) : iterable)
                     .As<NdArray>();
             array != nullptr && array->rank() > 0) {
    const auto take = [&](const Object& row) { consumer.take(Subscripted(iterable, row)); };
    ForEachInRange(
        {IntegerObject(0), WeakObject(t.ArrayOf(t.LengthOf(array->shape()[0]))), IntegerObject(1)},
        Tuple::kRange, {take, consumer.unrolled, consumer.listed, consumer.name});
  } else if (const Generator* generator = iterable.As<Generator>()) {
    const Object source = generator->source->value;
    if (source.Is<Unbound>() || source.Is<Maybe>() || source.Is<Poison>())
      t.Refuse(
          "a generator, `zip` or `enumerate` can be gone through only once; make it again here, or "
          "keep a list");
    Set(generator->source, {});
    ForEachClause(*generator, 1, source, consumer);
  } else {
    t.Refuse("a `for` cannot go through ", Describe(t, iterable),
             iterable.Is<Selection>() ? "; go through the whole array, and test the mask with `if`"
                                      : "");
  }
}

void Interpreter::ForEachClause(const Generator& generator, size_t clause, const Object& source,
                                const Consumer& consumer) {
  const Tree& tree = *generator.tree;
  const auto inside = [&](const auto& work) {
    const absl::Cleanup leave = [this, outer = std::exchange(here_.frame, generator.frame)] {
      here_.frame = outer;
    };
    return work();
  };
  const absl::Cleanup leave = [this] { --depth_; };
  if (++depth_ > kMaxEvaluationDepth)
    t.Refuse("generators are nested deeper than the limit of ", kMaxEvaluationDepth);
  if (clause == tree.children.size())
    return consumer.take(inside([&] { return Evaluate(tree[0]); }));
  const auto go_on = [&] { ForEachClause(generator, clause + 1, source, consumer); };
  if (tree[clause].kind != Tree::kFor)
    return Fork(Settle(inside([&] { return Test(tree[clause]); }), consumer.unrolled), go_on,
                [] {});
  const auto take = [&](const Object& item) {
    inside([&] { Assign(tree[clause][0], item); });
    go_on();
  };
  ForEach(clause == 1 ? source : inside([&] { return Evaluate(tree[clause][1]); }),
          {take, consumer.unrolled, consumer.listed, consumer.name});
}

void Interpreter::ForEachInRange(const Objects& range, Tuple::Tag tag, const Consumer& consumer) {
  const bool parallel = tag != Tuple::kRange;
  const Linear start = t.FormOf(IntegerOf(t, Definite(range.at(0)), "a range's start"));
  const Linear stop = t.FormOf(IntegerOf(t, Definite(range.at(1)), "a range's stop"));
  const ArrayPtr step = IntegerOf(t, Definite(range.at(2)), "a range's step");
  const int64_t stride = IntegerIn(*step).value_or(0);
  const Linear span = stride > 0 ? t.Sum(stop, -1, start) : t.Sum(start, -1, stop);
  // It may be negative.
  ArrayPtr count = t.ArrayOf(span);
  if (stride != 1 && stride != -1) {
    count = stride == 0 || stride == INT64_MIN
                ? t.Pin(arrays::Apply(Function::kSteps, Type::kI64,
                                      {t.ArrayOf(start), t.ArrayOf(stop), step},
                                      t.NewSite("a range's step is 0")))
                : Elementwise(t, Function::kFloorDivide,
                              {WeakObject(t.ArrayOf(t.Plus(span, std::abs(stride) - 1))),
                               IntegerObject(std::abs(stride))},
                              true)
                      .As<Scalar>()
                      ->value;
  }
  const auto value_at = [&](const ArrayPtr& pass) {
    return t.Settled(arrays::Apply(
        Function::kAdd, Type::kI64,
        {t.ArrayOf(start), arrays::Apply(Function::kMultiply, Type::kI64, {step, pass})}));
  };
  if (IntegerIn(*count).value_or(1) <= 0) return;

  const auto unrolled = [&](bool only_if_free) {
    const std::optional<Number> today = t.Evaluate(count);
    const int64_t most = consumer.unrolled ? kMaxItems : kMaxUnrolled;
    if (!today || (only_if_free && std::get<int64_t>(*today) > most)) return false;
    if (std::get<int64_t>(*today) > most)
      t.RefuseAs(Refusal::kOfSizes,
                 "the loop must be unrolled, since its counter is needed as a constant, or a list "
                 "grows or a variable's shape changes in it, but its ",
                 ToString(*today), " passes are more than the limit of ", most,
                 "; index an array, and fill one");
    const int64_t drafted = t.drafted();
    for (int64_t pass = 0; alive_ && pass < std::get<int64_t>(*today); ++pass) {
      consumer.take(WeakObject(value_at(arrays::Integer(pass))));
      if (only_if_free && t.drafted() != drafted) return false;
    }
    t.Constant(count, "the number of passes");
    return true;
  };
  if (consumer.unrolled) return void(unrolled(false) || t.Constant(count, "the number of items"));
  could_settle |= t.Evaluate(count).has_value();

  const auto on_device = [&] {
    const std::shared_ptr<Repetition> repetition = NewRepetition(consumer);
    repetition->loop.max_iterations = count;
    if (stride != 0 && stride != INT64_MIN) {
      repetition->loop.span = span;
      repetition->loop.stride = std::abs(stride);
    }
    if (parallel) {
      repetition->trusted = tag == Tuple::kIndependent;
      if (consumer.listed) repetition->place = t.Here();
      if (stride != 0)
        repetition->most_items = t.DimAbove(t.IsHost(*count) ? t.FormOf(count) : span);
    }
    pranges += parallel;
    const absl::Cleanup leave = [&] { pranges -= parallel; };
    Repeat(repetition, /*may_end=*/true, [&] {
      const ArrayPtr counter = t.Pin(value_at(t.Whole(repetition->loop.iteration)));
      const int symbol = SymbolUnder(*counter);
      if (parallel) repetition->item = symbol;
      if (stride != 0)
        t.Bound(symbol, {stride > 0 ? start : t.Plus(stop, 1)},
                {stride > 0 ? t.Plus(stop, -1) : start}, {start, stop});
      consumer.take(WeakObject(counter));
      return true;
    });
  };
  LoopOrUnroll(on_device, unrolled);
}

}  // namespace reprise::python

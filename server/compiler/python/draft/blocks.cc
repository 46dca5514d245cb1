#include <algorithm>
#include <iterator>
#include <utility>

#include "server/compiler/python/draft/passes.h"
#include "server/compiler/python/draft/step_writer.h"

namespace reprise::python {
namespace {

// One thread is done with so few elements before others could be started.
constexpr int64_t kFewElements = 32;
// A loop that a result lists is checked after about this many passes, with those of inner loops.
constexpr int64_t kPassesBetweenChecks = 1 << 16;

ArrayPtr Compare(Function function, const ArrayPtr& a, const ArrayPtr& b) {
  return arrays::Apply(function, Type::kBool, {a, b});
}
ArrayPtr Plus(const ArrayPtr& a, int64_t b) {
  return arrays::Apply(Function::kAdd, Type::kI64, {a, arrays::Integer(b)});
}

class BlockFormer {
 public:
  explicit BlockFormer(Drafter& drafter) : drafter_(drafter), program_(drafter.program) {}

  void Run(Items& items) {
    Items out;
    for (Item& item : items) {
      if (item.kind == Item::kLoop && item.repetition->item != kNone) {
        const Independence independence = JudgeItems(program_, item);
        if (independence.obstacle.empty()) {
          out.push_back(InParallel(item, independence));
          continue;
        }
        if (item.repetition->place != kNone)
          drafter_.scope.Warn("its items run one after another, since " + independence.obstacle,
                              item.repetition->place);
      }
      if (item.kind == Item::kLoop && SuitsOneThread(item)) {
        InOneThread(item, out);
        continue;
      }
      for (const ItemsPtr& list : {item.body, item.otherwise}) {
        if (list) Run(*list);
      }
      out.push_back(std::move(item));
    }
    items = std::move(out);
  }

 private:
  bool IsFew(const Array& array) const {
    int64_t elements = 1;
    for (int dim : array.shape) {
      const Dim& size = program_.dims[dim];
      if (size.expr->kind != Expr::kConstant || size.offset > kFewElements) return false;
      elements *= size.offset;
    }
    return elements <= kFewElements;
  }

  // Whether only its views of a few elements are needed of what is larger.
  bool IsSmall(const Array& array) const {
    if (!IsFew(array)) return false;
    return IsInMemory(array) ||
           std::all_of(
               array.operands.begin() + (array.Is<op::Gather>() && IsInMemory(*array.operands[0])),
               array.operands.end(), [this](const ArrayPtr& operand) { return IsSmall(*operand); });
  }

  bool SuitsOneThread(const Item& loop) const {
    bool suits = true;
    VisitItems(loop, [&](const Item& item) {
      if (!suits) return;
      suits = item.kind != Item::kCall && !std::holds_alternative<Scan>(item.statement.what);
      if (item.kind == Item::kLoop) {
        const Repetition& repetition = *item.repetition;
        suits &= !repetition.iterates && (repetition.item == kNone || &item == &loop ||
                                          !JudgeItems(program_, item).obstacle.empty());
      }
      if (item.kind != Item::kStatement) return;
      VisitArrays(item.statement, [&](const ArrayPtr& array, bool) { suits &= IsSmall(*array); });
      suits &= std::ranges::count(program_.rotations, item.symbol, &Rotation::turn) == 0;
    });
    return suits;
  }

  Item InParallel(const Item& loop, const Independence& independence) {
    const Repetition& repetition = *loop.repetition;
    StepWriter writer(drafter_, loop);
    step::For items = {
        drafter_.scope.NewVariable(), arrays::Integer(0), repetition.loop.max_iterations, {}};
    writer.ShareAmongItems(independence, items.variable, repetition.most_items);
    items.body.push_back(
        Setting(writer.locals.at(repetition.loop.iteration), arrays::Local(items.variable)));
    writer.Write(*loop.body, items.body);
    items.body.push_back({step::Label{writer.end}});
    return {.statement = {Parallel{std::move(items)}, loop.statement.text}};
  }

  // The iteration at which a block that starts at `first` ends, if nothing else ends it.
  ArrayPtr UpToPeriod(Loop& loop, const ArrayPtr& first) {
    const auto apply = [](Function function, const ArrayPtr& a, const ArrayPtr& b) {
      return arrays::Apply(function, Type::kI64, {a, b});
    };
    loop.period = drafter_.NewSymbol(Type::kI64);
    const ArrayPtr period = drafter_.Whole(loop.period);
    const ArrayPtr next =
        apply(Function::kAdd, period,
              apply(Function::kSubtract, first, apply(Function::kRemainder, first, period)));
    return arrays::Select(Compare(Function::kGreater, period, arrays::Integer(0)),
                          apply(Function::kMinimum, next, loop.max_iterations),
                          loop.max_iterations);
  }

  // One block of one item. It hands its scalars on through arrays of one element.
  void InOneThread(const Item& item, Items& out) {
    const Repetition& repetition = *item.repetition;
    const Loop& loop = repetition.loop;
    const std::string& text = item.statement.text;
    const auto assigning = [&](const ArrayPtr& target, const ArrayPtr& value) {
      return Item{.statement = {Update{target, value}, text}};
    };
    StepWriter writer(drafter_, item);
    Steps steps = {Setting(writer.exit, arrays::Integer(0))};
    Symbols tested;
    if (loop.done) VisitReads(program_, loop.done, [&](int symbol) { tested.insert(symbol); });
    Symbols kept;
    for (const auto& [symbol, local] : writer.locals) {
      const bool carried = repetition.carried.contains(symbol) || tested.contains(symbol);
      const bool escapes =
          repetition.escaping.contains(symbol) || !IsPrivate(program_.symbols[symbol]);
      const bool counts = symbol == loop.iteration;
      const bool starts = counts ? loop.listed : carried || escapes;
      steps.push_back(
          Setting(local, starts ? drafter_.Whole(symbol) : arrays::Constant(0.0, local->type)));
      if (escapes || (loop.listed && (carried || counts))) kept.insert(symbol);
    }

    const ArrayPtr iteration = writer.locals.at(loop.iteration);
    step::For passes = {drafter_.scope.NewVariable(), iteration, loop.max_iterations, {}};
    if (loop.listed) {
      passes.end = UpToPeriod(item.repetition->loop, iteration);
      writer.work = arrays::Local(drafter_.scope.NewVariable());
      steps.push_back(Setting(writer.work, arrays::Integer(0)));
    }
    passes.body.push_back(Setting(iteration, arrays::Local(passes.variable)));
    writer.WritePass(item, passes.body);
    passes.body.push_back(Setting(iteration, Plus(arrays::Local(passes.variable), 1)));
    if (loop.listed) {
      passes.body.push_back(Setting(writer.work, Plus(writer.work, 1)));
      passes.body.push_back(
          {step::If{Compare(Function::kGreater, writer.work, arrays::Integer(kPassesBetweenChecks)),
                    {{step::Break{}}},
                    {}}});
    }
    steps.push_back({std::move(passes)});
    steps.push_back({step::Label{writer.end}});

    Items after;
    const auto hand_on = [&](const ArrayPtr& local, int symbol) {
      const ArrayPtr cell = drafter_.Whole(
          drafter_.NewSymbol(local->type, {drafter_.scope.InternDim(Integer(1), "1")}));
      const ArrayPtr element =
          arrays::Make({op::View{{{}}}, local->type, {}, {cell, arrays::Integer(0)}});
      steps.push_back({step::Store{element, local}});
      after.push_back(assigning(drafter_.Whole(symbol), element));
    };
    for (int symbol : kept) hand_on(writer.locals.at(symbol), symbol);
    const int exit = writer.exits.empty() ? kNone : drafter_.NewSymbol(Type::kI64);
    if (exit != kNone) hand_on(writer.exit, exit);
    after.insert(after.begin(),
                 {.statement = {Parallel{{drafter_.scope.NewVariable(), arrays::Integer(0),
                                          arrays::Integer(1), std::move(steps)}},
                                text}});
    for (const auto& [label, number] : writer.exits) {
      after.push_back(
          {.kind = Item::kIf,
           .condition = Compare(Function::kEqual, drafter_.Whole(exit), arrays::Integer(number)),
           .body = std::make_shared<Items>(Items{{.kind = Item::kJump, .label = label}}),
           .otherwise = std::make_shared<Items>()});
    }
    if (!loop.listed) return void(std::ranges::move(after, std::back_inserter(out)));

    // The check adds one.
    after.push_back(
        assigning(drafter_.Whole(loop.iteration), Plus(drafter_.Whole(loop.iteration), -1)));
    Item& checked = out.emplace_back(item);
    checked.body = std::make_shared<Items>(std::move(after));
  }

  Drafter& drafter_;
  Program& program_;
};

}  // namespace

void FormBlocks(Drafter& drafter, Items& items) { BlockFormer(drafter).Run(items); }

}  // namespace reprise::python

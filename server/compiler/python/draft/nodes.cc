#include <algorithm>
#include <iterator>
#include <utility>

#include "server/compiler/ir/budget.h"
#include "server/compiler/python/draft/passes.h"

namespace reprise::python {
namespace {

class NodeWriter {
 public:
  explicit NodeWriter(Drafter& drafter) : drafter_(drafter) {}

  Nodes Write(const Items& items, const std::string& path) {
    Nodes nodes;
    const auto add = [&](const char* kind, auto content) {
      nodes.push_back({absl::StrCat(path, nodes.size()),
                       absl::StrCat("#", nodes.size()),
                       kind,
                       std::move(content),
                       {},
                       {}});
    };
    const auto compute = [&](Statement statement) {
      if (nodes.empty() || !std::holds_alternative<Compute>(nodes.back().content))
        add("compute", Compute());
      std::get<Compute>(nodes.back().content).statements.push_back(std::move(statement));
    };
    for (const Item& item : items) {
      const std::string inside = absl::StrCat(path, nodes.size(), "/");
      if (item.kind == Item::kStatement) {
        for (Statement& statement : InOrder(item.statement)) compute(std::move(statement));
      } else if (item.kind == Item::kCall) {
        add("call", *item.call);
      } else if (item.kind == Item::kJump) {
        add("jump", Jump{item.label});
      } else if (item.kind == Item::kLabel) {
        add("label", Label{item.label == kNone ? drafter_.scope.NewVariable() : item.label});
      } else if (item.kind == Item::kLoop) {
        Loop loop = item.repetition->loop;
        Budget::Hold((loop.carried.size() + loop.checked.size()) * sizeof(int));
        loop.body = Write(*item.body, inside);
        add("loop", std::move(loop));
      } else if (item.kind == Item::kIf && OnlyPicksScalars(item)) {
        for (Statement& statement : WithoutBranch(item)) compute(std::move(statement));
      } else if (item.kind == Item::kIf && item.body->empty()) {
        add("branch", Branch{Not(item.condition), Write(*item.otherwise, inside), {}});
      } else if (item.kind == Item::kIf) {
        add("branch", Branch{item.condition, Write(*item.body, inside + "then/"),
                             Write(*item.otherwise, inside + "else/")});
      }
    }
    return nodes;
  }

 private:
  // A branch costs basic blocks, and so kernels.
  static bool OnlyPicksScalars(const Item& branch) {
    bool picks = true;
    VisitItems(branch, [&](const Item& item) {
      const Update* update = item.update();
      picks &= item.kind == Item::kIf || (update != nullptr && update->target->rank() == 0 &&
                                          update->target->Is<op::Contents>());
      if (!picks || update == nullptr) return;
      Visit(update->value, [&](const Array& part) {
        picks &= !part.Is<op::Reduce>() && !part.Is<op::Contract>() && !part.Is<op::Diagonal>();
      });
    });
    return picks;
  }

  std::vector<Statement> WithoutBranch(const Item& branch,
                                       const ArrayPtr& reached = arrays::Truth(true)) {
    const ArrayPtr holds = drafter_.Whole(drafter_.NewSymbol(Type::kBool));
    std::vector<Statement> out = {
        {Update{holds, arrays::And(reached, branch.condition)}, branch.statement.text}};
    for (const ItemsPtr& list : {branch.body, branch.otherwise}) {
      const ArrayPtr taken = list == branch.body ? holds : arrays::And(reached, Not(holds));
      for (const Item& item : *list) {
        if (const Update* update = item.update()) {
          out.push_back(
              {Update{update->target, arrays::Select(taken, update->value, update->target)},
               item.statement.text});
        } else {
          std::ranges::move(WithoutBranch(item, taken), std::back_inserter(out));
        }
      }
    }
    return out;
  }

  // Where a scatter's positions repeat, NumPy keeps the last value. So each element finds out
  // which one is the last at its position, and stores that one's value.
  std::vector<Statement> InOrder(const Statement& statement) {
    const auto* scatter = std::get_if<Scatter>(&statement.what);
    if (scatter == nullptr || scatter->combine || scatter->value->rank() == 0) return {statement};
    const Array& target = *scatter->target;
    const int indexed = target.operands.size() - 1;
    const Shape& whole = target.operands[0]->shape;
    const Shape first(target.shape.begin(), target.shape.end() - (whole.size() - indexed));

    std::vector<ArrayPtr> operands = target.operands;
    operands[0] = drafter_.Whole(drafter_.NewSymbol(
        Type::kI64, drafter_.scope.BoundsOf({whole.begin(), whole.begin() + indexed})));
    const ArrayPtr last = arrays::Make({target.op, Type::kI64, first, operands});
    op::Tabulate each;
    ArrayPtr number = arrays::Integer(0);
    const auto apply = [](Function function, const ArrayPtr& a, const ArrayPtr& b) {
      return arrays::Apply(function, Type::kI64, {a, b});
    };
    for (int dim : first) {
      each.variables.push_back(drafter_.scope.NewVariable());
      number = apply(Function::kAdd, apply(Function::kMultiply, number, arrays::Size(dim)),
                     arrays::Local(each.variables.back()));
    }
    std::vector<ArrayPtr> sources(first.size() + 1, scatter->value);
    ArrayPtr rest = last;
    for (size_t axis = first.size(); axis-- > 1;) {
      sources[axis + 1] = apply(Function::kRemainder, rest, arrays::Size(first[axis]));
      rest = apply(Function::kQuotient, rest, arrays::Size(first[axis]));
    }
    sources[1] = rest;
    const ArrayPtr value = arrays::Make({op::Gather{std::vector(first.size(), kNone)}, target.type,
                                         target.shape, std::move(sources)});
    return {{Scatter{last, arrays::Integer(0)}, statement.text},
            {Scatter{last, arrays::Make({each, Type::kI64, first, {number}}), Function::kMaximum},
             statement.text},
            {Scatter{scatter->target, value}, statement.text}};
  }

  Drafter& drafter_;
};

// Some come from traces that were given up.
void KeepUsedRotations(Program& program, int first, const Items& items) {
  Symbols assigned;
  for (const Item& item : items)
    VisitItems(item, [&](const Item& inner) { assigned.insert(inner.symbol); });
  program.rotations.erase(
      std::remove_if(program.rotations.begin() + first, program.rotations.end(),
                     [&](const Rotation& rotation) { return !assigned.contains(rotation.turn); }),
      program.rotations.end());
  for (int id = 0; id < std::ssize(program.rotations); ++id) {
    for (int name : program.rotations[id].names) {
      program.symbols[name].rotation = id;
      program.symbols[name].rotates = true;
    }
    for (int array : program.rotations[id].arrays)
      program.symbols[array].rotates = program.symbols[array].written = true;
  }
}

// Each instantiation and update goes through the shapes of all symbols.
void ForgetUnusedShapes(Program& program, int first, const Items& items) {
  std::vector<bool> used(program.symbols.size());
  const auto note = [&](int symbol) { used[symbol] = true; };
  for (const Item& item : items) {
    VisitItems(item, [&](const Item& inner) {
      VisitReads(program, inner, note);
      std::ranges::for_each(WrittenBy(inner), note);
    });
  }
  for (size_t id = first; id < used.size(); ++id) {
    if (!used[id] && IsPrivate(program.symbols[id])) program.symbols[id].shape.clear();
  }
}

}  // namespace

Nodes NodesOf(Drafter& drafter) {
  Items& items = *drafter.items;
  JoinHalves(drafter, items);
  KeepUsedRotations(drafter.program, drafter.first_rotation, items);
  DropDeadItems(drafter, items);
  InlineTemporaries(drafter.program, items);
  DropDeadItems(drafter, items);
  WidenWindows(drafter, items);
  DropDeadItems(drafter, items);
  InlineTemporaries(drafter.program, items);
  DropDeadItems(drafter, items);
  CoalesceCopies(drafter.program, items);
  DropDeadItems(drafter, items);
  FormBlocks(drafter, items);
  ForgetUnusedShapes(drafter.program, drafter.first_symbol, items);
  return NodeWriter(drafter).Write(items, "");
}

}  // namespace reprise::python

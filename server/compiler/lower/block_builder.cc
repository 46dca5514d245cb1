#include "server/compiler/lower/block_builder.h"

#include <algorithm>
#include <ranges>
#include <utility>

#include "server/compiler/ir/budget.h"
#include "server/compiler/ir/element/access.h"

namespace reprise {
namespace {

// Whether one element's `value` may read what another element stores to `target`.
bool ReadsOthers(const ExprPtr& value, const ExprPtr& target, int rank) {
  bool found = false;
  Visit(value, [&](const ExprPtr& load) {
    if (load->kind != Expr::kLoad || load->id != target->id) return;
    for (int axis = 0; axis < rank; ++axis) {
      found |= std::ranges::none_of(std::views::iota(size_t{0}, load->args.size()), [&](size_t k) {
        return IsVariable(load->args[k], axis) && IsVariable(target->args[k], axis);
      });
    }
  });
  return found;
}

ExprPtr Redirect(const ExprPtr& expr, int from, int to) {
  return MapLoads(expr, [&](const ExprPtr& load) {
    return load->id == from ? Load(to, load->type, load->args) : load;
  });
}

}  // namespace

BlockBuilder::BlockBuilder(Plan& plan)
    : plan_(plan), variables_(plan.program->variables), prover_(*plan.program) {
  plan_.basic_blocks.emplace_back().after.emplace_back();
}

Exit& BlockBuilder::Close() {
  Budget::Hold(2 * (sizeof(BasicBlock) + sizeof(Stage)));
  scalars_.clear();
  copies_.clear();
  symbols_used_.clear();
  plan_.basic_blocks.emplace_back().after.emplace_back();
  Exit& exit = plan_.basic_blocks[index() - 1].exit;
  exit.next = index();
  return exit;
}

bool BlockBuilder::full() const {
  return plan_.basic_blocks.back().ops.size() >= 96 || symbols_used_.size() >= 128;
}

int BlockBuilder::StartGroup(std::vector<int> after) {
  plan_.basic_blocks.back().after.push_back(std::move(after));
  return plan_.basic_blocks.back().after.size() - 1;
}

int BlockBuilder::NewTemporary(std::string name, Type type, Shape shape) {
  plan_.symbols.push_back({.name = std::move(name), .type = type, .shape = std::move(shape)});
  return plan_.symbols.size() - 1;
}

ExprPtr BlockBuilder::Push(Op op, Type type) {
  // It may get a fused loop and a stage of its own, and the lists that hold them have room to
  // spare.
  Budget::Hold(2 * sizeof(Op) + sizeof(FusedLoop) + sizeof(Stage) + text_.size());
  op.result = plan_.values.size();
  op.group = plan_.basic_blocks.back().after.size() - 1;
  op.text = text_;
  plan_.values.push_back({type});
  return Leaf(Expr::kValue, type, plan_.basic_blocks.back().ops.emplace_back(std::move(op)).result);
}

ExprPtr BlockBuilder::Step(const ExprPtr& lowered) {
  return lowered->args.empty() ? lowered : Push({.value = lowered}, lowered->type);
}

ExprPtr BlockBuilder::Current(int symbol) {
  ExprPtr& value = scalars_[symbol];
  if (!value) {
    value = Leaf(Expr::kValue, plan_.symbols[symbol].type, plan_.values.size());
    plan_.values.push_back({value->type, symbol});
  }
  return value;
}

ExprPtr BlockBuilder::Evaluate(const ExprPtr& expr, std::string text, const ExprPtr& condition) {
  text_ = std::move(text);
  return RewriteIn({.condition = condition}, expr);
}

void BlockBuilder::Add(const Statement& statement) {
  text_ = statement.text;
  const std::vector<int> written = WrittenBy(statement);
  if (statement.target && statement.target->kind == Expr::kScalar) {
    const ExprPtr value = Step(Rewrite(statement.value));
    symbols_used_.insert(written[0]);
    plan_.basic_blocks.back().exit.commits[written[0]] = scalars_[written[0]] = value;
    return;
  }
  std::vector<Range> domain = statement.domain;
  for (Range& range : domain) range = {range.variable, Rewrite(range.begin), Rewrite(range.end)};
  if (statement.kind == Statement::kBlock) block_writes_.emplace(written.begin(), written.end());
  const ExprPtr value = RewriteIn({.ranges = domain}, statement.value);
  block_writes_.reset();
  ExprPtr target = statement.target ? RewriteIn({.ranges = domain}, statement.target) : nullptr;

  if (statement.kind == Statement::kBlock) {
    Push({.kind = Op::kBlock, .domain = domain, .value = value}, value->type);
  } else if (statement.kind == Statement::kScan) {
    const int totals =
        Push({.kind = Op::kTotals, .domain = domain, .value = value, .scan = statement.scan},
             value->type)
            ->id;
    Push({.kind = Op::kScan,
          .domain = domain,
          .value = value,
          .target = target,
          .scan = statement.scan,
          .totals = totals},
         value->type);
  } else {
    frames_.push_back({.ranges = domain});
    target = MapChildren(target, [this](const ExprPtr& index) { return PinSubscript(index); });
    frames_.pop_back();
    AddMap(statement, target, value);
  }

  for (int symbol : written)
    std::erase_if(copies_,
                  [&](const auto& copy) { return copy.first == symbol || copy.second == symbol; });
  if (statement.kind == Statement::kAssign && IsWhole(plan_, domain, *target) &&
      IsWhole(plan_, domain, *value) && value->id != target->id) {
    copies_[value->id] = target->id;
  }
}

// A subscript may read the array that is being stored to, so it is read before any element is.
ExprPtr BlockBuilder::PinSubscript(const ExprPtr& index) {
  bool reads = false;
  Visit(index, [&](const ExprPtr& e) { reads |= e->kind == Expr::kLoad; });
  if (!reads) return index;
  const ExprPtr reached = Reached(frames_.size());
  return MapChildren(
      index, [&](const ExprPtr& position) { return Step(Select(reached, position, Integer(0))); });
}

void BlockBuilder::AddMap(const Statement& statement, const ExprPtr& target, ExprPtr value) {
  const int rank = statement.domain.size();
  Op op{.kind = Op::kMap,
        .domain = statement.domain,
        .value = std::move(value),
        .target = target,
        .segments = statement.segments};
  const Type type = target->type;
  if (ReadsOthers(op.value, target, rank)) {
    if (const auto copy = copies_.find(target->id); copy != copies_.end() && !op.segments) {
      op.value = Redirect(op.value, target->id, copy->second);
    } else {
      Shape shape(rank);
      std::ranges::transform(op.domain, shape.begin(), DimOf);
      const ExprPtr held = Load(NewTemporary("new " + plan_.symbols[target->id].name, type, shape),
                                type, Axes(rank));
      op.target = held;
      Push(std::move(op), type);
      op = {.kind = Op::kMap, .domain = statement.domain, .value = held, .target = target};
    }
  }
  Push(std::move(op), type);
}

}  // namespace reprise

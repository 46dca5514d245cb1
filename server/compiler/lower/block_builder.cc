#include "server/compiler/lower/block_builder.h"

#include <utility>

#include "server/compiler/ir/budget.h"
#include "server/compiler/lower/expand.h"
#include "server/compiler/lower/expand_statement.h"

namespace reprise {

namespace {

// About what the plan will hold for a stage, or for a fused loop.
constexpr int64_t kBytesOfAStage = 160;

}  // namespace

BlockBuilder::BlockBuilder(Lowered& out)
    : out_(out), variables_(out.program->variables), prover_(*out.program) {
  out_.basic_blocks.emplace_back().after.emplace_back();
}

Exit& BlockBuilder::Close() {
  Budget::Hold(2 * (sizeof(LoweredBlock) + kBytesOfAStage));
  scalars_.clear();
  symbols_used_.clear();
  out_.basic_blocks.emplace_back().after.emplace_back();
  Exit& exit = out_.basic_blocks[index() - 1].exit;
  exit.next = index();
  return exit;
}

bool BlockBuilder::full() const {
  return out_.basic_blocks.back().ops.size() >= 96 || symbols_used_.size() >= 128;
}

int BlockBuilder::StartNode(std::vector<int> after) {
  out_.basic_blocks.back().after.push_back(std::move(after));
  return out_.basic_blocks.back().after.size() - 1;
}

int BlockBuilder::NewTemporary(std::string name, Type type, Shape shape) {
  out_.symbols.push_back(
      {.name = std::move(name), .type = type, .shape = std::move(shape), .hidden = true});
  return out_.symbols.size() - 1;
}

ExprPtr BlockBuilder::Push(Op op, Type type) {
  // It may get a fused loop and a stage of its own, and the lists that hold them have room to
  // spare.
  Budget::Hold(2 * sizeof(Op) + 2 * kBytesOfAStage + text_.size());
  op.result = out_.values.size();
  op.node = out_.basic_blocks.back().after.size() - 1;
  op.text = text_;
  out_.values.push_back({type});
  return Leaf(Expr::kValue, type, out_.basic_blocks.back().ops.emplace_back(std::move(op)).result);
}

ExprPtr BlockBuilder::Step(const ExprPtr& lowered) {
  return lowered->args.empty() ? lowered : Push({.value = lowered}, lowered->type);
}

ExprPtr BlockBuilder::Current(int symbol) {
  ExprPtr& value = scalars_[symbol];
  if (!value) {
    value = Leaf(Expr::kValue, out_.symbols[symbol].type, out_.values.size());
    out_.values.push_back({value->type, symbol});
  }
  return value;
}

ExprPtr BlockBuilder::Evaluate(const ArrayPtr& scalar, std::string text, const ExprPtr& condition) {
  text_ = std::move(text);
  return RewriteIn({.condition = condition},
                   Expander(out_.symbols, out_.program->dims, variables_).Scalar(scalar));
}

void BlockBuilder::Add(const Statement& statement) {
  text_ = statement.text;
  const Expanded expanded = Expand(statement, out_.symbols, out_.program->dims, variables_);
  if (expanded.target && expanded.target->kind == Expr::kScalar) {
    const int symbol = expanded.target->id;
    const ExprPtr value = Step(Rewrite(expanded.value));
    symbols_used_.insert(symbol);
    out_.basic_blocks.back().exit.commits[symbol] = scalars_[symbol] = value;
    return;
  }
  Op op = {.domain = expanded.domain, .prefixes = expanded.prefixes, .segments = expanded.segments};
  for (Range& range : op.domain) range = {range.variable, Rewrite(range.begin), Rewrite(range.end)};
  if (expanded.kind == Expanded::kBlock) {
    const std::vector<int> written = WrittenBy(statement);
    block_writes_.emplace(written.begin(), written.end());
  }
  op.value = RewriteIn({.ranges = op.domain}, expanded.value);
  block_writes_.reset();
  const ExprPtr target =
      expanded.target ? RewriteIn({.ranges = op.domain}, expanded.target) : nullptr;
  const Type type = op.value->type;
  if (expanded.kind == Expanded::kBlock) {
    op.kind = Op::kBlock;
  } else if (expanded.kind == Expanded::kScan) {
    op.kind = Op::kTotals;
    op.totals = Push(op, type)->id;
    op.kind = Op::kScan;
    op.target = target;
  } else {
    op.kind = Op::kMap;
    frames_.push_back({.ranges = op.domain});
    op.target = MapChildren(target, [this](const ExprPtr& index) { return PinSubscript(index); });
    frames_.pop_back();
  }
  Push(std::move(op), type);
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

}  // namespace reprise

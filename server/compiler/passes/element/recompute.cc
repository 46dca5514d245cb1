#include "server/compiler/passes/element/recompute.h"

#include <algorithm>
#include <optional>
#include <utility>

#include "server/compiler/ir/element/access.h"
#include "server/compiler/passes/element/schedule.h"

namespace reprise {
namespace {

// Whether `expr` loads an element whichever way its conditions go. Only then does a copy of it
// check a reader's index.
bool AlwaysLoads(const ExprPtr& expr) {
  const std::vector<ExprPtr>& args = expr->args;
  if (expr->kind == Expr::kSelect)
    return AlwaysLoads(args[0]) || (AlwaysLoads(args[1]) && AlwaysLoads(args[2]));
  return expr->kind == Expr::kLoad || std::ranges::any_of(args, AlwaysLoads);
}

// A few multiply-adds of an element's own operands, which cannot fail.
bool IsCheap(const Lowered& lowered, const Op& op) {
  if (!Overwrites(lowered, op) || op.guard || op.alone() || op.value->effects ||
      op.value->size > 32 || lowered.symbols[op.target->id].matrix != kNone ||
      lowered.symbols[op.target->id].rotates)
    return false;
  bool cheap = true;
  Visit(op.value, [&](const ExprPtr& e) {
    if (e->kind == Expr::kLoad)
      cheap &= IsWhole(lowered, op.domain, *e) && !lowered.symbols[e->id].rotates;
    if (e->kind == Expr::kCall)
      cheap &= e->free.empty() || TraitsOf(e->function).effort == Effort::kMultiplyAdd;
    // A reader's checked index may stand only in a load.
    const bool bare = std::ranges::any_of(
        e->args, [](const ExprPtr& arg) { return arg->kind == Expr::kVariable; });
    cheap &= !e->reduces() && (e->kind == Expr::kLoad || !bare);
  });
  return cheap && AlwaysLoads(op.value);
}

// Spells out the fused multiply-adds, so that every copy of the expression rounds alike.
ExprPtr SpellOutFmas(const ExprPtr& expr) {
  ExprPtr e = MapChildren(expr, SpellOutFmas);
  const bool subtracts = e->Calls(Function::kSubtract);
  if (!IsFloat(e->type) || (!e->Calls(Function::kAdd) && !subtracts)) return e;
  const auto minus = [&](const ExprPtr& x) {
    return subtracts ? Call(Function::kNegate, e->type, {x}) : x;
  };
  const ExprPtr& a = e->args[0];
  const ExprPtr& b = e->args[1];
  if (b->Calls(Function::kMultiply))
    return Call(Function::kFma, e->type, {minus(b->args[0]), b->args[1], a});
  if (a->Calls(Function::kMultiply))
    return Call(Function::kFma, e->type, {a->args[0], a->args[1], minus(b)});
  return e;
}

// Moves the cheap map `k` as far on as it can go, and has the ops that it passes compute it.
LoweredBlock Sink(LoweredBlock basic_block, size_t k) {
  std::vector<Op>& ops = basic_block.ops;
  ops[k].value = SpellOutFmas(ops[k].value);
  const Op map = ops[k];
  const int array = map.target->id;
  for (; k + 1 < ops.size(); ++k) {
    Op& next = ops[k + 1];
    Op frame = next;
    if (!next.alone()) frame.value = Truth(true);
    bool stops = Reads(frame, array);
    VisitTargets(next,
                 [&](const Expr& target) { stops |= target.id == array || Reads(map, target.id); });
    if (stops) break;
    next.value = MapLoads(next.value, [&](const ExprPtr& load) {
      return load->id == array ? At(map.value, load->args) : load;
    });
    std::swap(ops[k], next);
  }
  return basic_block;
}

class Recomputer {
 public:
  Recomputer(Lowered& lowered, int index) : lowered_(lowered), index_(index) {}

  void Run() {
    const auto ordered = [](const std::vector<int>& after) { return !after.empty(); };
    if (basic_block().depth == 0 || std::ranges::any_of(basic_block().after, ordered)) return;
    for (size_t k = basic_block().ops.size(); k-- > 0;) {
      if (IsCheap(lowered_, basic_block().ops[k])) KeepIfShorter(Sink(basic_block(), k));
    }
    const int loop = lowered_.LoopEndingAt(index_);
    // A group runs before its basic block's ops, so it would not see a map that is still owed.
    const bool grouped =
        !basic_block().group.empty() || (index_ + 1 < std::ssize(lowered_.basic_blocks) &&
                                         !lowered_.basic_blocks[index_ + 1].group.empty());
    if (loop != kNone && lowered_.loops[loop].first == index_ && !grouped)
      PutOffTail(lowered_.loops[loop]);
  }

 private:
  LoweredBlock& basic_block() { return lowered_.basic_blocks[index_]; }

  Schedule ScheduleOf(const LoweredBlock& changed) const {
    return EarliestSchedule(lowered_, index_, changed, [](int) { return true; });
  }

  bool KeepIfShorter(LoweredBlock changed) {
    if (ScheduleOf(changed).looping >= ScheduleOf(basic_block()).looping) return false;
    basic_block() = std::move(changed);
    return true;
  }

  // The cheap map to a temporary that has the last stage to itself.
  std::optional<size_t> FindTail() {
    const std::vector<Op>& ops = basic_block().ops;
    const Schedule schedule = ScheduleOf(basic_block());
    std::optional<size_t> tail;
    for (size_t k = 0; k < ops.size(); ++k) {
      if (tail && Reads(ops[k], ops[*tail].target->id)) return std::nullopt;
      if (ops[k].kind == Op::kStep || schedule.stages[k] + 1 < schedule.looping) continue;
      if (tail || !IsCheap(lowered_, ops[k])) return std::nullopt;
      tail = k;
    }
    if (!tail) return tail;
    const int array = ops[*tail].target->id;
    const bool unseen =
        lowered_.symbols[array].role == Symbol::kTemporary && !Reads(basic_block().exit, array);
    return unseen ? tail : std::nullopt;
  }

  // A new scalar that `from` commits `value` to. The result stands for it in any basic block.
  ExprPtr Carry(const ExprPtr& value, LoweredBlock& from) {
    const int symbol = lowered_.symbols.size();
    lowered_.symbols.push_back({.name = "carried", .type = value->type, .hidden = true});
    from.exit.commits[symbol] = value;
    return Leaf(Expr::kScalar, value->type, symbol);
  }

  ExprPtr CarryScalars(const ExprPtr& expr, LoweredBlock& from) {
    if (expr->free.empty() && expr->kind != Expr::kConstant && expr->kind != Expr::kHost)
      return Carry(expr, from);
    return MapChildren(expr, [&](const ExprPtr& child) { return CarryScalars(child, from); });
  }

  ExprPtr FromHomes(const ExprPtr& expr) {
    if (expr->kind != Expr::kScalar)
      return MapChildren(expr, [this](const ExprPtr& child) { return FromHomes(child); });
    lowered_.values.push_back({expr->type, expr->id});
    return Leaf(Expr::kValue, expr->type, lowered_.values.size() - 1);
  }

  Op Copied(Op op) {
    op.value = FromHomes(op.value);
    op.node = 0;
    op.result = lowered_.values.size();
    lowered_.values.push_back({op.value->type});
    return op;
  }
  void Prepend(const Op& op, LoweredBlock& to) { to.ops.insert(to.ops.begin(), Copied(op)); }

  void PutOffTail(LoopBlocks& loop) {
    const std::optional<size_t> tail = FindTail();
    if (!tail) return;
    const size_t symbols = lowered_.symbols.size();
    const size_t values = lowered_.values.size();
    LoweredBlock rotated = basic_block();
    Op map = std::move(rotated.ops[*tail]);
    rotated.ops.erase(rotated.ops.begin() + *tail);
    const ExprPtr owed = Carry(Truth(true), rotated);
    map.value = Select(owed, SpellOutFmas(CarryScalars(map.value, rotated)), map.target);
    Prepend(map, rotated);
    if (!KeepIfShorter(Sink(std::move(rotated), 0))) {
      lowered_.symbols.resize(symbols);
      lowered_.values.erase(lowered_.values.begin() + values, lowered_.values.end());
      return;
    }
    lowered_.basic_blocks[index_ - 1].exit.commits[owed->id] = Truth(false);
    loop.owed = Copied(map);
    loop.owes = owed->id;
    if (index_ + 1 < std::ssize(lowered_.basic_blocks))
      Prepend(map, lowered_.basic_blocks[index_ + 1]);
  }

  Lowered& lowered_;
  const int index_;
};

}  // namespace

void Recompute(Lowered& lowered) {
  for (size_t index = 0; index < lowered.basic_blocks.size(); ++index)
    Recomputer(lowered, index).Run();
}

}  // namespace reprise

#include "server/compiler/passes/element/dead_code.h"

#include <ranges>
#include <set>
#include <utility>

#include "server/compiler/passes/element/liveness.h"

namespace reprise {
namespace {

void DropUnreadCommits(Lowered& lowered) {
  const std::vector<int> listed = lowered.CarriedScalars();
  const std::set<int> carried(listed.begin(), listed.end());
  for (LoweredBlock& basic_block : lowered.basic_blocks) {
    std::erase_if(basic_block.exit.commits, [&](const auto& commit) {
      return lowered.symbols[commit.first].role == Symbol::kTemporary &&
             !carried.contains(commit.first);
    });
  }
}

void DropDeadOps(Lowered& lowered) {
  const Liveness liveness(lowered);
  for (int index = 0; index < std::ssize(lowered.basic_blocks); ++index) {
    LoweredBlock& basic_block = lowered.basic_blocks[index];
    std::set<int> used;
    const auto use = [&](const ExprPtr& e) {
      if (e->kind == Expr::kValue) used.insert(e->id);
    };
    LiveWalk walk;
    VisitOperands(basic_block.exit, use);
    walk.Read(basic_block.exit);
    std::vector<Op> kept;
    for (Op& op : basic_block.ops | std::views::reverse) {
      bool needed = op.kind == Op::kStep || op.kind == Op::kReduce
                        ? used.contains(op.result)
                        : !walk.IsDead(op, index, liveness);
      VisitOperands(op, [&](const ExprPtr& e) { needed |= e->site != kNone; });
      if (!needed) continue;
      VisitOperands(op, use);
      walk.Write(lowered, op);
      walk.Read(op);
      kept.push_back(std::move(op));
    }
    basic_block.ops.assign(kept.rbegin(), kept.rend());
  }
}

}  // namespace

void DropDeadCode(Lowered& lowered) {
  DropUnreadCommits(lowered);
  DropDeadOps(lowered);
}

}  // namespace reprise

#include "server/compiler/passes/stages/storage.h"

#include <algorithm>
#include <set>
#include <utility>

#include "server/compiler/ir/element/access.h"

namespace reprise {
namespace {

// The scalar temporaries that some basic block starts from, with repeats.
std::vector<int> CarriedScalars(const Plan& plan) {
  std::vector<int> symbols = LibraryCallSymbols(plan);
  for (const Value& value : plan.values) symbols.push_back(value.symbol);
  std::erase_if(symbols, [&](int id) {
    return id == kNone || plan.symbols[id].role != Symbol::kTemporary ||
           !plan.symbols[id].shape.empty();
  });
  return symbols;
}

}  // namespace

std::vector<int> LibraryCallSymbols(const Plan& plan) {
  std::vector<int> symbols;
  for (const BasicBlock& basic_block : plan.basic_blocks) {
    for (const Member& member : basic_block.group) {
      const LibraryCall& call = member.call();
      symbols.insert(symbols.end(), call.reads.begin(), call.reads.end());
      symbols.insert(symbols.end(), call.writes.begin(), call.writes.end());
    }
  }
  return symbols;
}

void DropUnreadCommits(Plan& plan) {
  const std::vector<int> listed = CarriedScalars(plan);
  const std::set<int> carried(listed.begin(), listed.end());
  for (BasicBlock& basic_block : plan.basic_blocks) {
    std::erase_if(basic_block.exit.commits, [&](const auto& commit) {
      return plan.symbols[commit.first].role == Symbol::kTemporary &&
             !carried.contains(commit.first);
    });
  }
}

void AssignHomes(Plan& plan) {
  for (int id : CarriedScalars(plan)) {
    if (plan.homes.emplace(id, plan.state_words).second) ++plan.state_words;
  }
}

void AssignStorage(Plan& plan, const Liveness& liveness) {
  struct Life {
    int first;  // stages
    int last;
    bool always = false;
  };
  std::map<int, Life> lives;
  std::vector<int> births;
  const auto meet = [&](int id, int stage) -> Life& {
    const auto [life, born] = lives.emplace(id, Life{stage, stage});
    if (born) births.push_back(id);
    return life->second;
  };
  for (int stage = 0; stage < std::ssize(plan.stages); ++stage) {
    VisitAccesses(plan, stage, [&](const Expr& access, const Op* op, bool) {
      meet(access.id, stage).last = stage;
      if (op != nullptr && op->rows != kNone) meet(op->rows, stage);
    });
  }
  for (int id : LibraryCallSymbols(plan)) {
    if (!plan.symbols[id].shape.empty()) meet(id, 0).always = true;
  }
  for (const auto& swap : plan.swaps) meet(swap.first, 0).always = true;

  // By element size and shape: memory that is free after some stage.
  std::map<std::pair<int, Shape>, std::multimap<int, int>> pools;
  for (int id : births) {
    const Symbol& symbol = plan.symbols[id];
    const Life& life = lives.at(id);
    if (symbol.role == Symbol::kPart) plan.parts.push_back(id);
    if (symbol.role != Symbol::kTemporary) continue;
    plan.storage[id] = id;
    const int basic_block = plan.stages[life.first].basic_block;
    if (life.always || plan.repacked.contains(id) ||
        basic_block != plan.stages[life.last].basic_block || liveness.Before(basic_block, id))
      continue;
    Shape groups = symbol.shape;
    for (int& dim : groups) dim = plan.program->dims[dim].group;
    std::multimap<int, int>& pool = pools[{SizeOf(symbol.type), groups}];
    if (!pool.empty() && pool.begin()->first < life.first)
      plan.storage[id] = pool.extract(pool.begin()).mapped();
    pool.emplace(life.last, plan.storage[id]);
  }
}

}  // namespace reprise

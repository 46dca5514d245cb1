#include "server/compiler/plan/storage.h"

#include <algorithm>
#include <set>
#include <utility>

#include "server/compiler/plan/access.h"

namespace reprise {

namespace {

// The symbols that sorts and clients' kernels use.
std::vector<int> ExternalSymbols(const Plan& plan) {
  std::vector<int> symbols;
  for (const Segment& segment : plan.segments) {
    if (segment.external == nullptr) continue;
    symbols.insert(symbols.end(), segment.external->reads.begin(), segment.external->reads.end());
    symbols.insert(symbols.end(), segment.external->writes.begin(), segment.external->writes.end());
  }
  return symbols;
}

}  // namespace

void AssignHomes(Plan& plan) {
  std::vector<int> symbols = ExternalSymbols(plan);
  for (const Value& value : plan.values) symbols.push_back(value.symbol);
  for (int id : symbols) {
    if (id == kNone || plan.symbols[id].role != Symbol::kTemporary ||
        !plan.symbols[id].shape.empty())
      continue;
    if (plan.homes.emplace(id, plan.state_words).second) ++plan.state_words;
  }
  for (Segment& segment : plan.segments) {
    std::erase_if(segment.exit.commits, [&](const auto& commit) {
      return plan.symbols[commit.first].role == Symbol::kTemporary &&
             !plan.homes.contains(commit.first);
    });
  }
}

void AssignStorage(Plan& plan) {
  struct Life {
    int first;  // stages
    int last;
    bool needed = false;
    bool external = false;
  };
  std::map<int, Life> lives;
  std::vector<int> births;
  for (int stage = 0; stage < std::ssize(plan.stages); ++stage) {
    VisitAccesses(plan, stage, [&](const Expr& access, const Op* op, bool store) {
      const auto [life, born] = lives.emplace(access.id, Life{stage, stage});
      if (born) births.push_back(access.id);
      life->second.last = stage;
      // A store that can fail has to be tried.
      life->second.needed |= !store || op->alone() || access.effects ||
                             plan.symbols[access.id].role != Symbol::kTemporary;
    });
  }
  for (int id : ExternalSymbols(plan)) {
    if (plan.symbols[id].shape.empty()) continue;
    if (!lives.contains(id)) births.push_back(id);
    lives[id] = {0, 0, true, true};
  }
  for (Stage& stage : plan.stages) {
    for (Sweep& sweep : stage.sweeps) {
      for (Op& op : sweep.ops) {
        if (op.kind == Op::kMap && op.target && !lives.at(op.target->id).needed)
          op.target = nullptr;
      }
    }
  }

  // By element size and shape: memory that is free after some stage.
  std::map<std::pair<int, Shape>, std::multimap<int, int>> pools;
  for (int id : births) {
    const Symbol& symbol = plan.symbols[id];
    const Life& life = lives.at(id);
    if (symbol.role == Symbol::kPart) plan.parts.push_back(id);
    if (symbol.role != Symbol::kTemporary || !life.needed) continue;
    plan.storage[id] = id;
    // One that a single segment uses is assigned before it is read, each time the segment runs.
    if (life.external || plan.stages[life.first].segment != plan.stages[life.last].segment)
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

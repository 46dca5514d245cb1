#include "server/compiler/plan/storage.h"

#include <algorithm>
#include <set>
#include <utility>

#include "server/compiler/plan/access.h"

namespace reprise {

void AssignHomes(Plan& plan) {
  for (const Value& value : plan.values) {
    if (value.symbol == kNone || plan.symbols[value.symbol].role != Symbol::kTemporary) continue;
    if (plan.homes.emplace(value.symbol, plan.state_words).second) ++plan.state_words;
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
  };
  std::map<int, Life> lives;
  std::vector<int> births;
  for (int stage = 0; stage < std::ssize(plan.stages); ++stage) {
    VisitAccesses(plan, stage, [&](const Expr& access, const Op*, bool store) {
      const auto [life, born] = lives.emplace(access.id, Life{stage, stage});
      if (born) births.push_back(access.id);
      life->second.last = stage;
      // A store that can fail has to be tried.
      life->second.needed |=
          !store || access.effects || plan.symbols[access.id].role != Symbol::kTemporary;
    });
  }
  for (Stage& stage : plan.stages) {
    for (Sweep& sweep : stage.sweeps) {
      for (Op& op : sweep.ops) {
        if (op.target && !lives.at(op.target->id).needed) op.target = nullptr;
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
    if (plan.stages[life.first].segment != plan.stages[life.last].segment) continue;
    Shape groups = symbol.shape;
    for (int& dim : groups) dim = plan.program->dims[dim].group;
    std::multimap<int, int>& pool = pools[{SizeOf(symbol.type), groups}];
    if (!pool.empty() && pool.begin()->first < life.first)
      plan.storage[id] = pool.extract(pool.begin()).mapped();
    pool.emplace(life.last, plan.storage[id]);
  }
}

}  // namespace reprise

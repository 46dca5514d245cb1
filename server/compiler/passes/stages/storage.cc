#include "server/compiler/passes/stages/storage.h"

#include <algorithm>
#include <utility>

#include "kernels/common/control.h"
#include "server/compiler/ir/plan/stage_access.h"

namespace reprise {
namespace {

// About a time slice of samples from a short loop on a GPU, and little beside even a small problem.
constexpr int kLogWords = 2048;

}  // namespace

void LayOutState(Plan& plan) {
  plan.state_words = kernels::kWordsIn<kernels::Control>;
  for (PlannedLoop& loop : plan.loops) {
    loop.record = plan.state_words;
    plan.state_words += kernels::kWordsIn<kernels::LoopRecord> + loop.SampleWords();
    if (!loop.source->monitors.empty()) plan.log_words = kLogWords;
  }
  plan.header_words = plan.state_words;
  for (int id : plan.CarriedScalars()) {
    if (plan.homes.emplace(id, plan.state_words).second) ++plan.state_words;
  }
  plan.log_start = plan.state_words;
  plan.state_words += plan.log_words;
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
  for (int id : plan.LibraryCallSymbols()) {
    if (!plan.symbols[id].shape.empty()) meet(id, 0).always = true;
  }
  for (const auto& swap : plan.swaps) meet(swap.first, 0).always = true;

  for (const Rotation& rotation : plan.program->rotations) {
    for (int id : rotation.arrays) meet(id, 0).always = true;
  }

  // By element size and shape: memory that is free after some stage.
  std::map<std::pair<int, Shape>, std::multimap<int, int>> pools;
  for (int id : births) {
    const Symbol& symbol = plan.symbols[id];
    const Life& life = lives.at(id);
    if (symbol.role == Symbol::kPart) plan.parts.push_back(id);
    if (symbol.role != Symbol::kTemporary || symbol.rotation != kNone) continue;
    plan.storage[id] = id;
    const int basic_block = plan.stages[life.first].basic_block;
    if (life.always || plan.repacked.contains(id) ||
        basic_block != plan.stages[life.last].basic_block || liveness.Before(basic_block, id))
      continue;
    Shape shape = symbol.shape;
    for (int& dim : shape) dim = plan.program->dims[dim].representative;
    std::multimap<int, int>& pool = pools[{SizeOf(symbol.type), shape}];
    if (!pool.empty() && pool.begin()->first < life.first)
      plan.storage[id] = pool.extract(pool.begin()).mapped();
    pool.emplace(life.last, plan.storage[id]);
  }
}

}  // namespace reprise

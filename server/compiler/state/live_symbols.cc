#include "server/compiler/state/live_symbols.h"

#include <algorithm>
#include <ranges>
#include <set>

#include "server/compiler/passes/element/liveness.h"

namespace reprise {
namespace {

template <typename Note>
void ForEachMeant(const Lowered& lowered, int symbol, const Note& note) {
  const int rotation = lowered.symbols[symbol].rotation;
  if (rotation == kNone) return void(note(symbol));
  for (int array : lowered.program->rotations[rotation].arrays) note(array);
  note(lowered.program->rotations[rotation].turn);
}

// By symbol: true if the basic block reads what it held, false if it only overwrites it.
std::map<int, bool> UsesOf(const Lowered& lowered, const LoweredBlock& basic_block) {
  LiveWalk walk;
  for (const auto& commit : basic_block.exit.commits) walk.live[commit.first] = false;
  const auto read = [&](const auto& reader) {
    walk.Read(reader);
    VisitOperands(reader, [&](const ExprPtr& e) {
      if (e->kind == Expr::kValue && lowered.values[e->id].symbol != kNone)
        walk.live[lowered.values[e->id].symbol] = true;
    });
  };
  read(basic_block.exit);
  for (const Op& op : basic_block.ops | std::views::reverse) {
    walk.Write(lowered, op);
    read(op);
    if (op.target && lowered.symbols[op.target->id].rotation != kNone)
      walk.live[op.target->id] = true;
  }
  for (const Member& member : basic_block.group) {
    const LibraryCall& call = member.call();
    // A routine's arrays are made just before it, with no pause between.
    for (int array : call.writes) walk.live[array] = !lowered.symbols[array].hidden;
  }
  for (const Member& member : basic_block.group) {
    for (int array : member.call().reads) walk.live[array] = true;
  }
  std::map<int, bool> uses = walk.live;
  for (const auto& [symbol, live] : walk.live) {
    if (lowered.symbols[symbol].rotation == kNone) continue;
    uses.erase(symbol);
    ForEachMeant(lowered, symbol, [&](int meant) { uses[meant] = true; });
  }
  return uses;
}

class LiveFinder {
 public:
  explicit LiveFinder(const Lowered& lowered)
      : lowered_(lowered),
        end_(lowered.basic_blocks.size()),
        before_(end_ + 1),
        seen_(end_ + 1, kNone) {
    for (int index = 0; index < end_; ++index) {
      const LoweredBlock& basic_block = lowered.basic_blocks[index];
      Budget::Spend(10 * (1 + basic_block.ops.size()));
      for (const auto& [symbol, live] : uses_.emplace_back(UsesOf(lowered, basic_block))) {
        if (live) readers_[symbol].push_back(index);
      }
      for (int next : lowered.Successors(index)) before_[next].push_back(index);
      const Exit& exit = basic_block.exit;
      if (exit.check ? lowered.loops[exit.check->loop].After(*exit.check) >= end_
                     : std::max(exit.next, exit.otherwise) >= end_)
        before_[end_].push_back(index);
    }
    live_ = {{0, {}}, {end_, {}}};
    for (const LoopBlocks& loop : lowered.loops) {
      if (loop.source->resumable)
        live_.insert({{loop.first, {}}, {std::min(loop.last + 1, end_), {}}});
    }
  }

  std::map<int, std::vector<int>> Run() && {
    std::set<int> copies;
    for (const Symbol& symbol : lowered_.symbols) copies.insert(symbol.transposed);
    for (int id = 0; id < std::ssize(lowered_.symbols); ++id) {
      const Symbol& symbol = lowered_.symbols[id];
      const bool values = symbol.role == Symbol::kPart && symbol.part == Part::kValues;
      const Symbol& buffer = values ? lowered_.symbols[symbol.matrix] : symbol;
      if (symbol.role == Symbol::kTemporary && !copies.contains(id)) Spread(id, readers_[id]);
      if (buffer.role != Symbol::kBuffer || symbol.sparse() || buffer.set_up ||
          !(buffer.written || symbol.written))
        continue;
      if (buffer.hidden) {
        readers_[id].push_back(end_);
        Spread(id, readers_[id]);
      } else {
        for (std::vector<int>& live : std::views::values(live_)) Add(live, id);
      }
    }
    return std::move(live_);
  }

 private:
  static void Add(std::vector<int>& live, int symbol) {
    Budget::Hold(2 * sizeof(symbol));
    live.push_back(symbol);
  }

  // Whether going from one to the other leaves nothing of what the symbol held.
  bool Kills(int from, int to, int symbol) const {
    if (uses_[from].contains(symbol)) return true;
    const std::optional<LoopCheck>& check = lowered_.basic_blocks[from].exit.check;
    return check && lowered_.loops[check->loop].source->converged == symbol &&
           lowered_.loops[check->loop].end() == to;
  }

  void Spread(int symbol, std::vector<int> open) {
    for (int index : open) seen_[index] = symbol;
    while (!open.empty()) {
      Budget::Spend(4);
      const int index = open.back();
      open.pop_back();
      if (live_.contains(index)) Add(live_.at(index), symbol);
      for (int earlier : before_[index]) {
        if (seen_[earlier] == symbol || Kills(earlier, index, symbol)) continue;
        seen_[earlier] = symbol;
        open.push_back(earlier);
      }
    }
  }

  const Lowered& lowered_;
  const int end_;
  // By basic block.
  std::vector<std::map<int, bool>> uses_;
  std::vector<std::vector<int>> before_;
  std::vector<int> seen_;  // the last symbol that was found live there

  std::map<int, std::vector<int>> readers_;  // by symbol
  std::map<int, std::vector<int>> live_;
};

}  // namespace

std::map<int, std::vector<int>> LiveSymbols(const Lowered& lowered) {
  return LiveFinder(lowered).Run();
}

std::vector<int> WrittenSymbols(const Lowered& lowered, int first, int last) {
  std::set<int> written;
  const auto note = [&](int symbol) {
    ForEachMeant(lowered, symbol, [&](int meant) { written.insert(meant); });
    if (const int rotation = lowered.symbols[symbol].rotation; rotation != kNone) {
      const std::vector<int>& names = lowered.program->rotations[rotation].names;
      written.insert(names.begin(), names.end());
    }
  };
  for (int index = first; index <= last; ++index) {
    const LoweredBlock& basic_block = lowered.basic_blocks[index];
    for (const Op& op : basic_block.ops)
      VisitTargets(op, [&](const Expr& target) { note(target.id); });
    for (const Member& member : basic_block.group)
      std::ranges::for_each(member.call().writes, note);
    for (const auto& commit : basic_block.exit.commits) note(commit.first);
  }
  return {written.begin(), written.end()};
}

}  // namespace reprise

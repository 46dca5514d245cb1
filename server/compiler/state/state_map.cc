#include "server/compiler/state/state_map.h"

#include <algorithm>
#include <set>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/str_join.h"
#include "server/compiler/lower/lower.h"
#include "server/compiler/passes/element/dead_code.h"
#include "server/compiler/state/live_symbols.h"
#include "utf8_validity.h"

namespace reprise {
namespace {

constexpr size_t kMostListed = 12;

// It becomes the name of a file in an archive.
std::string Harmless(std::string name) {
  const bool text = utf8_range::IsStructurallyValid(name);
  for (char& c : name) {
    const bool kept = absl::ascii_isascii(c)
                          ? absl::ascii_isalnum(c) || std::string_view(".#[]-").find(c) != name.npos
                          : text;
    if (!kept) c = '_';
  }
  return name;
}

std::string Unique(const std::string& name, std::map<std::string, int>& counts) {
  const int count = ++counts[name];
  return count == 1 ? name : Unique(absl::StrCat(name, "#", count), counts);
}

}  // namespace

StateMap::StateMap(std::shared_ptr<const SettledProgram> program)
    : lowered_(Lower(std::move(program), {})) {
  DropDeadCode(lowered_);
  live_ = LiveSymbols(lowered_);
  std::map<std::string, int> counts;
  for (const LoopBlocks& loop : lowered_.loops) {
    keys_.push_back(loop.source->resumable ? Unique(loop.source->name, counts) : loop.source->name);
    counters_.insert(loop.source->iteration);
  }
}

bool StateMap::IsDraftsOwn(int symbol) const {
  const Symbol& own = lowered_.symbols[symbol];
  return own.drafted && own.hidden && !own.rotates && !counters_.contains(symbol);
}

int StateMap::LoopOf(std::string_view key) const {
  for (int loop = 0; loop < std::ssize(keys_); ++loop) {
    if (keys_[loop] == key && lowered_.loops[loop].source->resumable) return loop;
  }
  return kNone;
}

std::vector<int> StateMap::Nest(int loop) const {
  std::vector<int> nest(lowered_.loops[loop].depth + 1);
  for (int depth = lowered_.loops[loop].depth; depth >= 0; --loop) {
    if (lowered_.loops[loop].depth == depth) nest[depth--] = loop;
  }
  return nest;
}

std::map<int, Held> StateMap::NamesAt(int loop) const {
  std::map<int, Held> names;
  if (loop < 0) return names;
  for (const bool whole : {true, false}) {
    for (const Alias& alias : lowered_.loops[loop].source->aliases) {
      if (alias.whole != whole || alias.symbol == kNone) continue;
      const std::string name = whole ? alias.name : alias.name + ".base";
      const bool halves = alias.imaginary != kNone;
      names.insert({alias.symbol, {halves ? name + ".real" : name, alias.symbol}});
      if (halves) names.insert({alias.imaginary, {name + ".imag", alias.imaginary}});
    }
  }
  // Where arrays trade their names, each is listed under the one that it has at the time.
  for (const Rotation& rotation : lowered_.program->rotations) {
    if (std::ranges::none_of(rotation.names, [&](int name) { return names.contains(name); }))
      continue;
    for (size_t k = 0; k < rotation.names.size(); ++k) {
      const int name = rotation.names[k];
      names[rotation.arrays[k]] = {names.contains(name) ? names.at(name).name : "temporary", name};
    }
  }
  for (int id = 0; id < std::ssize(keys_); ++id) {
    const LoopBlocks& each = lowered_.loops[id];
    const auto add = [&](int symbol, const char* what, int bound_of, bool most) {
      names[symbol] = {absl::StrCat(keys_[id], ".", what), symbol, kNone, bound_of, most};
    };
    add(each.source->iteration, "iteration", kNone, false);
    add(each.source->converged, "converged", kNone, false);
    add(each.least, "min_iterations", id, false);
    add(each.most, "max_iterations", id, true);
  }
  return names;
}

std::vector<Held> StateMap::Needed(int point) const {
  const int basic_block = point == kAtStart ? 0
                          : point == kAtEnd ? static_cast<int>(lowered_.basic_blocks.size())
                                            : lowered_.loops[point].first;
  const std::map<int, Held> names = NamesAt(point);
  std::map<std::string, int> counts = {{"__header__", 1}};
  std::vector<Held> needed;
  for (const bool named : {true, false}) {
    for (int symbol : live_.at(basic_block)) {
      if (point < 0 && lowered_.symbols[symbol].role == Symbol::kTemporary) continue;
      const bool dead = IsDraftsOwn(symbol) &&
                        !std::ranges::binary_search(lowered_.loops[point].source->carried, symbol);
      if (dead || names.contains(symbol) != named) continue;
      Held& held = needed.emplace_back(named ? names.at(symbol)
                                             : Held{lowered_.symbols[symbol].name, symbol});
      held.name = Unique(Harmless(held.name), counts);
    }
  }
  return needed;
}

bool StateMap::Survives(int loop, int symbol) const {
  const LoopBlocks& blocks = lowered_.loops[loop];
  const Symbol& own = lowered_.symbols[symbol];
  if (IsDraftsOwn(symbol) && !std::ranges::binary_search(blocks.source->checked, symbol))
    return false;
  const bool given = own.role == Symbol::kPart || (own.role == Symbol::kBuffer && !own.hidden);
  return given || own.rotation != kNone ||
         std::ranges::binary_search(live_.at(blocks.first), symbol) ||
         std::ranges::binary_search(live_.at(blocks.last + 1), symbol);
}

std::string StateMap::OthersIn(int loop) const {
  const LoopBlocks& blocks = lowered_.loops[loop];
  const std::vector<int> written = WrittenSymbols(lowered_, blocks.begin(), blocks.last);
  std::set<int> listed;
  std::vector<std::string> names;
  const auto offer = [&](const std::string& name) {
    const absl::StatusOr<Held> held =
        names.size() < kMostListed ? Find(loop, name) : absl::NotFoundError("");
    if (held.ok() && !lowered_.symbols[held->symbol].shape.empty() &&
        std::ranges::binary_search(written, held->symbol) && listed.insert(held->symbol).second)
      names.push_back(Quoted(name));
  };
  for (const Alias& alias : blocks.source->aliases) offer(alias.name);
  for (int symbol : written) {
    if (!lowered_.symbols[symbol].hidden) offer(lowered_.symbols[symbol].name);
  }
  return names.empty()
             ? ""
             : absl::StrCat("; the arrays that it changes are ", absl::StrJoin(names, ", "));
}

absl::StatusOr<Held> StateMap::Find(int loop, std::string_view name) const {
  const std::vector<Alias>& aliases = lowered_.loops[loop].source->aliases;
  const auto refuse = [&](std::string_view cause) {
    return Invalid("between two passes of loop ", Quoted(keys_[loop]), ", ", Quoted(name), cause);
  };
  Held held = {std::string(name), kNone};
  if (const auto alias = std::ranges::find(aliases, name, &Alias::name); alias != aliases.end()) {
    if (alias->symbol != kNone && !alias->whole && lowered_.symbols[alias->symbol].name == name &&
        !lowered_.symbols[alias->symbol].hidden) {
      held.symbol = alias->symbol;
    } else if (alias->whole) {
      held = {held.name, alias->symbol, alias->imaginary};
    } else {
      return refuse(" is a view or an expression, with no memory of its own");
    }
  } else if (const auto input = lowered_.program->inputs.find(name);
             input != lowered_.program->inputs.end()) {
    const Symbol& symbol = lowered_.symbols[input->second];
    if (symbol.role != Symbol::kBuffer || symbol.set_up) return refuse(" is no array");
    if (symbol.hidden) return refuse(" has not been returned yet");
    held.symbol = symbol.sparse() ? symbol.PartSymbol(Part::kValues) : input->second;
  } else {
    const auto own = std::ranges::find_if(lowered_.program->symbols, [&](const Symbol& symbol) {
      return symbol.name == name && symbol.role == Symbol::kTemporary && !symbol.hidden;
    });
    if (own == lowered_.program->symbols.end()) return refuse(" names nothing");
    held.symbol = own - lowered_.program->symbols.begin();
  }
  if (!Survives(loop, held.symbol) || (held.imaginary != kNone && !Survives(loop, held.imaginary)))
    return refuse(" is not kept, since nothing reads it later");
  return held;
}

absl::StatusOr<std::vector<int>> StateMap::Watched(std::string_view wanted,
                                                   const std::vector<std::string>& names) const {
  std::vector<int> loops;
  std::vector<std::string> known;
  for (int loop = 0; loop < std::ssize(keys_); ++loop) {
    const LoopBlocks& each = lowered_.loops[loop];
    if (!each.source->resumable) continue;
    if (known.size() < kMostListed) known.push_back(Quoted(keys_[loop]));
    if (wanted.empty() ? each.depth > 0 : wanted != each.source->name && wanted != keys_[loop])
      continue;
    if (!loops.empty() && each.depth < lowered_.loops[loops[0]].depth) loops.clear();
    if (loops.empty() || each.depth == lowered_.loops[loops[0]].depth) loops.push_back(loop);
  }
  if (known.empty())
    return Invalid("the graph has no loop, so it has no passes to take snapshots after");
  if (loops.empty())
    return Invalid("no loop is named ", Quoted(wanted), "; there are ", absl::StrJoin(known, ", "));

  // Snapshots that are all the same would pass for a result.
  const auto suits = [&](int loop) -> absl::Status {
    const LoopBlocks& each = lowered_.loops[loop];
    const std::vector<int> written = WrittenSymbols(lowered_, each.begin(), each.last);
    bool changes = false;
    for (const std::string& name : names) {
      ASSIGN_OR_RETURN(const Held held, Find(loop, name));
      changes |= std::ranges::binary_search(written, held.symbol) ||
                 std::ranges::binary_search(written, held.imaginary);
    }
    return changes ? absl::OkStatus()
                   : Invalid("loop ", Quoted(keys_[loop]), " never changes ",
                             Quoted(absl::StrJoin(names, ", ")));
  };
  const int last = loops.back();
  std::erase_if(loops, [&](int loop) { return !suits(loop).ok(); });
  if (loops.empty()) return Invalid(suits(last).message(), OthersIn(last));
  return loops;
}

}  // namespace reprise

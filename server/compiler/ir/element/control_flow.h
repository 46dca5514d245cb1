// What the element IR and the plan have in common: their symbols, and their control flow.
//
// Control flow cuts the program into straight-line *basic blocks*, numbered in program order, so a
// loop is a range of them. The device keeps a program counter: the basic block to run next. A basic
// block ends with its *exit*, which moves the counter. Branches, the end of an unrolled loop,
// failure, and leaving and resuming a time slice are all just values of that counter.
//
// Within a basic block, scalars are *values* that are assigned once. Only the exit writes a
// scalar's *home*, where it lives between basic blocks, so no thread reads what another is writing.
#pragma once

#include <algorithm>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <variant>
#include <vector>

#include "server/compiler/ir/array/program.h"
#include "server/compiler/ir/element/op.h"
#include "server/compiler/ir/element/variant.h"

namespace reprise {

// Two arrays that trade their memory instead of being copied. They are in each other's while the
// scalar `parity` is true.
struct Swap {
  int partner;
  int parity;
};

struct Tables {
  std::shared_ptr<const SettledProgram> program;
  Variant variant;
  std::vector<Symbol> symbols;  // the program's, then hidden temporaries
  std::map<int, Swap> swaps;    // by each of the two arrays
  // The temporaries whose size follows from a layout, not from their shape: to its row offsets.
  std::map<int, int> repacked;
  // The representatives of the short dims whose lengths are compiled in.
  std::set<int> fixed;
  // The nodes of the library calls that are not the program's.
  std::vector<std::shared_ptr<const Node>> own_calls;

  void Fix(int dim) {
    if (dim != kNone) fixed.insert(program->dims[dim].representative);
  }

  Layout LayoutOf(int offsets) const {
    const auto found = variant.layouts.find(offsets);
    return found == variant.layouts.end() ? Layout::kRows : found->second;
  }
};

struct Value {
  Type type;
  int symbol = kNone;  // whose home holds it when the basic block starts
};

// Keeps the time to order a group in proportion to its size. More nodes start another.
inline constexpr size_t kMostInGroup = 256;

// A library call, in a group of them.
struct Member {
  const Node* node;
  std::vector<int> after = {};  // the members that it follows, but not through others
  int scratch = kNone;          // if it needs any: calls with the same number never run at once

  const LibraryCall& call() const { return std::get<LibraryCall>(node->content); }
};

// A basic block but for its generated code.
struct BlockFrame {
  // These run before that code, side by side as far as their edges allow.
  std::vector<Member> group;
  int depth = 0;  // the loops around it
  // For a swapped array, or a name of a Rotation: the value that says where it is.
  std::map<int, int> parities;
  Exit exit;

  bool HasUncheckedCall() const {
    return std::ranges::any_of(group, [](const Member& member) { return member.call().unchecked; });
  }
};

struct LoopBlocks {
  const Loop* source;
  int first = 0;  // basic blocks
  int last = 0;
  // If it has `restart` nodes, they are the basic blocks from this one up to `first`, and end with
  // the check that counts. The check after a pass leaves to basic block `last + 1`, which jumps
  // back here.
  int restart = kNone;
  int depth = 0;
  // The scalars that keep min_iterations and max_iterations, where any do.
  int least = kNone;
  int most = kNone;
  // A map that each pass leaves to the next, and the scalar that says so. A pause settles it.
  std::optional<Op> owed = {};
  int owes = kNone;

  // All its basic blocks are [begin, end).
  int begin() const { return restart == kNone ? first : restart; }
  int end() const { return last + (restart == kNone ? 1 : 2); }
  // Where a check goes on when it makes no pass.
  int After(const LoopCheck& check) const { return check.after_pass ? last + 1 : end(); }
};

// Its parameters extend BlockFrame, LoopBlocks and Value.
template <typename BlockType, typename LoopType, typename ValueType>
struct ControlFlow : Tables {
  std::vector<BlockType> basic_blocks;
  std::vector<LoopType> loops;  // in the order of their first basic blocks
  std::vector<ValueType> values;

  // These three give kNone if no loop does.
  int LoopStartingAt(int basic_block) const {
    const auto found = std::ranges::lower_bound(loops, basic_block, {}, &LoopBlocks::first);
    return found != loops.end() && found->first == basic_block ? found - loops.begin() : kNone;
  }
  int LoopEndingAt(int basic_block) const {
    const std::optional<LoopCheck>& check = basic_blocks[basic_block].exit.check;
    return check && check->after_pass ? check->loop : kNone;
  }
  int LoopRestartingAt(int basic_block) const {
    const auto found = std::ranges::upper_bound(loops, basic_block, {}, &LoopBlocks::first);
    return found != loops.end() && found->restart == basic_block ? found - loops.begin() : kNone;
  }

  // The basic blocks that may run next.
  std::vector<int> Successors(int basic_block) const {
    const Exit& exit = basic_blocks[basic_block].exit;
    std::vector<int> next = {exit.next, exit.otherwise};
    if (exit.check) {
      const LoopBlocks& loop = loops[exit.check->loop];
      next = {loop.first, loop.After(*exit.check)};
    }
    std::erase_if(next, [&](int other) { return other < 0 || other >= std::ssize(basic_blocks); });
    return next;
  }

  // The symbols that library calls use, with repeats.
  std::vector<int> LibraryCallSymbols() const {
    std::vector<int> used;
    for (const BlockFrame& basic_block : basic_blocks) {
      for (const Member& member : basic_block.group) {
        const LibraryCall& call = member.call();
        used.insert(used.end(), call.reads.begin(), call.reads.end());
        used.insert(used.end(), call.writes.begin(), call.writes.end());
      }
    }
    return used;
  }

  // The scalar temporaries that need a home, with repeats.
  std::vector<int> CarriedScalars() const {
    std::vector<int> carried = LibraryCallSymbols();
    for (const Value& value : values) carried.push_back(value.symbol);
    std::erase_if(carried, [&](int id) {
      return id == kNone || symbols[id].role != Symbol::kTemporary || !symbols[id].shape.empty();
    });
    return carried;
  }
};

}  // namespace reprise

#include "server/runtime/instantiate/scratch.h"

#include <algorithm>
#include <numeric>

#include "kernels/common/layouts.h"
#include "server/compiler/ir/element/row_sums.h"

namespace reprise {
namespace {

using kernels::kRowsInGroup;

constexpr int64_t kAlignment = 256;
constexpr int64_t kPartialBytes = 16;  // the largest state of a reducer

int64_t RoundedUp(int64_t value, int64_t unit) { return (value + unit - 1) / unit * unit; }

int64_t ElementsOf(const Chosen& chosen, int id) {
  const Plan& plan = chosen.plan();
  const int64_t elements = chosen.sizes.Elements(plan.symbols[id].shape);
  if (!plan.repacked.contains(id)) return elements;
  const DeviceLayout& layout = *chosen.layouts.repacked.at(plan.repacked.at(id));
  return HasRowGroups(layout.layout) ? layout.steps * kRowsInGroup
                                     : 2 * (elements / kernels::kPieceEntries + 1);
}

// At least what one block keeps of an array, or of a grouped matrix.
int64_t KeptBytes(const Chosen& chosen, int id, const Launch& launch) {
  const Plan& plan = chosen.plan();
  const Sizes& sizes = chosen.sizes;
  const Symbol& symbol = plan.symbols[id];
  if (symbol.role != Symbol::kPart)
    return RangeOfBlock(sizes.Elements(symbol.shape), launch) * SizeOf(symbol.type);
  const DeviceLayout& layout = *chosen.layouts.repacked.at(id);
  const int64_t groups = RangeOfBlock(*sizes.dims[RowsDim(plan, id)], launch) / kRowsInGroup;
  const int64_t step = int64_t{kRowsInGroup} * SizeOf(plan.symbols[symbol.matrix].type) +
                       layout.columns->bytes / layout.steps;
  return std::min(groups * layout.widest, layout.steps) * step + (groups + 1) * sizeof(int32_t);
}

// Returns the bytes that the calls need together. Groups run one after another, so each starts at
// 0.
int64_t LayOutCalls(const Compiled& compiled, std::map<const Member*, int64_t>& places) {
  int64_t most = 0;
  for (const BasicBlock& basic_block : compiled.plan->basic_blocks) {
    if (basic_block.group.empty()) continue;
    // Both by Member::scratch.
    std::vector<int64_t> bytes(basic_block.group.size() + 1);
    std::vector<int64_t> starts(bytes.size());
    for (const Member& member : basic_block.group) {
      if (member.scratch == kNone) continue;
      const int64_t wanted = RoundedUp(compiled.tasks.at(&member)->scratch_bytes(), kAlignment);
      bytes[member.scratch] = std::max(bytes[member.scratch], wanted);
    }
    std::exclusive_scan(bytes.begin(), bytes.end(), starts.begin(), int64_t{0});
    most = std::max(most, starts.back());
    for (const Member& member : basic_block.group) {
      if (member.scratch != kNone) places[&member] = starts[member.scratch];
    }
  }
  return most;
}

}  // namespace

int64_t RangeOfBlock(int64_t count, const Launch& launch) {
  return RoundedUp((count + launch.blocks - 1) / launch.blocks, kRowsInGroup);
}

absl::StatusOr<ScratchLayout> LayOutScratch(const Chosen& chosen, const Compiled& compiled,
                                            const std::vector<Launch>& launches) {
  const Plan& plan = chosen.plan();
  ScratchLayout out;
  const auto take = [&](int64_t bytes) {
    return std::exchange(out.bytes, out.bytes + RoundedUp(bytes, kAlignment));
  };
  take(LayOutCalls(compiled, out.calls));
  for (const auto& [id, owner] : plan.storage) {
    if (id == owner)
      out.temporaries[id] = take(ElementsOf(chosen, id) * SizeOf(plan.symbols[id].type));
    RETURN_IF_ERROR(Within("the temporaries", CheckedBytes({out.bytes}, Type::kU8).status()));
  }
  for (size_t stage = 0; stage < plan.stages.size(); ++stage) {
    for (const FusedLoop& fused : plan.stages[stage].fused_loops) {
      for (const Op& op : fused.ops) {
        if (op.kind == Op::kTotals || (op.kind == Op::kReduce && !plan.variant.resident))
          out.partials[op.result] = take(launches[plan.UnitOf(stage)].blocks * kPartialBytes);
      }
    }
  }
  for (const Launch& launch : launches) {
    if (launch.cooperative)
      out.slot_words =
          std::max<int64_t>(out.slot_words, int64_t{launch.blocks} * kernels::kSlotWordsPerBlock);
  }
  out.slots = take(out.slot_words * sizeof(uint64_t));
  return out;
}

std::map<std::pair<int, int>, int64_t> LayOutShared(const Chosen& chosen, const Code& code,
                                                    std::vector<Launch>& launches) {
  const Plan& plan = chosen.plan();
  std::map<std::pair<int, int>, int64_t> places;
  for (int loop = 0; loop < std::ssize(plan.loops); ++loop) {
    const int unit = plan.UnitOf(plan.basic_blocks[plan.loops[loop].first].first_stage);
    Launch& launch = launches[unit];
    int64_t used = 0;
    for (int id : plan.loops[loop].kept) {
      const int64_t bytes = RoundedUp(KeptBytes(chosen, id, launch), 16);
      if (used + bytes <= code.SharedBytes())
        places[{loop, id}] = std::exchange(used, used + bytes);
    }
    launch.shared_bytes = std::max(launch.shared_bytes, used);
  }
  return places;
}

}  // namespace reprise

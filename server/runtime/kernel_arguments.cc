#include "server/runtime/kernel_arguments.h"

#include "server/runtime/repack.h"

namespace reprise {

uint64_t JobWords::AddressOf(int id) const {
  const Plan& plan = *prepared.job.plan;
  const Symbol& symbol = plan.symbols[id];
  if (plan.homes.contains(id))
    return prepared.state->address + plan.homes.at(id) * sizeof(uint64_t);
  if (symbol.role == Symbol::kTemporary)
    return prepared.scratch->address + scratch.temporaries.at(plan.storage.at(id));
  if (symbol.role == Symbol::kBuffer) return prepared.BufferOf(id).values().address;
  switch (symbol.part) {
    case Part::kValues:
      return prepared.BufferOf(symbol.matrix).values().address;
    case Part::kOffsets:
    case Part::kTransposedOffsets:
      return rows.at(id)->offsets->address;
    case Part::kTransposedOrder:
      return rows.at(id)->order->address;
    default:
      return rows.at(id)->columns->address;
  }
}

uint64_t JobWords::ValueOf(const Word& word, const Launch& launch) const {
  const Plan& plan = *prepared.job.plan;
  const Sizes& sizes = prepared.binding.sizes;
  const auto layout = [&]() -> const DeviceLayout& {
    return *prepared.layouts.repacked.at(word.id);
  };
  const auto split = [&] { return plan.LayoutOf(word.id) == Layout::kSplitRows; };
  const auto long_rows = [&] {
    return *(split() ? layout().long_rows : rows.at(word.id)->long_rows);
  };
  switch (word.kind) {
    case Word::kState:
      return prepared.state->address;
    case Word::kArray:
      return AddressOf(word.id);
    case Word::kHost:
      return *sizes.values[word.id];
    case Word::kDim:
      return *sizes.dims[word.id];
    case Word::kPartials:
      return prepared.scratch->address + scratch.partials.at(word.id);
    case Word::kBlocks:
      return prepared.job.launches[plan.UnitOf(word.id)].blocks;
    case Word::kLanes:
      return launch.lanes[word.id];
    case Word::kLongRows:
      return long_rows().address;
    case Word::kLongCount:
      return long_rows().bytes / sizeof(int64_t);
    case Word::kLongThreshold:
      return split() ? kLongSplitRow : rows.at(word.id)->threshold;
    case Word::kSliceStarts:
      return layout().starts->address;
    case Word::kSliceColumns:
      return layout().columns->address;
    case Word::kPieces:
      return layout().pieces->address;
    case Word::kPieceCount:
      return layout().pieces->bytes / sizeof(kernels::Piece);
    case Word::kSlots:
      return prepared.scratch->address + scratch.slots;
    case Word::kShare:
      return ShareOf(*sizes.dims[word.id], launch);
    case Word::kKeptAt:
      return kept.contains({word.loop, word.id}) ? kept.at({word.loop, word.id}) : -1;
    case Word::kConditional:
      break;
  }
  return 0;
}

}  // namespace reprise

#include "server/runtime/instantiate/kernel_arguments.h"

#include "server/runtime/repack.h"

namespace reprise {

uint64_t JobArguments::AddressOf(int id) const {
  const Plan& plan = chosen.plan();
  const Symbol& symbol = plan.symbols[id];
  if (plan.homes.contains(id)) return state_address + plan.homes.at(id) * sizeof(uint64_t);
  if (symbol.role == Symbol::kTemporary)
    return scratch_address + scratch.temporaries.at(plan.storage.at(id));
  if (symbol.role == Symbol::kBuffer) return allocated.BufferOf(symbol).values().address;
  switch (symbol.part) {
    case Part::kValues:
      return allocated.BufferOf(plan.symbols[symbol.matrix]).values().address;
    case Part::kOffsets:
    case Part::kTransposedOffsets:
      return allocated.rows.at(id)->offsets->address;
    case Part::kTransposedOrder:
      return allocated.rows.at(id)->order->address;
    default:
      return allocated.rows.at(id)->columns->address;
  }
}

uint64_t JobArguments::ValueOf(const KernelArgument& argument, const Launch& launch) const {
  const Plan& plan = chosen.plan();
  const Sizes& sizes = chosen.sizes;
  const auto layout = [&]() -> const DeviceLayout& {
    return *chosen.layouts.repacked.at(argument.id);
  };
  const auto split = [&] { return plan.LayoutOf(argument.id) == Layout::kSplitRows; };
  const auto long_rows = [&] {
    return *(split() ? layout().long_rows : allocated.rows.at(argument.id)->long_rows);
  };
  switch (argument.kind) {
    case KernelArgument::kState:
      return state_address;
    case KernelArgument::kArray:
      return AddressOf(argument.id);
    case KernelArgument::kHost:
      return *sizes.values[argument.id];
    case KernelArgument::kDim:
      return *sizes.dims[argument.id];
    case KernelArgument::kPartials:
      return scratch_address + scratch.partials.at(argument.id);
    case KernelArgument::kBlocks:
      return launches[plan.UnitOf(argument.id)].blocks;
    case KernelArgument::kLanes:
      return launch.lanes[argument.id];
    case KernelArgument::kLongRows:
      return long_rows().address;
    case KernelArgument::kLongCount:
      return long_rows().bytes / sizeof(int64_t);
    case KernelArgument::kLongThreshold:
      return split() ? kLongSplitRow : allocated.rows.at(argument.id)->threshold;
    case KernelArgument::kRowGroupStarts:
      return layout().starts->address;
    case KernelArgument::kRowGroupColumns:
      return layout().columns->address;
    case KernelArgument::kPieces:
      return layout().pieces->address;
    case KernelArgument::kPieceCount:
      return layout().pieces->bytes / sizeof(kernels::Piece);
    case KernelArgument::kSlots:
      return scratch_address + scratch.slots;
    case KernelArgument::kRangeLength:
      return RangeOfBlock(*sizes.dims[argument.id], launch);
    case KernelArgument::kKeptAt:
      return kept.contains({argument.loop, argument.id}) ? kept.at({argument.loop, argument.id})
                                                         : -1;
    case KernelArgument::kConditional:
      break;
  }
  return 0;
}

}  // namespace reprise

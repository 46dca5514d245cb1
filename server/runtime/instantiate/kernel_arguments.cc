#include "server/runtime/instantiate/kernel_arguments.h"

#include "server/runtime/repack.h"

namespace reprise {

uint64_t JobArguments::AddressOf(int id) const {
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

uint64_t JobArguments::ValueOf(const KernelArgument& argument, const Launch& launch) const {
  const Plan& plan = *prepared.job.plan;
  const Sizes& sizes = prepared.binding.sizes;
  const auto layout = [&]() -> const DeviceLayout& {
    return *prepared.layouts.repacked.at(argument.id);
  };
  const auto split = [&] { return plan.LayoutOf(argument.id) == Layout::kSplitRows; };
  const auto long_rows = [&] {
    return *(split() ? layout().long_rows : rows.at(argument.id)->long_rows);
  };
  switch (argument.kind) {
    case KernelArgument::kState:
      return prepared.state->address;
    case KernelArgument::kArray:
      return AddressOf(argument.id);
    case KernelArgument::kHost:
      return *sizes.values[argument.id];
    case KernelArgument::kDim:
      return *sizes.dims[argument.id];
    case KernelArgument::kPartials:
      return prepared.scratch->address + scratch.partials.at(argument.id);
    case KernelArgument::kBlocks:
      return prepared.job.launches[plan.UnitOf(argument.id)].blocks;
    case KernelArgument::kLanes:
      return launch.lanes[argument.id];
    case KernelArgument::kLongRows:
      return long_rows().address;
    case KernelArgument::kLongCount:
      return long_rows().bytes / sizeof(int64_t);
    case KernelArgument::kLongThreshold:
      return split() ? kLongSplitRow : rows.at(argument.id)->threshold;
    case KernelArgument::kRowGroupStarts:
      return layout().starts->address;
    case KernelArgument::kRowGroupColumns:
      return layout().columns->address;
    case KernelArgument::kPieces:
      return layout().pieces->address;
    case KernelArgument::kPieceCount:
      return layout().pieces->bytes / sizeof(kernels::Piece);
    case KernelArgument::kSlots:
      return prepared.scratch->address + scratch.slots;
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

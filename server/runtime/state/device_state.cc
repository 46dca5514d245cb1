#include "server/runtime/state/device_state.h"

#include <algorithm>
#include <utility>

namespace reprise {
namespace {

uint64_t AddressIn(const DeviceState& state, int id) {
  const Plan& plan = state.plan();
  if (const int rotation = plan.symbols[id].rotation; rotation != kNone) {
    const auto& [names, arrays, turn] = plan.program->rotations[rotation];
    const uint64_t position = std::ranges::find(names, id) - names.begin();
    id = arrays[(position + state.IntegerIn(turn)) % arrays.size()];
  }
  if (plan.swaps.contains(id) && state.At<bool>(plan.homes.at(plan.swaps.at(id).parity)))
    id = plan.swaps.at(id).partner;
  const Symbol& symbol = plan.symbols[id];
  if (symbol.role != Symbol::kTemporary) {
    const Symbol& buffer = symbol.role == Symbol::kPart ? plan.symbols[symbol.matrix] : symbol;
    return state.binding.buffers.at(buffer.name).buffer->values().address;
  }
  if (plan.homes.contains(id))
    return state.laid_out.state->address + plan.homes.at(id) * sizeof(uint64_t);
  if (!plan.storage.contains(id)) return 0;
  return state.laid_out.scratch->address + state.laid_out.temporaries.at(plan.storage.at(id));
}

}  // namespace

DeviceArray ArrayOf(std::string name, const Buffer& buffer) {
  const SparsePattern* pattern = buffer.pattern();
  return {std::move(name), buffer.type(),
          pattern != nullptr ? std::vector{pattern->nonzeros()} : buffer.shape(),
          buffer.values().bytes, buffer.values().address};
}

absl::Status ReadArray(Queue& queue, const DeviceArray& array, int64_t offset,
                       std::span<std::byte> data) {
  if (array.address == 0) {
    std::ranges::fill(data, std::byte());
    return absl::OkStatus();
  }
  if (array.imaginary == 0) return queue.Read(array.address + offset, data);
  const size_t size = SizeOf(array.type.type);
  std::vector<std::byte> half(data.size() / 2);
  for (const size_t part : {0, 1}) {
    RETURN_IF_ERROR(queue.Read((part == 0 ? array.address : array.imaginary) + offset / 2, half));
    for (size_t at = 0; at < half.size(); at += size)
      std::memcpy(&data[2 * at + part * size], &half[at], size);
  }
  return absl::OkStatus();
}

int64_t DeviceState::IntegerIn(int symbol) const {
  return plan().homes.contains(symbol) ? At<int64_t>(plan().homes.at(symbol)) : 0;
}

int DeviceState::SymbolOf(const Held& held) const {
  if (held.bound_of == kNone) return held.symbol;
  return held.most ? plan().loops[held.bound_of].most : plan().loops[held.bound_of].least;
}

DeviceArray DeviceState::Locate(const Held& held) const {
  const int id = SymbolOf(held);
  const Symbol& symbol = plan().symbols[id];
  DeviceArray array = {held.name, symbol.element(), laid_out.sizes.Of(symbol.shape),
                       laid_out.sizes.Elements(symbol.shape) * SizeOf(symbol.type),
                       AddressIn(*this, id)};
  if (symbol.complex) array.shape.pop_back();
  if (held.imaginary != kNone) {
    array.type.complex = true;
    array.bytes *= 2;
    array.imaginary = AddressIn(*this, held.imaginary);
  }
  return array;
}

}  // namespace reprise

#include "server/runtime/layouts.h"

#include <algorithm>
#include <utility>

#include "server/runtime/device_vectors.h"
#include "server/runtime/repack.h"

namespace reprise {
namespace {

// Null if compressed rows suit it best.
absl::StatusOr<std::shared_ptr<const DeviceLayout>> LayoutFor(Queue& queue, DeviceRows& rows,
                                                              bool gpu) {
  if (auto known = rows.layout.lock(); known || rows.best_as_rows) return known;
  // The pattern, and a repacked one that has at most about twice its bytes.
  ASSIGN_OR_RETURN(const HostCharge copies,
                   queue.Charge(3 * (rows.offsets->bytes + rows.columns->bytes)));
  ASSIGN_OR_RETURN(const auto offsets, Download<int32_t>(queue, rows.offsets));
  ASSIGN_OR_RETURN(const auto columns, Download<int32_t>(queue, rows.columns));
  const Repacking made = Repack(offsets, columns, gpu);
  rows.best_as_rows = made.layout == Layout::kRows;
  if (rows.best_as_rows) return nullptr;
  auto layout = std::make_shared<DeviceLayout>();
  layout->layout = made.layout;
  ASSIGN_OR_RETURN(layout->starts, Upload(queue, made.starts));
  ASSIGN_OR_RETURN(layout->columns, Upload(queue, made.columns));
  ASSIGN_OR_RETURN(layout->pieces, Upload(queue, made.pieces));
  ASSIGN_OR_RETURN(layout->long_rows, Upload(queue, made.long_rows));
  for (int32_t start : made.starts)
    layout->widest = std::max(layout->widest, start - std::exchange(layout->steps, start));
  rows.layout = layout;
  return layout;
}

SparsePattern* BoundPattern(const Binding& binding, const Symbol& matrix) {
  const auto bound = binding.buffers.find(matrix.name);
  return bound == binding.buffers.end() || !bound->second.buffer ? nullptr
                                                                 : bound->second.buffer->pattern();
}

}  // namespace

absl::StatusOr<Layouts> ChooseLayouts(const DeviceInfo& device, Queue& queue, const Plan& general,
                                      const Binding& binding) {
  // With its repacked copy a matrix takes about this much. It may have half of the device.
  constexpr int64_t kBytesPerEntry = 24;
  Layouts layouts;
  for (int part : general.parts) {
    const int matrix = general.symbols[part].matrix;
    const SparsePattern* pattern = BoundPattern(binding, general.symbols[matrix]);
    if (pattern != nullptr && pattern->wide()) layouts.variant.wide.insert(matrix);
  }
  if (!general.variant.repack) return layouts;
  for (int offsets : general.program->worth_repacking) {
    const Symbol& part = general.symbols[offsets];
    SparsePattern* pattern = BoundPattern(binding, general.symbols[part.matrix]);
    if (pattern == nullptr || pattern->wide() ||
        pattern->nonzeros() > device.capacity_bytes / 2 / kBytesPerEntry)
      continue;
    ASSIGN_OR_RETURN(DeviceRows * rows, pattern->Rows(queue, IsOfTranspose(part.part)));
    auto layout = LayoutFor(queue, *rows, device.limits.gpu());
    RETURN_IF_ERROR(
        Within("repacking " + Quoted(general.symbols[part.matrix].name), layout.status()));
    if (*layout == nullptr) continue;
    layouts.variant.layouts[offsets] = (*layout)->layout;
    layouts.repacked[offsets] = *std::move(layout);
  }
  return layouts;
}

}  // namespace reprise

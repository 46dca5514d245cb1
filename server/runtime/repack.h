// Chooses the layout that suits a sparse pattern, and builds it on the host; see
// kernels/common/layouts.h.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "kernels/common/layouts.h"
#include "server/compiler/ir/plan/plan.h"

namespace reprise {

struct Repacking {
  Layout layout = Layout::kRows;

  // Row groups.
  std::vector<int32_t> starts = {};
  std::vector<std::byte> columns = {};

  // Split rows.
  std::vector<kernels::Piece> pieces = {};
  std::vector<int64_t> long_rows = {};  // those with more entries than kLongSplitRow
};

// The pieces of a row this long are worth a block.
inline constexpr int64_t kLongSplitRow = int64_t{64} * kernels::kPieceEntries;

// The pattern must be valid. The choice depends on it alone, and on whether the device is a GPU.
Repacking Repack(std::span<const int32_t> offsets, std::span<const int32_t> columns, bool gpu);

}  // namespace reprise

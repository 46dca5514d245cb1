// Dense products on a CPU. A tile's factors are evaluated into the workspace, in the order in which
// a block of registers takes them, so they may be any expression. Each element sums its terms in
// order, however the tiles fall. Follows loops.h.
#pragma once

#include "kernels/cpu/loops.h"

namespace reprise::kernels {

#if defined(__AVX512F__)
constexpr int kVectorLanes = 8;
#elif defined(__AVX__)
constexpr int kVectorLanes = 4;
#else
constexpr int kVectorLanes = 2;
#endif

// The sums in registers.
constexpr int kPanelRows = kVectorLanes == 8 ? 12 : 6;
constexpr int kPanelColumns = 2 * kVectorLanes;
// A panel of the right factor stays in the first cache, and a band of the left one in the second.
constexpr int kTileSteps = 256;
constexpr int kBandRows = 120;
constexpr int kTileRows = 4 * kBandRows;
constexpr int kTileColumns = 256;
// Of the rows in the workspace. With a power of two, they would compete for the same cache lines.
constexpr int kPitch = 264;
static_assert((kBandRows + kMostProducts * kTileRows) * kPitch + kTileSteps * kTileColumns <=
              kWorkspaceWords);

struct Tile {
  i64 element;  // the first of its batch
  i64 pitch;    // of the domain
  i64 row;
  i64 column;
  int rows;
  int columns;
};

// body(batch, tile)
template <typename Body>
REPRISE_INLINE void ForEachTile(Context& c, i64 batches, i64 rows, i64 columns, Body body) {
  if (batches == 0 || rows == 0 || columns == 0) return;
  const i64 row_panels = (rows + kPanelRows - 1) / kPanelRows;
  const i64 column_panels = (columns + kPanelColumns - 1) / kPanelColumns;
  i64 down = (rows + kTileRows - 1) / kTileRows;
  i64 across = (columns + kTileColumns - 1) / kTileColumns;
  // A few more tiles, if that gives every block as many.
  while (batches * down * across % c.place.blocks != 0 &&
         batches * down * across < 8 * c.place.blocks)
    ++(rows * across > columns * down ? down : across);
  const u64 tiles = batches * down * across;
  for (u64 k = RangeStart(c.place.blocks, tiles, c.place.block),
           end = RangeStart(c.place.blocks, tiles, c.place.block + 1);
       k < end; ++k) {
    const i64 batch = k / across / down;
    const auto cut = [](i64 panels, i64 parts, i64 part, i64 width, i64 length) {
      return Minimum((panels / parts * part + Minimum(panels % parts, part)) * width, length);
    };
    const i64 row = cut(row_panels, down, k / across % down, kPanelRows, rows);
    const i64 column = cut(column_panels, across, k % across, kPanelColumns, columns);
    const Tile tile = {
        batch * rows * columns,
        columns,
        row,
        column,
        static_cast<int>(cut(row_panels, down, k / across % down + 1, kPanelRows, rows) - row),
        static_cast<int>(cut(column_panels, across, k % across + 1, kPanelColumns, columns) -
                         column)};
    if (!c.Spend(Minimum<u64>(u64{c.weight} * tile.rows * tile.columns, kWorkBetweenPolls))) return;
    if (tile.rows > 0 && tile.columns > 0) body(batch, tile);
  }
}

// Adds `steps` terms to the sums of a band, or with `fresh` starts them. A panel of `left` has its
// rows kRowPitch apart and its steps kStepPitch.
template <int kRowPitch, int kStepPitch>
__attribute__((noinline)) void MultiplyBand(const f64* left, const f64* right, f64* sums, int rows,
                                            int columns, int steps, bool fresh) {
  using Vector [[gnu::vector_size(8 * kVectorLanes)]] = f64;
  for (i64 column = 0; column < columns; column += kPanelColumns) {
    const auto* const panel = reinterpret_cast<const Vector*>(right + column * kTileSteps);
    for (i64 row = 0; row < rows; row += kPanelRows) {
      const auto home = [&](int k) {
        return reinterpret_cast<Vector*>(sums + (row + k / 2) * kPitch + column) + k % 2;
      };
      Vector held[2 * kPanelRows];
#pragma GCC unroll 24
      for (int k = 0; k < 2 * kPanelRows; ++k) held[k] = fresh ? Vector{} : *home(k);
      const f64* const factors = left + row * kPitch;
#pragma GCC unroll 2
      for (i64 step = 0; step < steps; ++step) {
#pragma GCC unroll 24
        for (int k = 0; k < 2 * kPanelRows; ++k)
          held[k] += factors[k / 2 * kRowPitch + step * kStepPitch] * panel[2 * step + k % 2];
      }
#pragma GCC unroll 24
      for (int k = 0; k < 2 * kPanelRows; ++k) *home(k) = held[k];
    }
  }
}

// Evaluates factor(position, step) into panels of kWidth positions, `pitch` apart for each
// position. The last panel is filled up with its last position. With kBySteps, the steps are
// neighbours in memory.
template <int kWidth, bool kBySteps, typename Factor>
REPRISE_INLINE void PackPanels(f64* panels, i64 pitch, int count, int steps, Factor factor) {
  const i64 whole = kBySteps ? 0 : count / kWidth * kWidth;
  for (i64 step = 0; step < steps && whole > 0; ++step) {
    for (i64 first = 0; first < whole; first += kWidth) {
#pragma omp simd
      for (i64 k = 0; k < kWidth; ++k)
        panels[first * pitch + step * kWidth + k] = factor(first + k, step);
    }
  }
  for (i64 first = whole; first < count; first += kWidth) {
    for (i64 k = 0; k < kWidth; ++k) {
      const i64 position = Minimum<i64>(first + k, count - 1);
      for (i64 step = 0; step < steps; ++step)
        panels[first * pitch + step * kWidth + k] = factor(position, step);
    }
  }
}

// The sums of left(row, k) * right(k, column) over [begin, end), as the loop's product `number`.
// The flags say whether k is the index that goes through a factor's memory in order.
template <bool kLeftBySteps, bool kRightBySteps, typename Left, typename Right>
REPRISE_INLINE const f64* MultiplyTile(Context& c, const Tile& tile, i64 number, i64 begin, i64 end,
                                       Left left, Right right) {
  f64* const band = c.place.workspace;
  f64* const panels = band + i64{kBandRows} * kPitch;
  f64* const sums = panels + i64{kTileSteps} * kTileColumns + number * kTileRows * kPitch;
  bool fresh = true;
  do {
    const int steps = Minimum<u64>(Length(begin, end), kTileSteps);
    PackPanels<kPanelColumns, kRightBySteps>(
        panels, kTileSteps, tile.columns, steps,
        [&](i64 column, i64 step) { return right(begin + step, tile.column + column); });
    for (i64 first = 0; first < tile.rows; first += kBandRows) {
      const int rows = Minimum<i64>(tile.rows - first, kBandRows);
      const auto factor = [&](i64 row, i64 step) {
        return left(tile.row + first + row, begin + step);
      };
      if constexpr (kLeftBySteps) {
        for (i64 row = 0; row < (rows + kPanelRows - 1) / kPanelRows * i64{kPanelRows}; ++row) {
          const i64 inside = Minimum<i64>(row, rows - 1);
#pragma omp simd
          for (i64 step = 0; step < steps; ++step) band[row * kPitch + step] = factor(inside, step);
        }
      } else {
        PackPanels<kPanelRows, false>(band, kPitch, rows, steps, factor);
      }
      MultiplyBand<(kLeftBySteps ? kPitch : 1), (kLeftBySteps ? 1 : kPanelRows)>(
          band, panels, sums + first * kPitch, rows, tile.columns, steps, fresh);
    }
    begin += steps;
    fresh = false;
  } while (begin < end && c.Poll());
  return sums;
}

// body(element, row, column, where in a product's sums, team). With kAlone, one after another.
template <bool kAlone, typename Body>
REPRISE_INLINE void ForEachInTile(const Tile& tile, Body body) {
  for (i64 down = 0; down < tile.rows; ++down) {
    const i64 row = tile.row + down;
    const auto cell = [&](i64 across, Solo team) {
      const i64 column = tile.column + across;
      body(tile.element + row * tile.pitch + column, row, column, down * kPitch + across, team);
    };
    if constexpr (kAlone) {
      for (i64 across = 0; across < tile.columns; ++across) cell(across, Solo());
    } else {
      Strips(0, tile.columns, cell);
    }
  }
}

}  // namespace reprise::kernels

// Dense products on a GPU. A block takes a tile of 64 columns, and each thread 4 by 4 elements of
// it, with the factors evaluated into shared memory. The functions mean what those of tiles.h do.
#pragma once

#include "kernels/cuda/workspace.cuh"

namespace reprise::kernels {

constexpr int kHeld = 4;
constexpr int kThreadsAcross = 16;
constexpr int kTileColumns = kHeld * kThreadsAcross;
constexpr int kTileSteps = 16;
// Of a step in the workspace. They are odd, so that a factor's steps fall into different banks.
constexpr int kLeftPitch = kHeld * 512 / kThreadsAcross + 1;
constexpr int kRightPitch = kTileColumns + 1;
static_assert(kTileSteps * (kLeftPitch + kRightPitch) <= kSharedWorkspaceWords);

struct Tile {
  i64 element;  // the first of its batch
  i64 pitch;    // of the domain
  i64 row;
  i64 column;
  int rows;
  int columns;
};

struct HeldSums {
  f64 sums[kHeld * kHeld];
  REPRISE_INLINE f64 operator[](int at) const { return sums[at]; }
};

REPRISE_INLINE int ThreadsDown() { return blockDim.x / kThreadsAcross; }

template <typename Body>
REPRISE_INLINE void ForEachTile(Context& c, i64 batches, i64 rows, i64 columns, Body body) {
  const int height = kHeld * ThreadsDown();
  const i64 down = (rows + height - 1) / height;
  const i64 across = (columns + kTileColumns - 1) / kTileColumns;
#pragma unroll 1
  for (i64 k = blockIdx.x; k < batches * down * across; k += gridDim.x) {
    if (Block().Any(!c.Spend(kHeld * kHeld * c.weight))) return;
    const i64 batch = k / across / down;
    const i64 row = k / across % down * height;
    const i64 column = k % across * kTileColumns;
    body(batch, Tile{batch * rows * columns, columns, row, column,
                     static_cast<int>(Minimum<i64>(rows - row, height)),
                     static_cast<int>(Minimum<i64>(columns - column, kTileColumns))});
  }
}

// Evaluates factor(position, step) for `width` positions, with zeros past `count` and `steps`.
// Neighbouring threads take what is neighbouring in memory.
template <bool kBySteps, typename Factor>
REPRISE_INLINE void Stage(f64* staged, int pitch, u32 width, u32 count, u32 steps, Factor factor) {
#pragma unroll 4
  for (u32 k = threadIdx.x; k < width * kTileSteps; k += blockDim.x) {
    const u32 position = kBySteps ? k / kTileSteps : k % width;
    const u32 step = kBySteps ? k % kTileSteps : k / width;
    staged[step * pitch + position] = position < count && step < steps ? factor(position, step) : 0;
  }
}

template <bool kLeftBySteps, bool kRightBySteps, typename Left, typename Right>
REPRISE_INLINE HeldSums MultiplyTile(Context& c, const Tile& tile, int, i64 begin, i64 end,
                                     Left left, Right right) {
  f64* const lefts = Workspace();
  f64* const rights = lefts + kTileSteps * kLeftPitch;
  const f64* const my_left = lefts + threadIdx.x / kThreadsAcross * kHeld;
  const f64* const my_right = rights + threadIdx.x % kThreadsAcross;
  HeldSums held = {};
  // The vote also says that all have read what was staged before.
#pragma unroll 1
  for (u64 remaining = Length(begin, end);
       remaining > 0 && !Block().Any(!c.Spend(kTileSteps * kHeld * kHeld));) {
    const u32 steps = Minimum<u64>(remaining, kTileSteps);
    Stage<kLeftBySteps>(lefts, kLeftPitch, kHeld * ThreadsDown(), tile.rows, steps,
                        [&](u32 row, u32 step) { return left(tile.row + row, begin + step); });
    Stage<kRightBySteps>(
        rights, kRightPitch, kTileColumns, tile.columns, steps,
        [&](u32 column, u32 step) { return right(begin + step, tile.column + column); });
    __syncthreads();
#pragma unroll 4
    for (int step = 0; step < kTileSteps; ++step) {
#pragma unroll
      for (int k = 0; k < kHeld * kHeld; ++k)
        held.sums[k] += my_left[step * kLeftPitch + k / kHeld] *
                        my_right[step * kRightPitch + k % kHeld * kThreadsAcross];
    }
    begin += steps;
    remaining -= steps;
  }
  return held;
}

template <bool, typename Body>
REPRISE_INLINE void ForEachInTile(const Tile& tile, Body body) {
#pragma unroll
  for (int k = 0; k < kHeld * kHeld; ++k) {
    const int down = threadIdx.x / kThreadsAcross * kHeld + k / kHeld;
    const int across = threadIdx.x % kThreadsAcross + k % kHeld * kThreadsAcross;
    const i64 row = tile.row + down;
    const i64 column = tile.column + across;
    if (down < tile.rows && across < tile.columns)
      body(tile.element + row * tile.pitch + column, row, column, k, Solo());
  }
}

}  // namespace reprise::kernels

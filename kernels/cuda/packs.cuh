// Fused loops in which a thread takes several neighbouring elements, so that it loads and stores 16
// bytes at a time. Follows loops.cuh.
#pragma once

#include "kernels/cuda/loops.cuh"

namespace reprise::kernels {

// Arrays start on multiples of 16 bytes. `count` is below kWidth only at an array's end.
template <typename T, int kWidth>
struct alignas(sizeof(T) * kWidth) Pack {
  T at[kWidth];

  REPRISE_INLINE void Load(const T* address, int count) {
    if (count == kWidth) {
      *this = *reinterpret_cast<const Pack*>(address);
      return;
    }
#pragma unroll
    for (int slot = 0; slot < kWidth; ++slot) at[slot] = slot < count ? address[slot] : T();
  }

  REPRISE_INLINE void Store(T* address, int count) const {
    if (count == kWidth) {
      *reinterpret_cast<Pack*>(address) = *this;
      return;
    }
#pragma unroll
    for (int slot = 0; slot < kWidth - 1; ++slot) {
      if (slot < count) address[slot] = at[slot];
    }
  }
};

// load(first, count), then body(element, team) for each, then store(first, count).
template <int kWidth, typename Load, typename Body, typename Store>
REPRISE_INLINE void ForEachPack(Context& c, i64 count, Load load, Body body, Store store) {
#pragma unroll 1
  for (i64 e = i64{GridThread()} * kWidth; e < count && c.Spend(kWidth * c.weight);
       e += i64{GridSize()} * kWidth) {
    const int taken = Minimum<i64>(count - e, kWidth);
    load(e, taken);
#pragma unroll
    for (int slot = 0; slot < kWidth; ++slot) {
      if (slot < taken) body(e + slot, Solo{slot});
    }
    store(e, taken);
  }
}

// The same with body(element, row, column, team).
template <int kWidth, typename Load, typename Body, typename Store>
REPRISE_INLINE void ForEachPack(Context& c, i64 rows, i64 columns, Load load, Body body,
                                Store store) {
  if (columns == 0) return;
  const Cell step = Cell::At(GridSize() * kWidth, columns);
  Cell next = Cell::At(GridThread() * kWidth, columns);
  Cell cell = next;
  ForEachPack<kWidth>(
      c, rows * columns,
      [&](i64 e, int taken) {
        cell = next;
        next.Advance(step, columns);
        load(e, taken);
      },
      [&](i64 e, Solo team) {
        body(e, cell.row, cell.column, team);
        cell.Advance({0, 1}, columns);
      },
      store);
}

}  // namespace reprise::kernels

// A fused loop with an interior, as in cells.h. A thread walks down kRows rows of a column, so that
// it has the neighbours above and below in registers. With one row, each element has the thread
// that ForEachCell gives it. Follows loops.cuh.
#pragma once

#include "kernels/common/spans.h"
#include "kernels/cuda/loops.cuh"

namespace reprise::kernels {

template <int kRows, typename Narrow, typename Inside, typename Edge>
REPRISE_INLINE void ForEachCell(Context& c, i64 rows, i64 columns, Narrow narrow, Inside inside,
                                Edge edge) {
  ForEachCell(c, (rows + kRows - 1) / kRows, columns, [&](i64, i64 walk, i64 column, Solo team) {
    const i64 first = walk * kRows;
    const i64 e = first * columns + column;
    if (first + kRows <= rows) {
      Span span = {0, columns};
#pragma unroll
      for (int k = 0; k < kRows; ++k) narrow(first + k, span);
      if (span.Has(column)) {
#pragma unroll
        for (int k = 0; k < kRows; ++k) inside(e + k * columns, first + k, column, team);
        return;
      }
    }
#pragma unroll 1
    for (int k = 0; k < kRows && first + k < rows; ++k)
      edge(e + k * columns, first + k, column, team);
  });
}

}  // namespace reprise::kernels

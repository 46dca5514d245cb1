// Fused loops whose elements need their row and column: body(element, row, column, team). Follows
// loops.h. kReduces is as for Stretch.
#pragma once

#include "kernels/common/spans.h"
#include "kernels/cpu/loops.h"

namespace reprise::kernels {

template <bool kReduces, typename Body>
REPRISE_INLINE bool AlongRow(Context& c, i64 row, i64 columns, i64 begin, i64 end, Body body) {
  return Pieces(c, begin, end, [&](i64 first, i64 last) {
    Stretch<kReduces>(first, last, [&](i64 column, Solo team) {
      body(row * columns + column, row, column, team);
    });
  });
}

template <bool kReduces, typename Body>
REPRISE_INLINE void ForEachCell(Context& c, i64 rows, i64 columns, Body body) {
  ForEachPartOfRow(c, rows, columns, [&](i64 row, i64 begin, i64 end) {
    return AlongRow<kReduces>(c, row, columns, begin, end, body);
  });
}

// narrow(row, span) finds the part of a row that `inside` serves. `edge` serves any cell.
template <bool kReduces, typename Narrow, typename Inside, typename Edge>
REPRISE_INLINE void ForEachCell(Context& c, i64 rows, i64 columns, Narrow narrow, Inside inside,
                                Edge edge) {
  ForEachPartOfRow(c, rows, columns, [&](i64 row, i64 begin, i64 end) {
    Span span = {begin, end};
    narrow(row, span);
    if (span.begin >= span.end) span = {end, end};
    for (i64 column = begin; column < end; ++column) {
      if (column == span.begin) {
        if (!AlongRow<kReduces>(c, row, columns, span.begin, span.end, inside)) return false;
        if ((column = span.end) == end) break;
      }
      if (!c.Spend(c.weight)) return false;
      edge(row * columns + column, row, column, Solo());
    }
    return true;
  });
}

// body(row) for this block's whole rows of kColumns elements.
template <int kColumns, typename Body>
REPRISE_INLINE void ForEachWholeRow(Context& c, i64 rows, Body body) {
  for (i64 row = RangeStart(c.place.blocks, rows, c.place.block),
           end = RangeStart(c.place.blocks, rows, c.place.block + 1);
       row < end && c.Spend(kColumns * c.weight); ++row)
    body(row);
}

template <int kColumns, typename Body>
REPRISE_INLINE void ForEachShortRow(Context& c, i64 rows, Body body) {
  ForEachWholeRow<kColumns>(c, rows, [&](i64 row) {
    for (int first = 0; first < kColumns; first += kStrip) {
      const int count = Minimum(kStrip, kColumns - first);
#pragma omp simd
      for (int slot = 0; slot < count; ++slot)
        body(row * kColumns + first + slot, row, first + slot, Solo{slot});
    }
  });
}

}  // namespace reprise::kernels

// How the daemon repacks a sparse matrix for its products. The host builds these, and kernels read
// them.
//
// A *row group* is 32 rows, stored step by step: step s has one entry, or a gap, for each of them,
// at position 32 * s + lane. So neighbouring threads load neighbouring values, and the gaps cost
// bytes but never count. A column is given as its distance from the row.
#pragma once

#include "kernels/common/control.h"

namespace reprise::kernels {

constexpr int kRowsInGroup = 32;

// Where each entry has a distance of its own, the lowest of its type marks a gap.
template <typename Distance>
constexpr Distance kGap = static_cast<Distance>(-(1LL << (8 * sizeof(Distance) - 1)));

// A step whose entries all have one distance.
struct alignas(8) Diagonal {
  i32 distance;
  u32 present;  // a bit for each lane
};

// Rows with more entries than this are cut at its multiples. The piece of a row that starts in
// window w of the entries has slot 2 * w + 1, and any other piece there has slot 2 * w.
constexpr int kPieceEntries = 128;

struct Piece {
  i32 begin;
  i32 end;
  i32 slot;
};

}  // namespace reprise::kernels

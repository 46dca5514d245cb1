// All that a plan depends on beside its program. It holds no extent and no parameter's value.
#pragma once

#include <map>
#include <set>

namespace reprise {

// How products read a sparse matrix, or its transpose. See kernels/common/layouts.h.
enum class Layout {
  kRows,       // compressed rows, as the client sent them
  kSplitRows,  // the same, with long rows cut into pieces that are summed first
  kDiagonals,  // row groups in which all rows share their distances to the diagonal
  kShortEll,   // row groups with a 16-bit distance for each entry
  kEll,        // the same with 32 bits
};
inline bool HasRowGroups(Layout layout) {
  return layout == Layout::kDiagonals || layout == Layout::kShortEll || layout == Layout::kEll;
}

struct Variant {
  bool fuse = true;    // without it, every array operation gets a stage of its own
  bool repack = true;  // whether a matrix may get another layout
  bool resident = false;
  bool recompute = false;              // see recompute.h
  std::map<int, Layout> layouts = {};  // by the symbol of the row offsets; none is kRows
  std::set<int> wide = {};             // the sparse matrices whose indices take 64 bits

  bool operator==(const Variant&) const = default;
};

}  // namespace reprise

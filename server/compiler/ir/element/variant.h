// All that a plan depends on beside its program. It holds no parameter's value.
#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <vector>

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

// Which loops are shaped for their sizes.
enum class Tuning { kNone, kLarge, kAll };

// What the passes that shape loops know of a job. See scale.h.
struct Scale {
  std::vector<int64_t> lengths =
      {};  // by dim, as RoughLength gives them; empty if nothing is tuned
  bool gpu = false;
  bool blas = false;  // the device has a library for dense products
  int threads = 1;    // that the device runs at once

  bool operator==(const Scale&) const = default;
};

struct Variant {
  bool fuse = true;    // without it, every array operation gets a stage of its own
  bool repack = true;  // whether a matrix may get another layout
  Tuning tuning = Tuning::kLarge;
  bool resident = false;
  bool recompute = false;              // see recompute.h
  std::map<int, Layout> layouts = {};  // by the symbol of the row offsets; none is kRows
  std::set<int> wide = {};             // the sparse matrices whose indices take 64 bits
  Scale scale = {};

  bool operator==(const Variant&) const = default;
};

}  // namespace reprise

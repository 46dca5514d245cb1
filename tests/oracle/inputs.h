// What a program is run on: extents, parameters and the first contents of its buffers.
#ifndef REPRISE_TESTS_ORACLE_INPUTS_H_
#define REPRISE_TESTS_ORACLE_INPUTS_H_

#include <cstdint>
#include <iterator>
#include <vector>

#include "tests/oracle/program.h"

namespace reprise::oracle {

struct Setting {
  int64_t n = 0, m = 1, k = 0;
  double scale = 1;
  int64_t offset = 0;
  int64_t trap = 0;

  Value Of(Parameter parameter) const;
  int64_t Length(Axis axis) const;
  int64_t Elements(const Shape& shape) const;
};

// Generated programs are exact and free of errors for these, smallest first.
inline constexpr Setting kSettings[] = {
    {.n = 0, .m = 2, .k = 0, .scale = 1.5, .offset = 3},
    {.n = 1, .m = 1, .k = 1, .scale = -2, .offset = 1},
    {.n = 33, .m = 5, .k = 7, .scale = 0.5, .offset = -2},
    {.n = 1025, .m = 3, .k = 35, .scale = -1.5, .offset = 5},
};

inline bool MayBeEmpty(Axis axis) { return kSettings[0].Length(axis) == 0; }
inline int64_t Longest(Axis axis) { return std::rbegin(kSettings)->Length(axis); }

// A dense array in row-major order, or a sparse matrix in compressed rows.
struct Array {
  std::vector<Value> values;
  // Both are empty for a dense array.
  std::vector<int64_t> row_offsets, columns;
};

// The contents before a replay, which depend on the arguments alone. A sparse matrix is banded,
// has rows of one length, is ragged with empty rows, or also has a few very long ones. Outside a
// band, columns come in any order and may repeat.
Array FirstContents(uint64_t seed, const Variable& variable, const Setting& setting);

}  // namespace reprise::oracle

#endif  // REPRISE_TESTS_ORACLE_INPUTS_H_

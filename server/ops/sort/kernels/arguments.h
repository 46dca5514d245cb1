// What the kernels of kernels.cuh take. Each walks its items with any grid. Every array starts at a
// multiple of 16.
#pragma once

#include "server/ops/sort/kernels/packed_key.h"

namespace reprise::sorting {

// packed_keys[i] = the packed key of row order[i]. An item is a row.
struct PackArguments {
  PackedKey packed;
  void* packed_keys;
  unsigned* order;
  Bits rows;
  int packed_bytes;  // 4 or 8
  bool start_order;  // first sets order[i] = i
};

// Row i of `target` = row order[i] of `source`. An item is a unit.
struct GatherArguments {
  void* target;
  const void* source;
  const unsigned* order;
  Bits rows;
  Bits units_per_row;
  int unit_bytes;  // 1, 4, 8 or 16
};

// target = source ^ flip, with `flip` repeated every 8 bytes. The two may be the same array. An
// item is 16 bytes.
struct CopyArguments {
  void* target;
  const void* source;
  Bits bytes;
  Bits flip;
};

}  // namespace reprise::sorting

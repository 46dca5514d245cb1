// One call of CUB's stable radix sort, to be added to a graph.
#pragma once

#include <cuda.h>

#include <cstddef>
#include <cstdint>

namespace reprise::sorting {

enum class KeyType { kU32, kU64, kI32, kI64, kF32, kF64 };

// Two arrays of one size, which the sort's passes go back and forth between.
struct DoubleBuffer {
  void* current = nullptr;
  void* spare = nullptr;
};

struct RadixSort {
  KeyType key_type = KeyType::kU32;
  int value_bytes = 0;      // 0, 4 or 8
  bool descending = false;  // compiled only for keys without values
  int rows = 0;             // above 0
  // Not empty. -0.0 ties with +0.0, but which of the two it counts as depends on the algorithm, so
  // floats should be sorted by all their bits.
  int begin_bit = 0;
  int end_bit = 0;

  // With no graph, the call only sets `temporary_bytes`.
  CUgraph graph = nullptr;
  // The node to follow, or null. Afterwards, the last node added.
  CUgraphNode tail = nullptr;
  // Afterwards, `current` is where the result will be.
  DoubleBuffer keys, values;
  void* temporary = nullptr;
  size_t temporary_bytes = 0;
};

}  // namespace reprise::sorting

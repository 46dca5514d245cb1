// Checks of the caller's arrays against buffers. They throw Error, and they are what keeps the
// library inside the caller's memory.
#pragma once

#include <reprise/reprise.h>

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

namespace reprise::client {

// A part of a buffer's values, in bytes.
struct ByteRange {
  uint64_t offset = 0;
  uint64_t size = 0;
};

// The bytes of one element.
size_t CheckedTypeSize(reprise_type type);

// Checks that an array could exist. `what` names it in a message.
const reprise_array& CheckedArray(const reprise_array* array, std::string_view what);

std::span<const int64_t> CheckedShape(const int64_t* shape, size_t rank);

// Checks that an array has exactly the elements of a shape.
void CheckFills(const reprise_array& array, std::span<const int64_t> shape);

// All values of a buffer, which the array must match in type and count.
ByteRange WholeRange(const reprise_buffer_info& buffer, const reprise_array& array);

// Rows of a dense buffer: as many as the array holds, or as many as given.
ByteRange RowRange(const reprise_buffer_info& buffer, int64_t first_row,
                   const reprise_array& array);
ByteRange RowRange(const reprise_buffer_info& buffer, int64_t first_row, int64_t rows);

// The elements in a row of a dense buffer.
size_t RowLength(const reprise_buffer_info& buffer);

}  // namespace reprise::client

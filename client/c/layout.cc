#include "client/c/layout.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <span>
#include <string_view>

#include "absl/strings/str_join.h"
#include "client/c/guard.h"
#include "client/failure.h"

namespace reprise::client {
namespace {

constexpr size_t kMaxRank = 8;

void CheckType(const reprise_buffer_info& buffer, const reprise_array& array) {
  if (array.type != buffer.type) {
    Refuse("the array holds ", reprise_type_name(array.type), ", but the buffer holds ",
           reprise_type_name(buffer.type));
  }
}

}  // namespace

size_t CheckedTypeSize(reprise_type type) {
  const size_t size = reprise_type_size(type);
  if (size == 0) Refuse(type, " is not an element type");
  return size;
}

const reprise_array& CheckedArray(const reprise_array* array, std::string_view what) {
  const reprise_array& given = Required(array, what);
  if (given.count > std::numeric_limits<ptrdiff_t>::max() / CheckedTypeSize(given.type)) {
    Refuse(what, " cannot have ", given.count, " elements");
  }
  if (given.count > 0 && given.data == nullptr) {
    Refuse(what, " has ", given.count, " elements, but its data is null");
  }
  return given;
}

std::span<const int64_t> CheckedShape(const int64_t* shape, size_t rank) {
  if (rank > kMaxRank) Refuse("a buffer has at most ", kMaxRank, " axes, not ", rank);
  if (rank > 0) Required(shape, "the shape");
  const std::span<const int64_t> extents(shape, rank);
  if (std::ranges::any_of(extents, [](int64_t extent) { return extent < 0; })) {
    Refuse("the shape [", absl::StrJoin(extents, ", "), "] has a negative extent");
  }
  return extents;
}

void CheckFills(const reprise_array& array, std::span<const int64_t> shape) {
  size_t count = 1;
  for (const int64_t extent : shape) {
    if (__builtin_mul_overflow(count, extent, &count)) count = std::numeric_limits<size_t>::max();
  }
  if (array.count != count) {
    Refuse("the array has ", array.count, " elements, which do not make the shape [",
           absl::StrJoin(shape, ", "), "]");
  }
}

ByteRange WholeRange(const reprise_buffer_info& buffer, const reprise_array& array) {
  CheckType(buffer, array);
  if (array.count != buffer.count) {
    Refuse("the array has ", array.count, " elements, but the buffer has ", buffer.count);
  }
  return {0, array.count * CheckedTypeSize(array.type)};
}

size_t RowLength(const reprise_buffer_info& buffer) {
  if (buffer.sparse != 0) Refuse("a sparse matrix is read, written and copied whole, not by rows");
  if (buffer.rank == 0) Refuse("a scalar has no rows");
  size_t length = 1;
  for (size_t axis = 1; axis < buffer.rank; ++axis) length *= buffer.shape[axis];
  return length;
}

ByteRange RowRange(const reprise_buffer_info& buffer, int64_t first_row,
                   const reprise_array& array) {
  CheckType(buffer, array);
  const size_t length = RowLength(buffer);
  const size_t rows = length == 0 ? 0 : array.count / length;
  if (rows * length != array.count) {
    Refuse("the array has ", array.count, " elements, which are not whole rows of ", length);
  }
  return RowRange(buffer, first_row, static_cast<int64_t>(rows));
}

ByteRange RowRange(const reprise_buffer_info& buffer, int64_t first_row, int64_t rows) {
  const uint64_t row_bytes = RowLength(buffer) * CheckedTypeSize(buffer.type);
  if (first_row < 0 || rows < 0 || rows > buffer.shape[0] - first_row) {
    Fail(Code::kOutOfRange, rows, " rows from row ", first_row, " are outside a buffer of ",
         buffer.shape[0], " rows");
  }
  return {first_row * row_bytes, rows * row_bytes};
}

}  // namespace reprise::client

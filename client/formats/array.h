// An array in host memory, as files hold it and buffers take it.
#pragma once

#include <complex>
#include <cstdint>
#include <optional>
#include <stdexcept>
#include <string>
#include <variant>
#include <vector>

namespace reprise::formats {

// A file that cannot be read or written. The message names the file, the line if there is one,
// and the cause.
class FileError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// One alternative for each type of number.
using Values = std::variant<std::vector<double>, std::vector<float>, std::vector<int32_t>,
                            std::vector<int64_t>, std::vector<uint32_t>, std::vector<uint64_t>,
                            std::vector<uint8_t>, std::vector<int8_t>, std::vector<int16_t>,
                            std::vector<uint16_t>, std::vector<std::complex<double>>,
                            std::vector<std::complex<float>>>;

using Shape = std::vector<int64_t>;

// Compressed sparse rows, counted from 0. What is read from a file has rising columns in each row.
struct Pattern {
  std::vector<int64_t> row_offsets;
  std::vector<int64_t> columns;

  bool operator==(const Pattern&) const = default;
};

struct Array {
  Shape shape;
  // Row-major, or one for each entry of `pattern`.
  Values values;
  // Set for a sparse matrix.
  std::optional<Pattern> pattern = std::nullopt;
  // Its bytes are truth values.
  bool boolean = false;

  bool operator==(const Array&) const = default;
};

// The product of the extents, or nothing if it overflows.
std::optional<int64_t> ElementCount(const Shape& shape);

// "3 by 4", "3", or "a scalar".
std::string ShapeText(const Shape& shape);

// A dense copy of a sparse matrix. Repeated entries add up. Throws std::bad_alloc or
// std::length_error if it is too large.
Array ToDense(const Array& sparse);

// The elements of a dense matrix that are not zero.
Array ToSparse(const Array& dense);

// Reorders the values of a dense array from column-major to row-major.
void ToRowMajor(Array& array);

}  // namespace reprise::formats

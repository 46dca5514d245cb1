#include "client/formats/array.h"

#include <algorithm>
#include <type_traits>
#include <utility>

#include "absl/strings/str_join.h"

namespace reprise::formats {
namespace {

// Integers wrap, as they do in a graph.
template <typename T>
T Add(T a, T b) {
  if constexpr (std::is_integral_v<T>) {
    return static_cast<T>(static_cast<uint64_t>(a) + static_cast<uint64_t>(b));
  } else {
    return a == T{} ? b : a + b;  // keeps the sign of a stored zero
  }
}

}  // namespace

std::optional<int64_t> ElementCount(const Shape& shape) {
  if (std::ranges::count(shape, 0) > 0) return 0;
  int64_t count = 1;
  for (int64_t extent : shape) {
    if (__builtin_mul_overflow(count, extent, &count)) return std::nullopt;
  }
  return count;
}

std::string ShapeText(const Shape& shape) {
  return shape.empty() ? "a scalar" : absl::StrJoin(shape, " by ");
}

Array ToDense(const Array& sparse) {
  const std::optional<int64_t> count = ElementCount(sparse.shape);
  if (!count) throw std::length_error("too many elements");
  const auto& [offsets, columns] = *sparse.pattern;
  const auto scatter = [&]<typename T>(const std::vector<T>& entries) -> Values {
    std::vector<T> dense(*count);
    for (int64_t row = 0; row < sparse.shape[0]; ++row) {
      for (int64_t k = offsets[row]; k < offsets[row + 1]; ++k) {
        T& element = dense[row * sparse.shape[1] + columns[k]];
        element = Add(element, entries[k]);
      }
    }
    return dense;
  };
  return {sparse.shape, std::visit(scatter, sparse.values), std::nullopt, sparse.boolean};
}

Array ToSparse(const Array& dense) {
  Pattern pattern{.row_offsets = {0}};
  const auto gather = [&]<typename T>(const std::vector<T>& elements) -> Values {
    std::vector<T> entries;
    for (int64_t row = 0; row < dense.shape[0]; ++row) {
      for (int64_t column = 0; column < dense.shape[1]; ++column) {
        const T element = elements[row * dense.shape[1] + column];
        if (element == T{}) continue;
        entries.push_back(element);
        pattern.columns.push_back(column);
      }
      pattern.row_offsets.push_back(std::ssize(entries));
    }
    return entries;
  };
  Values entries = std::visit(gather, dense.values);
  return {dense.shape, std::move(entries), std::move(pattern)};
}

void ToRowMajor(Array& array) {
  const Shape& shape = array.shape;
  if (std::ranges::count_if(shape, [](int64_t extent) { return extent > 1; }) < 2) return;
  if (ElementCount(shape) == 0) return;
  Shape strides(shape.size(), 1);
  for (size_t axis = 1; axis < shape.size(); ++axis) {
    strides[axis] = strides[axis - 1] * shape[axis - 1];
  }
  const auto reorder = [&]<typename T>(std::vector<T>& values) {
    std::vector<T> reordered(values.size());
    Shape index(shape.size());
    int64_t source = 0;
    for (T& element : reordered) {
      element = values[source];
      for (size_t axis = shape.size(); axis-- > 0;) {
        source += strides[axis];
        if (++index[axis] < shape[axis]) break;
        source -= strides[axis] * shape[axis];
        index[axis] = 0;
      }
    }
    values = std::move(reordered);
  };
  std::visit(reorder, array.values);
}

}  // namespace reprise::formats

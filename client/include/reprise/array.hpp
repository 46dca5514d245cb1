// Element types, shapes, and views of the caller's memory.
#pragma once

#include <reprise/reprise.h>

#include <complex>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <iterator>
#include <ostream>
#include <type_traits>
#include <utility>
#include <vector>

namespace reprise {
inline namespace cxx4 {

enum class Type : reprise_type {
  kF64 = REPRISE_F64,
  kF32 = REPRISE_F32,
  kI32 = REPRISE_I32,
  kI64 = REPRISE_I64,
  kU32 = REPRISE_U32,
  kU64 = REPRISE_U64,
  kU8 = REPRISE_U8,
  // Only programs take these.
  kBool = REPRISE_BOOL,
  kI8 = REPRISE_I8,
  kI16 = REPRISE_I16,
  kU16 = REPRISE_U16,
  // Of std::complex.
  kC128 = REPRISE_C128,
  kC64 = REPRISE_C64,
};

// Such as "F64".
inline const char* Name(Type type) { return reprise_type_name(static_cast<reprise_type>(type)); }
inline std::ostream& operator<<(std::ostream& out, Type type) { return out << Name(type); }

// The bytes of one element.
inline size_t SizeOf(Type type) { return reprise_type_size(static_cast<reprise_type>(type)); }

template <typename Element>
constexpr Type TypeOf() {
  using T = std::remove_cv_t<Element>;
  if constexpr (std::is_same_v<T, double>) {
    return Type::kF64;
  } else if constexpr (std::is_same_v<T, float>) {
    return Type::kF32;
  } else if constexpr (std::is_same_v<T, uint8_t> || std::is_same_v<T, std::byte>) {
    return Type::kU8;
  } else if constexpr (std::is_same_v<T, std::complex<double>>) {
    return Type::kC128;
  } else if constexpr (std::is_same_v<T, std::complex<float>>) {
    return Type::kC64;
  } else if constexpr (std::is_same_v<T, bool>) {
    return Type::kBool;
  } else if constexpr (std::is_same_v<T, int8_t>) {
    return Type::kI8;
  } else if constexpr (std::is_same_v<T, int16_t>) {
    return Type::kI16;
  } else if constexpr (std::is_same_v<T, uint16_t>) {
    return Type::kU16;
  } else {
    static_assert(std::is_integral_v<T> && (sizeof(T) == 4 || sizeof(T) == 8),
                  "elements are double, float, complex, bool, or integers of a fixed width");
    if (std::is_signed_v<T>) return sizeof(T) == 4 ? Type::kI32 : Type::kI64;
    return sizeof(T) == 4 ? Type::kU32 : Type::kU64;
  }
}

// A length, from any integer type, so that braces do not call a size_t narrowing.
class Extent {
 public:
  template <typename T, typename = std::enable_if_t<std::is_integral_v<T>>>
  constexpr Extent(T value) : value_(static_cast<int64_t>(value)) {}
  constexpr operator int64_t() const { return value_; }

 private:
  int64_t value_;
};

// 0 to 8 extents, row-major: {} is a scalar, {n} a vector.
class Shape {
 public:
  Shape() = default;
  Shape(std::initializer_list<Extent> extents) : extents_(extents.begin(), extents.end()) {}
  Shape(std::vector<int64_t> extents) : extents_(std::move(extents)) {}

  const std::vector<int64_t>& extents() const { return extents_; }

 private:
  std::vector<int64_t> extents_;
};

namespace detail {

template <typename Range>
using ElementOf = std::remove_pointer_t<decltype(std::data(std::declval<Range&>()))>;

// Elements can be stored through it, and they outlive it if it is a temporary, as a span's do.
template <typename Range>
using IfWritable = std::enable_if_t<!std::is_const_v<
    ElementOf<std::conditional_t<std::is_reference_v<Range>, Range, const Range>>>>;

}  // namespace detail

// Contiguous elements to be read, which it does not own: a std::vector, std::array, std::span, C
// array or anything else with data() and size(), or {pointer, count}.
class View {
 public:
  View(Type type, const void* data, size_t size) : type_(type), data_(data), size_(size) {}
  template <typename T>
  View(const T* data, Extent size) : View(TypeOf<T>(), data, static_cast<size_t>(size)) {}
  template <typename Range, typename T = detail::ElementOf<const Range>>
  View(const Range& range) : View(TypeOf<T>(), std::data(range), std::size(range)) {}

  Type type() const { return type_; }
  const void* data() const { return data_; }
  // In elements.
  size_t size() const { return size_; }

 private:
  Type type_;
  const void* data_;
  size_t size_;
};

// The same, to be written. It is never resized.
class MutableView {
 public:
  MutableView(Type type, void* data, size_t size) : type_(type), data_(data), size_(size) {}
  template <typename T>
  MutableView(T* data, Extent size) : MutableView(TypeOf<T>(), data, static_cast<size_t>(size)) {}
  template <typename Range, typename = detail::IfWritable<Range>,
            typename = std::enable_if_t<!std::is_same_v<std::decay_t<Range>, MutableView>>>
  MutableView(Range&& range)
      : MutableView(TypeOf<detail::ElementOf<Range>>(), std::data(range), std::size(range)) {}

  Type type() const { return type_; }
  void* data() const { return data_; }
  // In elements.
  size_t size() const { return size_; }

 private:
  Type type_;
  void* data_;
  size_t size_;
};

// A view of a matrix in compressed sparse rows. Each index array has 32- or 64-bit integers.
// Columns may come in any order within a row, and repeated ones add up.
struct Csr {
  Extent rows;
  Extent cols;
  View row_offsets;  // One more than there are rows.
  View columns;
  View values;
  int index_base = 0;  // 0 or 1, for both index arrays.
};

// A matrix in compressed sparse rows that owns its arrays, counted from 0.
template <typename T>
struct CsrMatrix {
  int64_t rows = 0;
  int64_t cols = 0;
  std::vector<int64_t> row_offsets{};
  std::vector<int64_t> columns{};
  std::vector<T> values{};

  operator Csr() const { return {rows, cols, row_offsets, columns, values}; }
};

namespace detail {

inline reprise_array ToC(View view) {
  return {static_cast<reprise_type>(view.type()), view.data(), view.size()};
}

}  // namespace detail
}  // namespace cxx4
}  // namespace reprise

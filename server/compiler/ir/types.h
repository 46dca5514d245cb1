// Element types, shapes and numbers.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

namespace reprise {

// No symbol, size, site, variable or other index.
inline constexpr int kNone = -1;

// Indices into Program::dims.
using Shape = std::vector<int>;

// They have the values of reprise.v1.Type. Truth values are stored as one byte.
enum class Type : uint8_t { kF64, kF32, kI32, kI64, kU32, kU64, kU8, kBool, kI8, kI16, kU16 };

constexpr bool IsFloat(Type type) { return type == Type::kF64 || type == Type::kF32; }
constexpr bool IsSigned(Type type) {
  return type == Type::kI8 || type == Type::kI16 || type == Type::kI32 || type == Type::kI64;
}

int SizeOf(Type type);
// "F64", as in descriptions.
std::string_view NameOf(Type type);
// "f64", as in casts and in generated code.
std::string CodeNameOf(Type type);

// What a buffer holds. The IRs have no complex numbers: such a buffer has one more axis, of its two
// parts.
struct ElementType {
  Type type = Type::kF64;
  bool complex = false;

  // To and from a valid reprise.v1.Type.
  int code() const { return !complex ? static_cast<int>(type) : type == Type::kF64 ? kC128 : kC64; }
  static ElementType Of(int code) {
    return code < kC128 ? ElementType{static_cast<Type>(code)}
                        : ElementType{code == kC128 ? Type::kF64 : Type::kF32, true};
  }
  bool operator==(const ElementType&) const = default;

  static constexpr int kC128 = 11;
  static constexpr int kC64 = 12;
};
std::string_view NameOf(ElementType type);

// NumPy's promotion of two arrays.
Type Wider(Type a, Type b);
// The type in which sums of `type` are accumulated.
Type AccumulatorOf(Type type);
// Whether every value of `from` is in the range of the integer type `to`.
bool AlwaysFits(Type from, Type to);

using Number = std::variant<double, int64_t, uint64_t>;

// The bytes of `number` as a `type`, in the low end of a word; nullopt if an integer type cannot
// hold it exactly.
std::optional<uint64_t> Encode(Number number, Type type);
Number Decode(uint64_t bits, Type type);
std::string ToString(Number number);

}  // namespace reprise

#include "server/compiler/ir/types.h"

#include <array>
#include <bit>
#include <cmath>
#include <limits>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"

namespace reprise {
namespace {

// A long double holds every 64-bit integer exactly.
static_assert(std::numeric_limits<long double>::digits >= 64);

struct Traits {
  std::string_view name;
  int size;
  long double lowest;
  long double highest;
};

template <typename T>
constexpr Traits TraitsFor(std::string_view name) {
  return {name, sizeof(T), std::numeric_limits<T>::lowest(), std::numeric_limits<T>::max()};
}

const Traits& TraitsOf(Type type) {
  static constexpr std::array kTraits = {
      TraitsFor<double>("F64"),  TraitsFor<float>("F32"),    TraitsFor<int32_t>("I32"),
      TraitsFor<int64_t>("I64"), TraitsFor<uint32_t>("U32"), TraitsFor<uint64_t>("U64"),
      TraitsFor<uint8_t>("U8"),  TraitsFor<bool>("BOOL"),    TraitsFor<int8_t>("I8"),
      TraitsFor<int16_t>("I16"), TraitsFor<uint16_t>("U16")};
  return kTraits[static_cast<int>(type)];
}

}  // namespace

int SizeOf(Type type) { return TraitsOf(type).size; }
std::string_view NameOf(Type type) { return TraitsOf(type).name; }
std::string_view NameOf(ElementType type) {
  return !type.complex ? NameOf(type.type) : type.type == Type::kF64 ? "C128" : "C64";
}
std::string CodeNameOf(Type type) { return absl::AsciiStrToLower(NameOf(type)); }

bool AlwaysFits(Type from, Type to) {
  return !IsFloat(from) && TraitsOf(from).lowest >= TraitsOf(to).lowest &&
         TraitsOf(from).highest <= TraitsOf(to).highest;
}

Type Wider(Type a, Type b) {
  if (a == b) return a;
  if (IsFloat(a) || IsFloat(b)) {
    if (a == Type::kBool) return b;
    return b == Type::kBool ? a : Type::kF64;
  }
  for (Type type : {a, b, Type::kI16, Type::kI32, Type::kI64}) {
    if (AlwaysFits(a, type) && AlwaysFits(b, type)) return type;
  }
  return Type::kF64;
}

Type AccumulatorOf(Type type) {
  if (IsFloat(type)) return Type::kF64;
  return type == Type::kU64 ? type : Type::kI64;
}

std::optional<uint64_t> Encode(Number number, Type type) {
  const long double value = std::visit([](auto v) -> long double { return v; }, number);
  if (type == Type::kF64) return std::bit_cast<uint64_t>(static_cast<double>(value));
  if (type == Type::kF32) return std::bit_cast<uint32_t>(static_cast<float>(value));
  if (value != std::trunc(value) || value < TraitsOf(type).lowest ||
      value > TraitsOf(type).highest) {
    return std::nullopt;
  }
  return value < 0 ? static_cast<uint64_t>(static_cast<int64_t>(value))
                   : static_cast<uint64_t>(value);
}

Number Decode(uint64_t bits, Type type) {
  if (type == Type::kF64) return std::bit_cast<double>(bits);
  if (type == Type::kF32) return std::bit_cast<float>(static_cast<uint32_t>(bits));
  return IsSigned(type) ? Number(static_cast<int64_t>(bits)) : Number(bits);
}

std::string ToString(Number number) {
  return std::visit([](auto v) { return absl::StrCat(v); }, number);
}

}  // namespace reprise

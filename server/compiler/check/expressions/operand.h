// A checked expression: its value, and what the language's rules ask of it beside that.
#pragma once

#include <optional>
#include <string_view>

#include "server/compiler/check/expressions/literal.h"
#include "server/compiler/ir/array/array.h"

namespace reprise {

// How firmly an operand holds on to its type: see docs/language.md.
enum class Strength { kWeak, kScalar, kArray };

constexpr Strength Stronger(Strength a, Strength b) {
  return a == Strength::kArray || b == Strength::kWeak ? a : b;
}

struct Operand {
  ArrayPtr value;
  Strength strength = Strength::kWeak;
  std::string_view text = {};
  std::optional<Literal> literal = {};  // if it is made of nothing else

  Type type() const { return value->type; }
  const Shape& shape() const { return value->shape; }
  bool sparse() const { return value->Is<op::Matrix>(); }
};

inline Operand OperandOf(const Literal& literal) {
  return {.value = ConstantOf(literal), .literal = literal};
}

// What is neither a literal nor a parameter, nor made of only those.
inline Operand FirmOperand(const ArrayPtr& value) {
  return {value, value->shape.empty() ? Strength::kScalar : Strength::kArray};
}

}  // namespace reprise

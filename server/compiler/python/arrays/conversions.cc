#include "server/compiler/python/arrays/conversions.h"

#include <optional>

#include "server/compiler/python/arrays/memory.h"

namespace reprise::python {

Type Promote(Type a, Type b) {
  if (a == Type::kF32 && SizeOf(b) <= 2) return a;
  return b == Type::kF32 && SizeOf(a) <= 2 ? b : Wider(a, b);
}

Type ResultType(std::span<const Scalar> operands) {
  std::optional<Type> firm;
  Type weak = Type::kBool;
  for (const Scalar& operand : operands) {
    if (!operand.weak) {
      firm = Promote(firm.value_or(operand.type()), operand.type());
    } else if (operand.type() != Type::kBool) {
      weak = Wider(weak, operand.is_float() ? Type::kF64 : Type::kI64);
    }
  }
  if (!firm || firm == Type::kBool) return weak;
  return IsFloat(weak) && !IsFloat(*firm) ? weak : *firm;
}

ArrayPtr Converted(Tracer& t, const Scalar& operand, Type type) {
  const ArrayPtr& value = operand.value;
  if (operand.huge && !IsFloat(type) && type != Type::kBool && value->type != type)
    t.Refuse("the integer ", *operand.huge, " does not fit ", NumPyName(type),
             "; write it as a float");
  if (value->type == type) return value;
  if (operand.when_weak)
    return arrays::Select(operand.when_weak, Converted(t, {operand.unrounded, true}, type),
                          Converted(t, {value, operand.weak}, type));
  if (type == Type::kBool)
    return arrays::Apply(Function::kNotEqual, type, {value, arrays::Constant(0.0, value->type)});
  if (IsFloat(type) || AlwaysFits(value->type, type) || (!operand.weak && !IsFloat(value->type)))
    return arrays::Cast(value, type);
  if (const std::optional<int64_t> number = IntegerIn(*value)) {
    if (!Encode(*number, type))
      t.Refuse("the integer ", *number, " does not fit ", NumPyName(type),
               "; convert the other operand with .astype(int)");
    return arrays::Cast(value, type);
  }
  if (value->type == Type::kI64 && type != Type::kU64) {
    // Without a check it stays on the host, where it can be a size.
    ArrayPtr narrow = arrays::Cast(value, type);
    const ArrayPtr fits =
        arrays::Apply(Function::kEqual, Type::kBool, {arrays::Cast(narrow, Type::kI64), value});
    if (t.Evaluate(fits) == Number(uint64_t{1}) && t.Decide(fits)) return narrow;
  }
  const Type checked = operand.weak || type == Type::kU64 ? type : Type::kI64;
  return arrays::Cast(
      arrays::Cast(value, checked, t.NewSite("the value $2 does not fit " + NumPyName(checked))),
      type);
}

ArrayPtr IntegerOf(Tracer& t, const Object& object, std::string_view role) {
  const NdArray* array = object.As<NdArray>();
  if (array != nullptr && array->rank() == 0) return IntegerOf(t, {ElementOf(t, *array)}, role);
  const Scalar* scalar = object.As<Scalar>();
  if (scalar == nullptr || scalar->is_float())
    t.Refuse(role, " must be an integer, not ", Describe(t, object),
             scalar != nullptr ? "; use // or int()" : "");
  return t.Settled(Converted(t, {scalar->value, true, scalar->huge}, Type::kI64));
}

}  // namespace reprise::python

#include "server/compiler/python/arrays/tracer.h"

#include <algorithm>
#include <utility>

#include "server/compiler/ir/array/value_text.h"
#include "server/compiler/ir/budget.h"
#include "server/compiler/ir/limits.h"
#include "server/compiler/lower/expand.h"

namespace reprise::python {
namespace {

// A larger scalar is pinned. One that the host knows may still become a size, so it stays longer.
constexpr int64_t kLargestScalar = 24;
constexpr int64_t kLargestOnHost = 120;

// Equal for equal trees.
std::string KeyOf(const Expr& expr) {
  Budget::Spend(10);
  std::string key = absl::StrCat("(", expr.kind, " ", expr.function, " ", expr.type, " ", expr.id,
                                 " ", expr.bits);
  for (const ExprPtr& arg : expr.args) key += KeyOf(*arg);
  return key + ")";
}

}  // namespace

bool Tracer::IsHost(const Array& scalar) {
  if (scalar.on_host) return true;
  return scalar.element_wise() && std::ranges::all_of(scalar.operands, [](const ArrayPtr& operand) {
           return IsHost(*operand);
         });
}

bool Tracer::IsHost(const Linear& form) const {
  return std::ranges::all_of(form.factors, [&](const auto& term) {
    return program.symbols[term.first].role != Symbol::kTemporary;
  });
}

ExprPtr Tracer::Expanded(const ArrayPtr& scalar) {
  return Expander(program.symbols, program.dims, program.variables).Scalar(scalar);
}

std::optional<Number> Tracer::Evaluate(const ArrayPtr& scalar) {
  values.resize(program.symbols.size());
  return IsHost(*scalar) ? EvaluateNumber(Expanded(scalar), values) : std::nullopt;
}

bool Tracer::Decide(const ArrayPtr& truth) {
  if (const std::optional<int64_t> known = IntegerIn(*truth)) return *known != 0;
  const std::optional<Number> today = Evaluate(truth);
  if (!today) RefuseAs(Refusal::kOfSizes, "a size does not fit 64 bits");
  const bool holds = *today != Number(uint64_t{0});
  if (ExprPtr guard = Expanded(holds ? truth : Not(truth)); guarded_.insert(KeyOf(*guard)).second)
    program.guards.push_back(std::move(guard));
  return holds;
}

int64_t Tracer::Constant(const ArrayPtr& integer, std::string_view role) {
  const std::optional<Number> today = Evaluate(integer);
  if (!today)
    RefuseAs(Refusal::kNeedsConstant, role,
             " must follow from constants, the arguments' sizes and integer parameters, but here "
             "it is known only in a replay");
  const int64_t value = std::get<int64_t>(*today);
  if (!IntegerIn(*integer))
    Decide(arrays::Apply(Function::kEqual, Type::kBool, {integer, arrays::Integer(value)}));
  return value;
}

ArrayPtr Tracer::Settled(const ArrayPtr& scalar) {
  if (scalar->operands.empty()) return scalar;
  if (const std::optional<Linear> form = TryForm(scalar);
      form && form->factors.size() < kLargestScalar / 2)
    return ArrayOf(*form);
  if (const std::optional<Number> today = Evaluate(scalar)) {
    bool constant = true;
    Visit(scalar, [&](const Array& part) { constant &= !part.Is<op::Parameter>(); });
    if (constant) return arrays::Constant(*today, scalar->type);
    if (scalar->type == Type::kI64) return Derived(scalar);
  }
  return CanFail(scalar) || scalar->size > (IsHost(*scalar) ? kLargestOnHost : kLargestScalar)
             ? Pin(scalar)
             : scalar;
}

// The host computes it once, so that the device cannot come to another size.
ArrayPtr Tracer::Derived(const ArrayPtr& integer) {
  const ExprPtr formula = Expanded(integer);
  const auto [entry, added] = derived_.emplace(KeyOf(*formula), program.symbols.size());
  if (!added) return Whole(entry->second);
  const std::optional<uint64_t> value = Encode(*Evaluate(integer), Type::kI64);
  TextWriter writer(program, program.symbols);
  const std::string text = ValueText(writer, integer);
  const int id = scope.Add({.name = text.size() > kMaxNameLength ? "a size" : text,
                            .role = Symbol::kExtent,
                            .type = Type::kI64,
                            .formula = formula});
  program.derived.push_back(id);
  values.resize(program.symbols.size());
  values[id] = value;
  bool of_sizes = true;
  Visit(formula, [&](const ExprPtr& e) {
    of_sizes &= e->kind != Expr::kHost || program.symbols[e->id].extent || sizing_.contains(e->id);
  });
  if (of_sizes) sizing_.insert(id);
  return Whole(id);
}

std::optional<Linear> Tracer::TryForm(const ArrayPtr& integer) {
  if (integer->type != Type::kI64) return std::nullopt;
  return LinearOf(Expanded(integer), [](const ExprPtr& atom) {
    return atom->kind == Expr::kHost || atom->kind == Expr::kScalar
               ? std::optional(Linear::Term(atom->id))
               : std::nullopt;
  });
}

Linear Tracer::FormOf(const ArrayPtr& integer) {
  const ArrayPtr settled = Settled(integer);
  const std::optional<Linear> form = TryForm(settled);
  return form ? *form : Linear::Term(SymbolUnder(*Pin(settled)));
}

ArrayPtr Tracer::ArrayOf(const Linear& form) const {
  ArrayPtr sum;
  const auto add = [&](int64_t factor, const ArrayPtr& term) {
    const bool subtracts = sum && factor < 0 && factor != INT64_MIN;
    ArrayPtr part = arrays::Integer(subtracts ? -factor : factor);
    if (term)
      part = IntegerIn(*part) == 1 ? term
                                   : arrays::Apply(Function::kMultiply, Type::kI64, {part, term});
    sum = sum ? arrays::Apply(subtracts ? Function::kSubtract : Function::kAdd, Type::kI64,
                              {sum, part})
              : part;
  };
  for (const auto& [symbol, factor] : form.factors) add(factor, Whole(symbol));
  if (!sum || form.constant != 0) add(form.constant, nullptr);
  return sum;
}

Linear Tracer::Sum(const Linear& a, int64_t factor, const Linear& b) const {
  std::optional<Linear> sum = Combine(a, factor, b);
  if (!sum) Refuse("an index or a size does not fit 64 bits");
  return *std::move(sum);
}

}  // namespace reprise::python

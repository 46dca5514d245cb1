// The part of Tracer that makes sizes, and decides which are equal.
#include <algorithm>

#include "absl/strings/str_join.h"
#include "server/compiler/python/arrays/tracer.h"

namespace reprise::python {
namespace {

ArrayPtr AreSame(const ArrayPtr& a, const ArrayPtr& b) {
  return arrays::Apply(Function::kEqual, Type::kBool, {a, b});
}

}  // namespace

bool Tracer::Varies(const Shape& shape) const {
  return std::ranges::any_of(shape, [this](int dim) { return Varies(dim); });
}

int Tracer::DimOf(const Linear& length, int bound) {
  if (!IsHost(length)) {
    if (!varying_.contains(length)) {
      varying_[length] = scope.AddLength(bound, ArrayOf(length));
      Relies({}, length);
      Relies(length, LengthOf(bound));
    }
    return varying_.at(length);
  }
  std::string text;
  const auto append = [&](int64_t factor, std::string_view name) {
    const std::string digits = absl::StrCat(factor).substr(factor < 0 ? 1 : 0);
    absl::StrAppend(&text,
                    text.empty() ? (factor < 0 ? "-" : "")
                    : factor < 0 ? " - "
                                 : " + ",
                    name.empty()    ? digits
                    : digits == "1" ? ""
                                    : digits + " * ",
                    name);
  };
  for (const auto& [id, factor] : length.factors) {
    append(factor, program.symbols[id].name);
    // What is clipped to a size is still free to take any value.
    if (!program.symbols[id].formula) sizing_.insert(id);
  }
  if (length.constant != 0 || text.empty()) append(length.constant, "");
  return scope.InternDim(Expanded(ArrayOf(length)), text);
}

int Tracer::CheckedDim(const ArrayPtr& length) {
  const Linear form = FormOf(length);
  if (IsHost(form)) {
    if (!Decide(Settled(AtLeastZero(form))))
      RefuseAs(Refusal::kOfSizes, "the size ", ToString(*Evaluate(ArrayOf(form))), " is negative");
    for (const auto& [id, factor] : form.factors) sizing_.insert(id);
    return DimOf(form);
  }
  if (varying_.contains(form)) return varying_.at(form);
  const int bound = DimAbove(form);
  if (bound == kNone)
    RefuseAs(Refusal::kNeedsConstant,
             "a replay allocates nothing, so a size must be known before it, or be bounded by one "
             "that is; make the array as large as it may get, and use a slice of it");
  if (Proves({}, form)) return DimOf(form, bound);
  Require(AtLeastZero(form), "a size is negative");
  return DimOf(Greatest(form, {}), bound);
}

Linear Tracer::LengthOf(int dim) {
  if (Varies(dim)) return *TryForm(program.dims[dim].length);
  // An annotation's size may be any formula.
  const auto of_host = [this](const auto& again, const ExprPtr& expr) -> ArrayPtr {
    if (expr->kind == Expr::kHost) return Whole(expr->id);
    if (expr->kind == Expr::kConstant) return arrays::Make({op::Constant{expr->bits}, expr->type});
    std::vector<ArrayPtr> operands;
    for (const ExprPtr& arg : expr->args) operands.push_back(again(again, arg));
    return expr->kind == Expr::kCast
               ? arrays::Cast(operands[0], expr->type, expr->site)
               : arrays::Apply(expr->function, expr->type, operands, expr->site);
  };
  return FormOf(of_host(of_host, program.dims[dim].expr));
}

int64_t Tracer::Today(int dim) {
  const std::optional<Number> length = Evaluate(ArrayOf(LengthOf(dim)));
  if (!length) RefuseAs(Refusal::kOfSizes, "a size does not fit 64 bits");
  return std::get<int64_t>(*length);
}

bool Tracer::Agree(int a, int b) {
  if (program.SameDim(a, b)) return true;
  if (Varies(a) != Varies(b)) return false;
  const Linear excess = Sum(LengthOf(a), -1, LengthOf(b));
  const ArrayPtr equal = Settled(AreSame(ArrayOf(excess), arrays::Integer(0)));
  if (Evaluate(equal) != Number(uint64_t{1})) return false;
  Decide(equal);
  // Their bounds may differ, and with those their memory.
  if (Varies(a)) return true;
  const auto [kept, gone] =
      std::minmax({program.dims[a].representative, program.dims[b].representative});
  Spend(program.dims.size() / 64);
  for (Dim& dim : program.dims)
    dim.representative = dim.representative == gone ? kept : dim.representative;
  return true;
}

int Tracer::CommonDim(int a, int b, bool broadcast) {
  if (broadcast && (IsOne(a) || IsOne(b))) return IsOne(a) ? b : a;
  if (Agree(a, b)) return a;
  for (const auto& [one, other] : {std::pair(a, b), {b, a}}) {
    if (broadcast && !Varies(one) && Today(one) == 1 &&
        Decide(AreSame(ArrayOf(LengthOf(one)), arrays::Integer(1))))
      return other;
  }
  if (!Varies(a) && !Varies(b)) return kNone;
  const ArrayPtr length = ArrayOf(LengthOf(a));
  const ArrayPtr other = ArrayOf(LengthOf(b));
  const int site = NewSite(
      "shape mismatch: an axis has length $0 in one array, and $1 in another; a length that varies "
      "in a replay is never broadcast");
  const auto at_most = [&](const ArrayPtr& x, const ArrayPtr& y) {
    return arrays::Apply(Function::kRequireAtMost, Type::kBool, {x, y}, site);
  };
  const Linear common = FormOf(arrays::Select(
      arrays::And(at_most(length, other), at_most(other, length)), length, arrays::Integer(0)));
  Relies(common, LengthOf(Varies(b) ? b : a));
  return DimOf(common, Varies(b) ? a : b);
}

std::string Tracer::ShapeText(const Shape& shape) {
  const auto append = [this](std::string* out, int dim) {
    const bool plain = Varies(dim) || program.dims[dim].expr->kind == Expr::kConstant;
    absl::StrAppend(out, program.dims[dim].text, plain ? "" : absl::StrCat(" = ", Today(dim)));
  };
  return absl::StrCat("[", absl::StrJoin(shape, ", ", append), "]");
}

}  // namespace reprise::python

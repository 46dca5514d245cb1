// The part of Printer that prints expressions.
#include <algorithm>
#include <cmath>
#include <optional>
#include <span>
#include <utility>

#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "absl/strings/substitute.h"
#include "server/compiler/emit/printer.h"
#include "server/compiler/ir/element/access.h"
#include "server/compiler/ir/element/row_sums.h"
#include "server/compiler/ir/element/scale.h"
#include "server/compiler/ir/linear.h"

namespace reprise {
namespace {

std::string PrintConstant(const Expr& constant) {
  const std::string type = CodeNameOf(constant.type);
  if (constant.type == Type::kBool) return constant.bits != 0 ? "true" : "false";
  if (!IsFloat(constant.type)) {
    const auto value = static_cast<int64_t>(constant.bits);
    return std::in_range<int32_t>(value) ? absl::StrCat(type, "(", value, ")")
                                         : absl::StrCat(type, "(", constant.bits, "ULL)");
  }
  const double value = std::get<double>(Decode(constant.bits, constant.type));
  if (std::isinf(value)) return absl::StrCat(value > 0 ? "Highest<" : "Lowest<", type, ">()");
  if (std::isnan(value)) return type + "(BitCast<f64>(0x7ff8000000000000ULL))";
  if (value == 0 && std::signbit(value)) return type + "(-0.0)";
  return absl::StrFormat("%s(%.17g)", type, value);
}

// Whether it may as well be evaluated when it is not needed. That saves a branch, which would keep
// a loop from being vectorised.
bool IsHarmless(const ExprPtr& expr) {
  if (expr->effects || expr->size > 32) return false;
  bool harmless = true;
  Visit(expr, [&](const ExprPtr& e) { harmless &= e->kind != Expr::kLoad && !e->reduces(); });
  return harmless;
}

// A call of the vector library under a condition would not be vectorised, so both branches of such
// a kSelect are evaluated, if they may be.
bool PicksAmongVectorCalls(const Plan& plan, const std::vector<Range>& domain, const Expr& select) {
  constexpr int kLargestSelect = 200;
  if (plan.vectorised.empty() || !IsFloat(select.type) || select.size > kLargestSelect)
    return false;
  const auto branches = std::span(select.args).subspan(1);
  bool calls = false;
  for (const ExprPtr& branch : branches) {
    Visit(branch, [&](const ExprPtr& e) {
      calls |= e->kind == Expr::kCall && plan.vectorised.contains(e->function);
    });
  }
  return calls && std::ranges::all_of(branches, [&](const ExprPtr& branch) {
           return !branch->effects && !HasFolds(branch) && IsSafeIn(plan, domain, branch);
         });
}

// Twice the exponent, if the call is a power that a few products and a square root give.
std::optional<int> HalvesOf(const Expr& call) {
  constexpr double kLargestExponent = 16;
  if (!call.Calls(Function::kPower) || !IsFloat(call.type) || call.args[1]->kind != Expr::kConstant)
    return std::nullopt;
  const double exponent = std::get<double>(Decode(call.args[1]->bits, call.type));
  const bool short_way =
      std::abs(exponent) <= kLargestExponent && std::floor(2 * exponent) == 2 * exponent;
  return short_way ? std::optional<int>(2 * exponent) : std::nullopt;
}

// The row-major offset that Expander::Unflatten has made the load's indices from, if it has.
ExprPtr FlatOffset(const Plan& plan, const Expr& load) {
  const Shape& shape = plan.symbols[load.id].shape;
  ExprPtr offset = load.args[0];
  for (size_t axis = 1; axis < shape.size(); ++axis) {
    const ExprPtr& rest = load.args[axis];
    const auto is_size = [&](const ExprPtr& size) {
      return size->kind == Expr::kDim && plan.program->SameDim(size->id, shape[axis]);
    };
    if (!offset->Calls(Function::kQuotient) || !rest->Calls(Function::kRemainder) ||
        !is_size(offset->args[1]) || !is_size(rest->args[1]) ||
        !AreAlike(plan, offset->args[0], rest->args[0]))
      return nullptr;
    offset = rest->args[0];
  }
  return shape.size() > 1 ? offset : nullptr;
}

// How far `index` is from the axis variable `axis`, if by a constant.
std::optional<int64_t> DistanceFrom(int axis, const ExprPtr& index) {
  const std::optional<Linear> form = LinearOf(index, [&](const ExprPtr& atom) {
    return IsVariable(atom, axis) ? std::optional(Linear::Term(0)) : std::nullopt;
  });
  if (!form || form->factors != Linear::Term(0).factors || !std::in_range<int16_t>(form->constant))
    return std::nullopt;
  return form->constant;
}

}  // namespace

Printer::Position Printer::PositionOf(const Expr& load) {
  const Shape& shape = plan_.symbols[load.id].shape;
  const auto is_checked = [](const ExprPtr& index) { return index->kind == Expr::kIndex; };
  const bool checked = std::ranges::any_of(load.args, is_checked);
  // A neighbour of the element is at a fixed distance from it.
  bool near = IsWhole(plan_, domain_, *Load(load.id, load.type, Axes(shape.size())));
  for (size_t axis = 0; axis < shape.size(); ++axis)
    near &= DistanceFrom(axis, load.args[axis]).has_value();
  if (near) {
    std::string text = "e";
    for (size_t axis = 0; axis < shape.size(); ++axis) {
      const int64_t distance = *DistanceFrom(axis, load.args[axis]);
      if (distance == 0) continue;
      absl::StrAppend(&text, distance < 0 ? " - " : " + ", std::abs(distance));
      for (size_t inner = axis + 1; inner < shape.size(); ++inner)
        absl::StrAppend(&text, " * ", Argument({KernelArgument::kDim, shape[inner]}));
    }
    return {text == "e" ? text : absl::StrCat("(", text, ")"), false};
  }
  if (const ExprPtr offset = FlatOffset(plan_, load)) return {Print(offset), false};
  std::string text = checked ? "Offset()" : Print(load.args[0]);
  for (size_t axis = checked ? 0 : 1; axis < shape.size(); ++axis) {
    const ExprPtr& index = load.args[axis];
    const std::string size = Argument({KernelArgument::kDim, shape[axis]});
    if (!checked) {
      text = absl::Substitute("($0 * $1 + $2)", text, size, Print(index));
      continue;
    }
    const std::string site = index->kind == Expr::kIndex ? Site(index->site) + ", " : "";
    absl::StrAppend(&text, ".Axis(", site, Print(WithoutCheck(index)), ", ", size, ")");
  }
  return {text, checked};
}

std::string Printer::PrintLoad(const Expr& load) {
  if (const ExprPtr& entry = load.args[0];
      entry->kind == Expr::kVariable && entries_.contains(entry->id))
    return absl::StrCat(plan_.repacked.contains(load.id) ? "value_" : "column_",
                        VariableName(entry->id));
  std::string text;
  if (packs.contains(load.id) && IsWhole(plan_, domain_, load)) {
    text = packs.at(load.id) + ".at[team.slot]";
  } else {
    const std::string array = Array(load.id);
    const Position at = PositionOf(load);
    const bool plain = written_.contains(load.id) || kept.contains(load.id);
    text = absl::Substitute(at.checked ? "$1.Read($0)"
                            : plain    ? "$0[$1]"
                                       : "ReadOnly($0 + $1)",
                            array, at.text);
  }
  return StoredType(load.id) == CodeNameOf(load.type)
             ? text
             : absl::StrCat(CodeNameOf(load.type), "(", text, ")");
}

std::string Printer::Store(const Expr& target, const std::string& value) {
  if (packs.contains(target.id) && IsWhole(plan_, domain_, target))
    return absl::StrCat(packs.at(target.id), ".at[team.slot] = ", value, ";");
  const std::string array = Array(target.id);
  const Position at = PositionOf(target);
  return absl::Substitute(at.checked ? "$1.Write($0, $2);" : "$0[$1] = $2;", array, at.text, value);
}

std::string Printer::Accumulate(const Expr& statement, bool shared) {
  const std::string value = Print(statement.args[1]);
  const std::string array = Array(statement.args[0]->id);
  const Position at = PositionOf(*statement.args[0]);
  const std::string offset = at.checked ? at.text : absl::StrCat("Offset{", at.text, "}");
  if (statement.function == Function::kMaximum)
    return absl::Substitute("KeepGreatest($0, $1, $2);", array, offset, value);
  if (statement.site == kNone)
    return absl::Substitute("AddTo<$0>(c, $1, $2, $3);", shared, array, offset, value);
  return absl::Substitute("AddWider<$0, $1>($2, $3, $4, $5);", shared,
                          statement.function == Function::kSubtract, Site(statement.site), array,
                          offset, value);
}

std::string Printer::PrintCall(const Expr& call) {
  if (const std::optional<int> halves = HalvesOf(call); halves && IsTuned(plan_))
    return absl::StrCat("PowerOfHalves<", *halves, ">(", Print(call.args[0]), ")");
  std::vector<std::string> args;
  if (call.site != kNone) args.push_back(Site(call.site));
  for (const ExprPtr& arg : call.args) args.push_back(Print(arg));
  const FunctionTraits& traits = TraitsOf(call.function);
  // These are spelled as in the array language.
  const auto infix = [&] {
    return absl::StrCat("(", args[0], " ", traits.spelling, " ", args[1], ")");
  };
  if (call.function == Function::kNot) return "!" + args[0];
  if (traits.arity == 2 && traits.is_operator()) {
    if (traits.family == Family::kBitwise) return CodeNameOf(call.type) + infix();
    if (traits.family == Family::kComparison || traits.family == Family::kOfFloats ||
        (traits.family == Family::kWrapping && IsFloat(call.type)))
      return infix();
  }
  return absl::StrCat(plan_.vectorised.contains(call.function) ? "vector::" : "", traits.name, "(",
                      absl::StrJoin(args, ", "), ")");
}

std::pair<std::string, std::string> Printer::GroupedTerm(const Expr& sum) {
  const int entry = sum.ranges[0].variable;
  const std::string parameters = absl::Substitute(
      "$0 value_$1, i64 column_$1", StoredType(RepackedArrayOf(sum)), VariableName(entry));
  entries_.insert(entry);
  ++fold_depth_;
  const std::string term = Print(sum.args[0]);
  --fold_depth_;
  entries_.erase(entry);
  return {parameters, term};
}

std::string Printer::FoldFunction(const Expr& reduce, bool innermost) {
  constexpr double kLongRow = 12;
  constexpr double kLongFold = 16;
  const ExprPtr& term = reduce.args[0];
  const std::string reducer = ReducerType(reduce.reducer, term->type);
  const int64_t work = PolledWork(term->size);
  if (RepackedArrayOf(reduce) != kNone)
    return absl::StrCat("FoldSplitRow<", reducer, ">(c, ", Array(RepackedArrayOf(reduce)), ", ");
  const bool tuned = target_ == Target::kCpu && IsTuned(plan_);
  if (reduce.kind == Expr::kRowSum && work <= kernels::kLightWork) {
    return absl::StrCat(
        tuned && Pays(plan_, TermsOf(plan_, reduce), kLongRow) ? "FoldLongRow<" : "FoldRow<",
        reducer, ", ", StoredType(reduce.id), ">(c, ");
  }
  const bool strips = tuned && innermost && !CanFail(term) && !HasFolds(term) &&
                      Pays(plan_, LengthOf(plan_, reduce.ranges[0]), kLongFold);
  return absl::StrCat(strips ? "FoldInStrips<" : "Fold<", reducer, ", ", work, ">(c, ");
}

std::string Printer::PrintReduce(const Expr& reduce) {
  const std::string reducer = ReducerType(reduce.reducer, reduce.args[0]->type);
  if (IsGroupedSum(plan_, reduce)) {
    const std::string matrix = RowGroups(reduce.id);
    const std::string row = Print(RowOf(reduce));
    const auto [parameters, term] = GroupedTerm(reduce);
    return absl::Substitute("FoldGroupedRow<$0>($1, $2, [&]($3) { return $4; })", reducer, matrix,
                            row, parameters, term);
  }
  // Only the outermost fold is shared by the team.
  const std::string team = fold_depth_++ == 0 ? "team" : "Solo()";
  const Range& range = reduce.ranges[0];
  const std::string begin = Print(range.begin);
  const std::string end = Print(range.end);
  const std::string variable = VariableName(range.variable);
  const std::vector<Range> inner(reduce.ranges.begin() + 1, reduce.ranges.end());
  const std::string term =
      Print(inner.empty() ? reduce.args[0] : Reduce(reduce.reducer, inner, reduce.args[0]));
  --fold_depth_;
  const std::string function = FoldFunction(reduce, inner.empty());
  return absl::Substitute("$0$1, $2, $3, [&](i64 $4) { return $5; })", function, team, begin, end,
                          variable, term);
}

std::string Printer::Print(const ExprPtr& expr) {
  if (const auto found = known.find(expr.get()); found != known.end()) return found->second;
  switch (expr->kind) {
    case Expr::kConstant:
      return PrintConstant(*expr);
    case Expr::kHost:
      return Argument({KernelArgument::kHost, expr->id});
    case Expr::kDim:
      return Argument({KernelArgument::kDim, expr->id});
    case Expr::kLength:
      return Print(expr->args[0]);
    case Expr::kVariable:
      return VariableName(expr->id);
    case Expr::kLoad:
      return PrintLoad(*expr);
    case Expr::kCall:
      return PrintCall(*expr);
    case Expr::kReduce:
    case Expr::kRowSum:
      return PrintReduce(*expr);
    case Expr::kCast: {
      const std::string type = CodeNameOf(expr->type);
      const std::string head = expr->site == kNone
                                   ? type + "("
                                   : absl::StrCat("Narrow<", type, ">(", Site(expr->site), ", ");
      return absl::StrCat(head, Print(expr->args[0]), ")");
    }
    case Expr::kSelect: {
      const std::string condition = Print(expr->args[0]);
      const std::string then = Print(expr->args[1]);
      if (expr->type == Type::kBool && IsInteger(expr->args[2], 0)) {
        return absl::Substitute(IsHarmless(expr->args[1]) ? "bool($0 & $1)" : "($0 && $1)",
                                condition, then);
      }
      if (expr->type == Type::kBool && IsInteger(expr->args[1], 1) && IsHarmless(expr->args[2]))
        return absl::StrCat("bool(", condition, " | ", Print(expr->args[2]), ")");
      if (!domain_.empty() && PicksAmongVectorCalls(plan_, domain_, *expr))
        return absl::Substitute("vector::Pick($0, $1, $2)", condition, then, Print(expr->args[2]));
      return absl::StrCat("(", condition, " ? ", then, " : ", Print(expr->args[2]), ")");
    }
    default:  // lowering has left only values, and a kIndex is printed with its load
      return absl::StrCat("v", expr->id);
  }
}

}  // namespace reprise

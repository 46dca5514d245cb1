#include "server/compiler/emit/printer.h"

#include <cmath>
#include <utility>

#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "absl/strings/substitute.h"
#include "server/compiler/plan/access.h"

namespace reprise {
namespace {

using Operators = std::map<std::string_view, std::string_view>;

const Operators kFloatOperators = {
    {"Add", "+"}, {"Subtract", "-"}, {"Multiply", "*"}, {"Divide", "/"}};
const Operators kBitOperators = {{"BitAnd", "&"}, {"BitOr", "|"}, {"BitXor", "^"}};
const Operators kComparisons = {{"Less", "<"},          {"LessEqual", "<="}, {"Greater", ">"},
                                {"GreaterEqual", ">="}, {"Equal", "=="},     {"NotEqual", "!="}};

std::string PrintConstant(const Expr& constant) {
  const std::string type = CodeNameOf(constant.type);
  if (constant.type == Type::kBool) return constant.bits != 0 ? "true" : "false";
  if (!IsFloat(constant.type)) {
    const auto value = static_cast<int64_t>(constant.bits);
    return std::in_range<int32_t>(value) ? absl::StrCat(type, "(", value, ")")
                                         : absl::StrCat(type, "(", constant.bits, "ULL)");
  }
  const double value = std::get<double>(Decode(constant.bits, constant.type));
  if (std::isinf(value)) return absl::StrCat("Highest<", type, ">()");
  return absl::StrFormat("%s(%.17g)", type, value);
}

}  // namespace

Printer::Printer(const Plan& plan, int stage, const std::set<int>& wide, std::map<int, int>& sites)
    : plan_(plan), wide_(wide), sites_(sites) {
  VisitAccesses(plan, stage, [&](const Expr& access, const Op*, bool store) {
    if (store) written_.insert(access.id);
  });
}

std::string Printer::Argument(Word word) {
  if (word.kind == Word::kDim) word.id = plan_.program->dims[word.id].group;
  const auto [entry, added] = word_indices_.emplace(word, words_.size());
  if (added) words_.push_back(word);
  return absl::StrCat("w", entry->second);
}

std::string Printer::Unpack() const {
  std::string text;
  for (size_t k = 1; k < words_.size(); ++k) {
    const Word& word = words_[k];
    std::string conversion = "i64";
    if (word.kind == Word::kArray) conversion = absl::StrCat("Pointer<", StoredType(word.id), ">");
    if (word.kind == Word::kLongRows) conversion = "Pointer<i64>";
    if (word.kind == Word::kHost && IsFloat(plan_.symbols[word.id].type))
      conversion = "BitCast<f64>";
    absl::SubstituteAndAppend(&text, "  const auto w$0 = $1(a.w[$0]);\n", k, conversion);
  }
  return text;
}

std::string Printer::StoredType(int id) const {
  const Symbol& symbol = plan_.symbols[id];
  const bool index = symbol.role == Symbol::kPart && symbol.part != Part::kValues;
  return CodeNameOf(index && !wide_.contains(symbol.matrix) ? Type::kI32 : symbol.type);
}

std::string Printer::Home(int symbol) {
  if (plan_.symbols[symbol].role == Symbol::kBuffer) return "*" + Argument({Word::kArray, symbol});
  return absl::StrCat("c.State<", StoredType(symbol), ">(", plan_.homes.at(symbol), ")");
}

std::string Printer::Reducer(std::string_view name, Type term) const {
  return absl::StrCat(name, "<", CodeNameOf(term), ">");
}

void Printer::SetDomain(std::vector<Range> domain) {
  domain_ = std::move(domain);
  used_axes_ = false;
}

std::string Printer::Site(int site) {
  return absl::StrCat("c, ", sites_.emplace(site, sites_.size()).first->second);
}

std::string Printer::VariableName(int id) {
  if (id >= std::ssize(domain_))
    return absl::StrCat("k", variables_.emplace(id, variables_.size()).first->second);
  used_axes_ = true;
  return absl::StrCat("i", id);
}

Printer::Position Printer::PositionOf(const Expr& load) {
  const Shape& shape = plan_.symbols[load.id].shape;
  const std::vector<Dim>& dims = plan_.program->dims;
  bool own = shape.size() == domain_.size();
  bool checked = false;
  for (size_t axis = 0; axis < shape.size(); ++axis) {
    const Expr& index = *load.args[axis];
    checked |= index.kind == Expr::kIndex;
    own = own && index.kind == Expr::kVariable && std::cmp_equal(index.id, axis) &&
          DimOf(domain_[axis]) != kNone &&
          dims[DimOf(domain_[axis])].group == dims[shape[axis]].group;
  }
  if (own) return {"e", false};
  std::string text = checked ? "Offset()" : Print(load.args[0]);
  for (size_t axis = checked ? 0 : 1; axis < shape.size(); ++axis) {
    const ExprPtr& index = load.args[axis];
    const std::string size = Argument({Word::kDim, shape[axis]});
    if (!checked) {
      text = absl::Substitute("($0 * $1 + $2)", text, size, Print(index));
      continue;
    }
    const std::string site = index->kind == Expr::kIndex ? Site(index->site) + ", " : "";
    absl::StrAppend(&text, ".Axis(", site,
                    Print(index->kind == Expr::kIndex ? index->args[0] : index), ", ", size, ")");
  }
  return {text, checked};
}

std::string Printer::PrintLoad(const Expr& load) {
  const std::string array = Argument({Word::kArray, load.id});
  const Position at = PositionOf(load);
  const char* form = written_.contains(load.id) ? "$0[$1]" : "ReadOnly($0 + $1)";
  const std::string text = absl::Substitute(at.checked ? "$1.Read($0)" : form, array, at.text);
  return StoredType(load.id) == CodeNameOf(load.type) ? text : absl::StrCat("i64(", text, ")");
}

std::string Printer::Store(const Expr& target, const std::string& value) {
  const std::string array = Argument({Word::kArray, target.id});
  const Position at = PositionOf(target);
  return absl::Substitute(at.checked ? "$1.Write($0, $2);" : "$0[$1] = $2;", array, at.text, value);
}

std::string Printer::Accumulate(const Expr& target, const std::string& value, bool shared) {
  const std::string array = Argument({Word::kArray, target.id});
  const Position at = PositionOf(target);
  return absl::Substitute("AddTo<$0>(c, $1, $2, $3);", shared, array,
                          at.checked ? at.text : absl::StrCat("Offset{", at.text, "}"), value);
}

std::string Printer::PrintCall(const Expr& call) {
  std::vector<std::string> args;
  if (call.site != kNone) args.push_back(Site(call.site));
  for (const ExprPtr& arg : call.args) args.push_back(Print(arg));
  const auto infix = [&](const Operators& table) {
    return absl::StrCat("(", args[0], " ", table.at(call.name), " ", args[1], ")");
  };
  if (call.name == "Not") return "!" + args[0];
  if (kComparisons.contains(call.name)) return infix(kComparisons);
  if (kBitOperators.contains(call.name)) return CodeNameOf(call.type) + infix(kBitOperators);
  if (IsFloat(call.type) && kFloatOperators.contains(call.name)) return infix(kFloatOperators);
  return absl::StrCat(call.name, "(", absl::StrJoin(args, ", "), ")");
}

std::string Printer::PrintReduce(const Expr& reduce) {
  // Only the outermost fold is shared by the team.
  const std::string team = fold_depth_++ == 0 ? "team" : "Solo()";
  const std::string reducer = Reducer(reduce.name, reduce.args[0]->type);
  const Range& range = reduce.ranges[0];
  const std::string begin = Print(range.begin);
  const std::string end = Print(range.end);
  const std::string variable = VariableName(range.variable);
  const std::vector<Range> inner(reduce.ranges.begin() + 1, reduce.ranges.end());
  const std::string term =
      Print(inner.empty() ? reduce.args[0] : Reduce(reduce.name, inner, reduce.args[0]));
  --fold_depth_;
  const std::string function =
      reduce.id == kNone ? absl::StrCat("Fold<", reducer, ">(c, ")
                         : absl::StrCat("FoldRow<", reducer, ", ", StoredType(reduce.id), ">(");
  return absl::Substitute("$0$1, $2, $3, [&](i64 $4) { return $5; })", function, team, begin, end,
                          variable, term);
}

std::string Printer::Print(const ExprPtr& expr) {
  switch (expr->kind) {
    case Expr::kConstant:
      return PrintConstant(*expr);
    case Expr::kHost:
      return Argument({Word::kHost, expr->id});
    case Expr::kDim:
      return Argument({Word::kDim, expr->id});
    case Expr::kVariable:
      return VariableName(expr->id);
    case Expr::kLoad:
      return PrintLoad(*expr);
    case Expr::kCall:
      return PrintCall(*expr);
    case Expr::kReduce:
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
      if (expr->type == Type::kBool && IsInteger(expr->args[2], 0))
        return absl::StrCat("(", condition, " && ", then, ")");
      return absl::StrCat("(", condition, " ? ", then, " : ", Print(expr->args[2]), ")");
    }
    default:  // lowering has left only values, and a kIndex is printed with its load
      return absl::StrCat("v", expr->id);
  }
}

}  // namespace reprise

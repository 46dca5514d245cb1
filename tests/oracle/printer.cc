#include "tests/oracle/printer.h"

#include <format>
#include <sstream>
#include <string_view>
#include <vector>

namespace reprise::oracle {
namespace {

using Kind = Expression::Kind;

constexpr std::string_view kParameterNames[] = {"n", "m", "k", "scale", "offset", "trap"};
constexpr std::string_view kIndexNameSpellings[kIndexNames] = {"i", "j", "l", "p", "q", "r"};

// Python's, loosest first.
// clang-format off
enum Precedence {
  kSelect, kOr, kAnd, kNot, kComparison, kBitOr, kBitXor, kBitAnd, kShift, kSum, kTerm, kPrefix,
  kPower, kAtom,
};
// clang-format on

int PrecedenceOf(Op op) {
  if (op == Op::kOr) return kOr;
  if (op == Op::kAnd) return kAnd;
  if (op == Op::kNot) return kNot;
  if (op >= Op::kLess && op <= Op::kNotEqual) return kComparison;
  if (op == Op::kBitOr) return kBitOr;
  if (op == Op::kBitXor) return kBitXor;
  if (op == Op::kBitAnd) return kBitAnd;
  if (op == Op::kShiftLeft || op == Op::kShiftRight) return kShift;
  if (op <= Op::kSubtract) return kSum;
  if (op <= Op::kModulo) return kTerm;
  if (op >= Op::kNegate && op <= Op::kInvert) return kPrefix;
  return op == Op::kPower ? kPower : kAtom;
}

int PrecedenceOf(const Expression& e) {
  switch (e.kind) {
    case Kind::kLiteral:
      return e.value < 0 ? kPrefix : kAtom;
    case Kind::kUnary:
    case Kind::kBinary:
    case Kind::kComparison:
    case Kind::kLogical:
      return PrecedenceOf(e.op);
    case Kind::kSelect:
      return kSelect;
    case Kind::kProduct:
      return kTerm;
    default:
      return kAtom;
  }
}

std::string Operand(const Expr& e, int loosest) {
  return PrecedenceOf(*e) < loosest ? "(" + Print(e) + ")" : Print(e);
}

std::string List(const std::vector<Expr>& items) {
  std::string text;
  for (const Expr& item : items) text += (text.empty() ? "" : ", ") + Print(item);
  return text;
}

std::string PrintOperation(const Expression& e) {
  const int level = PrecedenceOf(e.op);
  if (level == kAtom) return std::format("{}({})", Spelling(e.op), List(e.args));
  if (e.args.size() == 1) return std::string(Spelling(e.op)) + Operand(e.args[0], level);
  const int left = level == kComparison || level == kPower ? level + 1 : level;
  const int right = level == kPower ? kPrefix : level + 1;
  std::string text =
      std::format("{} {} {}", Operand(e.args[0], left), Spelling(e.op), Operand(e.args[1], right));
  if (e.args.size() == 3) {
    text += std::format(" {} {}", Spelling(e.second_op), Operand(e.args[2], right));
  }
  return text;
}

std::string PrintRange(const Range& range) {
  std::vector<Expr> bounds = {range.start, range.stop, range.step};
  if (Print(bounds[2]) == "1") bounds.pop_back();
  if (bounds.size() == 2 && Print(bounds[0]) == "0") bounds.erase(bounds.begin());
  return "range(" + List(bounds) + ")";
}

std::string PrintGenerator(const Expression& e) {
  return std::format("{}({} for {} in {})", Spelling(e.op), Print(e.args[3]),
                     kIndexNameSpellings[e.id], PrintRange({e.args[0], e.args[1], e.args[2]}));
}

// Each line is indented, and has its newline before it.
std::string PrintBody(const std::vector<Statement>& body) {
  std::string text;
  for (const Statement& statement : body) {
    std::istringstream lines(Print(statement));
    for (std::string line; std::getline(lines, line);) text += "\n  " + line;
  }
  return text;
}

std::string PrintIf(const Statement& statement) {
  std::string text = "if " + Print(statement.value) + ":" + PrintBody(statement.body);
  const std::vector<Statement>& otherwise = statement.otherwise;
  if (otherwise.empty()) return text;
  if (otherwise.size() == 1 && otherwise[0].kind == Statement::Kind::kIf)
    return text + "\nel" + PrintIf(otherwise[0]);
  return text + "\nelse:" + PrintBody(otherwise);
}

}  // namespace

std::string Print(const Expr& expression) {
  const Expression& e = *expression;
  switch (e.kind) {
    case Kind::kLiteral:
      if (e.type == Type::kTruth) return e.value != 0 ? "True" : "False";
      if (IsFloat(e.type)) return std::format("{:#}", static_cast<double>(e.value));
      return std::to_string(static_cast<int64_t>(e.value));
    case Kind::kParameter:
      return std::string(kParameterNames[e.id]);
    case Kind::kIndexName:
      return std::string(kIndexNameSpellings[e.id]);
    case Kind::kLocal:
      return "v" + std::to_string(e.id);
    case Kind::kIteration:
      return "iteration";
    case Kind::kConverged:
      return "converged(" + e.name + ")";
    case Kind::kRead:
      return e.args.empty() ? e.name : e.name + "[" + List(e.args) + "]";
    case Kind::kSubscript:
      return Operand(e.args[0], kAtom) + "[" + List({e.args.begin() + 1, e.args.end()}) + "]";
    case Kind::kTranspose:
      return Operand(e.args[0], kAtom) + ".T";
    case Kind::kSelect:
      return std::format("{} if {} else {}", Operand(e.args[1], kOr), Operand(e.args[0], kOr),
                         Print(e.args[2]));
    case Kind::kCast:
      return std::format("{}({})", Spelling(e.type), Print(e.args[0]));
    case Kind::kGenerator:
      return PrintGenerator(e);
    case Kind::kProduct:
      return Operand(e.args[0], kTerm) + " @ " + Operand(e.args[1], kPrefix);
    case Kind::kDiagonal:
      return "diag(" + Print(e.args[0]) + ")";
    default:
      return PrintOperation(e);
  }
}

std::string Print(const Statement& statement) {
  if (statement.kind == Statement::Kind::kBreak) return "break";
  if (statement.kind == Statement::Kind::kIf) return PrintIf(statement);
  if (statement.kind != Statement::Kind::kAssign) {
    return std::format("for {} in {}{}:{}", Print(statement.index),
                       statement.kind == Statement::Kind::kPrange ? "p" : "",
                       PrintRange(statement.range), PrintBody(statement.body));
  }
  const Expr& value = statement.value;
  if (!statement.compound) return Print(statement.target) + " = " + Print(value);
  return std::format("{} {}= {}", Print(statement.target), Spelling(value->op),
                     Print(value->args[1]));
}

}  // namespace reprise::oracle

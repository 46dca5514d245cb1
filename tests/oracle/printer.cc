#include "tests/oracle/printer.h"

#include <cctype>
#include <format>
#include <string_view>
#include <vector>

#include "tests/oracle/build.h"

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

std::string PrintGenerator(const Expression& e) {
  std::vector<Expr> bounds(e.args.begin(), e.args.begin() + 3);
  if (Print(bounds[2]) == "1") bounds.pop_back();
  if (bounds.size() == 2 && Print(bounds[0]) == "0") bounds.erase(bounds.begin());
  return std::format("{}({} for {} in range({}))", Spelling(e.op), Print(e.args[3]),
                     kIndexNameSpellings[e.id], List(bounds));
}

std::string Field(const std::string& indent, std::string_view name, const Expr& value) {
  return value ? std::format("{}{}: \"{}\"\n", indent, name, Print(value)) : "";
}

std::string PrintNodes(const std::vector<Node>& nodes, std::string_view field,
                       const std::string& indent);

std::string PrintKind(const Node& node, const std::string& indent) {
  if (node.kind == Node::Kind::kEmpty) return indent + "empty {}\n";
  if (node.kind == Node::Kind::kBarrier) return indent + "barrier {}\n";
  const std::string inner = indent + "  ";
  if (node.kind == Node::Kind::kCompute) {
    std::string text = indent + "compute:\n";
    for (size_t i = 0; i < node.statements.size(); ++i) {
      const char* separator = i + 1 == node.statements.size() ? "" : i % 2 == 0 ? ";" : "\\n";
      text += std::format("{}\"{}{}\"\n", inner, Print(node.statements[i]), separator);
    }
    return text;
  }
  if (node.kind == Node::Kind::kBranch) {
    return indent + "branch {\n" + Field(inner, "condition", node.condition) +
           PrintNodes(node.nodes, "then_nodes", inner) +
           PrintNodes(node.else_nodes, "else_nodes", inner) + indent + "}\n";
  }
  std::string text = indent + "loop {\n" + PrintNodes(node.nodes, "nodes", inner) +
                     Field(inner, "until", node.until) + Field(inner, "abort_if", node.abort_if) +
                     Field(inner, "min_iterations", node.min_iterations) +
                     Field(inner, "max_iterations", node.max_iterations);
  if (node.may_fail) text += inner + "may_fail: true\n";
  for (const Monitor& monitor : node.monitors) {
    text += std::format("{}monitors {{ name: \"{}\" value: \"{}\" every: {} }}\n", inner,
                        monitor.name, Print(monitor.value), monitor.every);
  }
  return text + indent + "}\n";
}

std::string PrintNodes(const std::vector<Node>& nodes, std::string_view field,
                       const std::string& indent) {
  std::string text;
  for (const Node& node : nodes) {
    text += std::format("{}{} {{ name: \"{}\"", indent, field, node.name);
    for (const std::string& earlier : node.after) text += std::format(" after: \"{}\"", earlier);
    text += std::format("\n{}{}}}\n", PrintKind(node, indent + "  "), indent);
  }
  return text;
}

std::string PrintBuffer(const Variable& variable) {
  std::string type(Spelling(variable.type));
  type[0] = static_cast<char>(std::toupper(type[0]));
  std::string text = std::format("buffers {{ name: \"{}\" type: {}", variable.name, type);
  for (Axis axis : variable.shape) text += std::format(" shape: \"{}\"", Print(Length(axis)));
  return text + (variable.role == Variable::Role::kSparse ? " sparse: true }\n" : " }\n");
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
    case Kind::kIteration:
      return "iteration";
    case Kind::kConverged:
      return "converged(" + e.name + ")";
    case Kind::kRead:
      return e.args.empty() ? e.name : e.name + "[" + List(e.args) + "]";
    case Kind::kSelect:
      return std::format("{} if {} else {}", Operand(e.args[1], kOr), Operand(e.args[0], kOr),
                         Print(e.args[2]));
    case Kind::kCast:
      return std::format("{}({})", Spelling(e.type), Print(e.args[0]));
    case Kind::kGenerator:
      return PrintGenerator(e);
    case Kind::kProduct:
      return e.args[0]->name + (e.transposed ? ".T @ " : " @ ") + Operand(e.args[1], kPrefix);
    case Kind::kDiagonal:
      return "diag(" + e.args[0]->name + ")";
    default:
      return PrintOperation(e);
  }
}

std::string Print(const Statement& statement) {
  const Expr& value = statement.value;
  if (!statement.compound) return Print(statement.target) + " = " + Print(value);
  return std::format("{} {}= {}", Print(statement.target), Spelling(value->op),
                     Print(value->args[1]));
}

std::string Print(const Program& program) {
  std::string text = std::format("name: \"random_{}\"\n", program.seed) +
                     "params { name: \"scale\" f64: 1 }\n"
                     "params { name: \"offset\" i64: 0 }\n"
                     "params { name: \"trap\" i64: 0 }\n";
  for (const Variable& variable : program.variables) {
    if (variable.role != Variable::Role::kTemporary) text += PrintBuffer(variable);
  }
  return text + PrintNodes(program.nodes, "nodes", "");
}

}  // namespace reprise::oracle

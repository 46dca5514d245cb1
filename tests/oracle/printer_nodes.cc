#include <cctype>
#include <format>
#include <string>
#include <string_view>
#include <vector>

#include "tests/oracle/build.h"
#include "tests/oracle/printer.h"

namespace reprise::oracle {
namespace {

// One string for each line. Every other statement ends with `;`, unless it is or precedes a block.
std::string PrintCompute(const std::vector<Statement>& statements, const std::string& indent) {
  const auto plain = [&](size_t i) { return statements[i].kind == Statement::Kind::kAssign; };
  std::string text;
  for (size_t i = 0; i < statements.size(); ++i) {
    text += indent + '"';
    for (const char letter : Print(statements[i])) {
      text += letter == '\n' ? "\\n\"\n" + indent + '"' : std::string(1, letter);
    }
    if (i + 1 < statements.size()) text += i % 2 == 0 && plain(i) && plain(i + 1) ? ";" : "\\n";
    text += "\"\n";
  }
  return text;
}

std::string InCapitals(std::string_view word) {
  std::string text(word);
  for (char& letter : text) letter = static_cast<char>(std::toupper(letter));
  return text;
}

std::string Field(const std::string& indent, std::string_view name, const Expr& value) {
  return value ? std::format("{}{}: \"{}\"\n", indent, name, Print(value)) : "";
}

std::string PrintSort(const Sort& sort, const std::string& indent) {
  std::string text;
  for (const auto& [array, descending] : sort.keys) {
    text += std::format("{}keys {{ buffer: \"{}\"{} }}\n", indent, array->name,
                        descending ? " order: DESCENDING" : "");
  }
  for (const Expr& array : sort.values) text += Field(indent, "values", array);
  if (sort.begin_bit != 0) text += std::format("{}begin_bit: {}\n", indent, sort.begin_bit);
  if (sort.end_bit) text += std::format("{}end_bit: {}\n", indent, *sort.end_bit);
  return text;
}

std::string PrintCombine(const Combine& combine, const std::string& indent) {
  std::string text = Field(indent, "input", combine.input) +
                     Field(indent, "offsets", combine.offsets) +
                     Field(indent, "output", combine.output) + indent +
                     "op: " + InCapitals(Spelling(combine.op)) + "\n";
  if (combine.exclusive) text += indent + "exclusive: true\n";
  if (!combine.max_segment_size) return text;
  return text + std::format("{}guarantees {{ max_segment_size: \"{}\" }}\n", indent,
                            Print(combine.max_segment_size));
}

std::string PrintNodes(const std::vector<Node>& nodes, std::string_view field,
                       const std::string& indent);

std::string PrintKind(const Node& node, const std::string& indent) {
  if (node.kind == Node::Kind::kEmpty) return indent + "empty {}\n";
  if (node.kind == Node::Kind::kBarrier) return indent + "barrier {}\n";
  const std::string inner = indent + "  ";
  if (node.kind == Node::Kind::kCompute)
    return indent + "compute:\n" + PrintCompute(node.statements, inner);
  if (node.kind == Node::Kind::kSort)
    return indent + "sort {\n" + PrintSort(node.sort, inner) + indent + "}\n";
  if (node.kind == Node::Kind::kScan || node.kind == Node::Kind::kSegmentedReduce) {
    return indent + (node.kind == Node::Kind::kScan ? "scan {\n" : "segmented_reduce {\n") +
           PrintCombine(node.combine, inner) + indent + "}\n";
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
  std::string text = std::format("buffers {{ name: \"{}\" type: {}", variable.name,
                                 InCapitals(Spelling(variable.type)));
  for (Axis axis : variable.shape) text += std::format(" shape: \"{}\"", Print(Length(axis)));
  return text + (variable.role == Variable::Role::kSparse ? " sparse: true }\n" : " }\n");
}

}  // namespace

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

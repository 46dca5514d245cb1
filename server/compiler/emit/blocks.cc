#include "server/compiler/emit/blocks.h"

#include <map>
#include <set>

#include "absl/strings/substitute.h"

namespace reprise {
namespace {

// The arrays in which no two items can meet: the item's own index is on one axis of every access.
std::set<int> DisjointArrays(const ExprPtr& body) {
  std::map<int, unsigned> own_axes;
  Visit(body, [&](const ExprPtr& access) {
    if (access->kind != Expr::kLoad) return;
    unsigned axes = 0;
    for (size_t axis = 0; axis < access->args.size(); ++axis) {
      const ExprPtr& index = access->args[axis]->kind == Expr::kIndex ? access->args[axis]->args[0]
                                                                      : access->args[axis];
      if (index->kind == Expr::kVariable && index->id == 0) axes |= 1U << axis;
    }
    own_axes.emplace(access->id, axes).first->second &= axes;
  });
  std::set<int> arrays;
  for (const auto& [array, axes] : own_axes) {
    if (axes != 0) arrays.insert(array);
  }
  return arrays;
}

std::string PrintStatement(Printer& printer, const Expr& statement, const std::set<int>& disjoint,
                           const std::string& indent) {
  const auto nested = [&](const ExprPtr& inner) {
    return PrintStatement(printer, *inner, disjoint, indent + "  ");
  };
  std::string text;
  switch (statement.kind) {
    case Expr::kSequence:
      for (const ExprPtr& step : statement.args)
        text += PrintStatement(printer, *step, disjoint, indent);
      return text;
    case Expr::kSet:
      text = printer.Print(Variable(statement.id));
      absl::StrAppend(&text, " = ", printer.Print(statement.args[0]), ";");
      break;
    case Expr::kStore:
      text = printer.Store(*statement.args[0], printer.Print(statement.args[1]));
      break;
    case Expr::kAccumulate:
      text = printer.Accumulate(*statement.args[0], printer.Print(statement.args[1]),
                                !disjoint.contains(statement.args[0]->id));
      break;
    case Expr::kIf:
      text = absl::StrCat("if (", printer.Print(statement.args[0]), ") {\n");
      text += nested(statement.args[1]);
      if (!statement.args[2]->args.empty())
        absl::StrAppend(&text, indent, "} else {\n", nested(statement.args[2]));
      absl::StrAppend(&text, indent, "}");
      break;
    case Expr::kFor: {
      const Range& range = statement.ranges[0];
      const std::string index = printer.Print(Variable(range.variable));
      const std::string begin = printer.Print(range.begin);
      text = absl::Substitute("for (i64 $0 = $1, $0_end = $2; $0 < $0_end && c.Spend(1); ++$0) {\n",
                              index, begin, printer.Print(range.end));
      absl::StrAppend(&text, nested(statement.args[0]), indent, "}");
      break;
    }
    default:
      text = "break;";
  }
  return absl::StrCat(indent, text, "\n");
}

}  // namespace

std::string PrintBlock(Printer& printer, const ExprPtr& body) {
  std::string text;
  std::set<int> locals;
  Visit(body, [&](const ExprPtr& e) {
    if (e->kind != Expr::kSet || !locals.insert(e->id).second) return;
    absl::SubstituteAndAppend(&text, "    $0 $1 = 0;\n", CodeNameOf(e->type),
                              printer.Print(Variable(e->id)));
  });
  return text + PrintStatement(printer, *body, DisjointArrays(body), "    ");
}

}  // namespace reprise

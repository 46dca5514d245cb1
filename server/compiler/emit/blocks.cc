#include "server/compiler/emit/blocks.h"

#include <algorithm>
#include <map>
#include <set>

namespace reprise {
namespace {

// The arrays in which no two items can meet: the item's own index is on one axis of every access.
std::set<int> DisjointArrays(const ExprPtr& body) {
  std::map<int, unsigned> own_axes;
  Visit(body, [&](const ExprPtr& access) {
    if (access->kind != Expr::kLoad) return;
    unsigned axes = 0;
    for (size_t axis = 0; axis < access->args.size(); ++axis) {
      if (IsVariable(WithoutCheck(access->args[axis]), 0)) axes |= 1U << axis;
    }
    own_axes.emplace(access->id, axes).first->second &= axes;
  });
  std::set<int> arrays;
  for (const auto& [array, axes] : own_axes) {
    if (axes != 0) arrays.insert(array);
  }
  return arrays;
}

// Such a loop polls only between stretches of passes, so that those can be vectorised.
bool IsStraight(const ExprPtr& body) {
  bool straight = true;
  Visit(body, [&](const ExprPtr& e) {
    straight &= e->kind != Expr::kFor && e->kind != Expr::kBreak && e->kind != Expr::kReduce;
  });
  return straight;
}

void PrintStatement(Printer& printer, const Expr& statement, const std::set<int>& disjoint,
                    Lines& out) {
  const auto nested = [&](const ExprPtr& inner) { PrintStatement(printer, *inner, disjoint, out); };
  const std::vector<ExprPtr>& args = statement.args;
  switch (statement.kind) {
    case Expr::kSequence:
      std::ranges::for_each(args, nested);
      return;
    case Expr::kSet: {
      const std::string local = printer.Print(Variable(statement.id));
      return out.Add("$0 = $1;", local, printer.Print(args[0]));
    }
    case Expr::kStore:
      return out.Add("$0", printer.Store(*args[0], printer.Print(args[1])));
    case Expr::kAccumulate:
      return out.Add("$0", printer.Accumulate(statement, !disjoint.contains(args[0]->id)));
    case Expr::kIf:
      out.Add("if ($0) {", printer.Print(args[0]));
      nested(args[1]);
      if (!args[2]->args.empty()) out.Add("} else {");
      nested(args[2]);
      return out.Add("}");
    case Expr::kFor: {
      const Range& range = statement.ranges[0];
      const std::string index = printer.Print(Variable(range.variable));
      const std::string begin = printer.Print(range.begin);
      if (printer.target() == Target::kCpu && IsStraight(args[0])) {
        out.Add(
            "for (i64 $0 = $1, $0_end = $2, $0_stop; $0 < $0_end && c.SpendOnStretch($0, $0_end, "
            "$3, $0_stop);) {",
            index, begin, printer.Print(range.end), PolledWork(args[0]->size));
        out.Add("for (; $0 < $0_stop; ++$0) {", index);
        nested(args[0]);
        out.Add("}");
        return out.Add("}");
      }
      out.Add("for (i64 $0 = $1, $0_end = $2; $0 < $0_end && c.Spend($3); ++$0) {", index, begin,
              printer.Print(range.end), PolledWork(args[0]->size));
      nested(args[0]);
      return out.Add("}");
    }
    case Expr::kJump:
      return out.Add("goto $0;", printer.Print(Variable(statement.id)));
    case Expr::kLabel:
      return out.Add("$0:;", printer.Print(Variable(statement.id)));
    default:
      return out.Add("break;");
  }
}

}  // namespace

void PrintBlock(Printer& printer, const ExprPtr& body, Lines& out) {
  std::set<int> locals;
  Visit(body, [&](const ExprPtr& e) {
    if (e->kind == Expr::kSet && locals.insert(e->id).second)
      out.Add("$0 $1 = 0;", CodeNameOf(e->type), printer.Print(Variable(e->id)));
  });
  std::set<int> disjoint = DisjointArrays(body);
  // A CPU's thread has its copies to itself.
  for (const auto& [array, copy] : printer.kept) {
    if (printer.target() == Target::kCpu) disjoint.insert(array);
  }
  PrintStatement(printer, *body, disjoint, out);
}

}  // namespace reprise

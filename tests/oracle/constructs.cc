#include "tests/oracle/constructs.h"

#include <algorithm>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "tests/oracle/printer.h"
#include "tests/oracle/walk.h"

namespace reprise::oracle {
namespace {

using Kind = Expression::Kind;
using Names = std::set<std::string>;

bool IsComputed(const Expression& e) {
  return e.kind == Kind::kTranspose ? IsComputed(*e.args[0]) : e.kind != Kind::kRead;
}

bool Reads(const Expr& e, int variable) {
  bool found = false;
  ForEachPart(
      e, [&](const Expression& part) { found |= part.kind == Kind::kRead && part.id == variable; });
  return found;
}

// "A" is sparse, "D" dense and "x" a vector.
std::string Letter(const Expression& e) {
  if (e.shape.size() == 1) return "x";
  if (!e.sparse) return "D";
  return e.kind == Kind::kTranspose ? "A.T" : "A";
}

void NameExpression(const Expression& e, const std::string& where, Names& names) {
  const auto add = [&](const std::string& name) { names.insert({name, name + where}); };
  if (e.kind == Kind::kProduct) {
    add(Letter(*e.args[0]) + " @ " + Letter(*e.args[1]));
    for (const Expr& side : e.args) {
      if (IsComputed(*side)) add("product of a computed " + Letter(*side));
    }
  }
  if (e.kind == Kind::kDiagonal)
    add(IsComputed(*e.args[0]) ? "diag(2 * D)" : "diag(" + Letter(*e.args[0]) + ")");
  if (e.kind == Kind::kReduction && e.free_indices != 0) add("sum(V[p] * w)");
  if (e.kind == Kind::kRead && e.view != Expression::View::kData) add("A.indptr or A.indices");
  const auto is_array = [](const Expr& arg) { return !arg->shape.empty(); };
  if (e.kind == Kind::kRead && std::ranges::any_of(e.args, is_array))
    add(e.axes.size() == 1 ? "x[order]" : "V[order]");
  if (e.kind != Kind::kSubscript) return;
  const Expression& array = *e.args[0];
  if (is_array(e.args[1])) return add("(x + y)[order]");
  if (array.kind == Kind::kBinary) add("(x + y)[k]");
  if (array.kind == Kind::kProduct) add("(A @ x)[k]");
  if (array.kind == Kind::kTranspose && IsComputed(array)) add("(2 * D).T[k]");
}

// An assignment outside a block, whose value reads its target.
void NameUpdate(const Statement& s, Names& names) {
  const Expression& target = *s.target;
  const auto runs = [&](size_t axis) { return target.args[axis]->kind == Kind::kIndexName; };
  ForEachPart(s.value, [&](const Expression& e) {
    if (!target.args.empty() || target.shape.empty()) return;
    if (e.kind == Kind::kProduct && e.shape == target.shape) {
      if (Reads(e.args[0], target.id) || Reads(e.args[1], target.id))
        names.insert(e.shape.size() == 1 ? "x = A @ x" : "D = D @ E");
    }
    if (e.kind == Kind::kRead && e.id == target.id && !e.args.empty() && !e.args[0]->shape.empty())
      names.insert("x = x[order]");
  });
  const std::string text = Print(s), name = target.name;
  if (text == name + " = " + name + ".T") names.insert("D = D.T");
  if (text.starts_with(name + "[i] = " + name + "[") && text.ends_with(" - 1 - i]"))
    names.insert("x[i] = x[n - 1 - i]");
  if (text.starts_with(name + "[i, i] = ")) names.insert("u[i, i] = ...");
  if (target.args.size() == 1 && !target.shape.empty() && !runs(0) && !s.compound)
    names.insert("V[k] = V[j] + ...");
}

// What the statement after `old = u` makes of `u`.
void NameUpdateAfterCopy(const Statement& copy, const Statement& update, Names& names) {
  const auto is_whole = [](const Expr& e) {
    return e && e->kind == Kind::kRead && e->args.empty() && !e->shape.empty();
  };
  if (!is_whole(copy.target) || !is_whole(copy.value)) return;
  if (!update.target || update.target->id != copy.value->id) return;
  for (const auto& [source, spelling] :
       {std::pair{copy.target->id, "old"}, {copy.value->id, "u"}}) {
    const std::string start = "old = u; u = ";
    ForEachPart(update.value, [&](const Expression& e) {
      const bool of_source = !e.args.empty() && Reads(e.args[0], source);
      if (e.kind == Kind::kTranspose && of_source) names.insert(start + spelling + ".T");
      if (e.kind == Kind::kProduct && Reads(e.args[1], source))
        names.insert(start + "A @ " + spelling);
      if (e.kind == Kind::kRead && e.id == source && !e.args.empty() &&
          e.args[0]->kind == Kind::kBinary) {
        names.insert(start + spelling + "[elsewhere]");
      }
    });
  }
}

void NameBlockStatement(const Statement& s, Names& names) {
  if (s.kind == Statement::Kind::kFor) names.insert("for");
  if (s.kind == Statement::Kind::kBreak) names.insert("break");
  if (s.kind == Statement::Kind::kIf && !s.otherwise.empty()) {
    names.insert(s.otherwise.size() == 1 && s.otherwise[0].kind == Statement::Kind::kIf ? "elif"
                                                                                        : "else");
  }
  if (s.kind != Statement::Kind::kAssign) return;
  const Expression& target = *s.target;
  if (target.kind == Kind::kLocal) {
    names.insert(s.compound ? "local += e" : "local = e");
  } else if (s.compound && !IsFloat(target.type) &&
             (target.axes[0] == Axis::kM || target.axes[0] == Axis::kPadded) &&
             Print(target.args[0]).starts_with("i64(")) {
    names.insert("counts[k[p]] += e");
  }
}

void NameCombine(const std::string& kind, const Combine& combine, Names& names) {
  names.insert({kind, kind + " " + std::string(Spelling(combine.op))});
  if (combine.exclusive) names.insert("exclusive scan");
  if (combine.input->id == combine.output->id) names.insert(kind + " in place");
  if (combine.input->shape[0] == Axis::kEntries) names.insert(kind + " of entries");
  if (combine.max_segment_size) names.insert("max_segment_size");
}

void NameSort(const Sort& sort, Names& names) {
  names.insert("sort");
  if (sort.keys.size() > 1) names.insert("sort by two keys");
  if (sort.keys[0].descending) names.insert("descending sort");
  if (sort.end_bit) names.insert("sort by some bits");
  for (const Expr& array : sort.values)
    names.insert(array->shape.size() > 1 ? "sort of rows" : "sort of values");
}

}  // namespace

std::set<std::string> ConstructsOf(const Node& node) {
  Names names;
  if (node.kind == Node::Kind::kSort) NameSort(node.sort, names);
  if (node.kind == Node::Kind::kScan) NameCombine("scan", node.combine, names);
  if (node.kind == Node::Kind::kSegmentedReduce)
    NameCombine("segmented_reduce", node.combine, names);
  for (const Expr& target : TargetsOf(node)) {
    if (!target->axes.empty() && target->axes[0] == Axis::kEntries) names.insert("write to A.data");
  }
  for (size_t i = 1; i < node.statements.size(); ++i) {
    NameUpdateAfterCopy(node.statements[i - 1], node.statements[i], names);
  }
  for (const Statement& outermost : node.statements) {
    const bool block = outermost.kind == Statement::Kind::kPrange;
    if (block) names.insert("prange");
    if (!block && Reads(outermost.value, outermost.target->id)) NameUpdate(outermost, names);
    ForEachStatement(outermost, [&](const Statement& s) {
      if (block) NameBlockStatement(s, names);
      for (const Expr& e : ExpressionsOf(s)) {
        ForEachPart(e, [&](const Expression& part) {
          NameExpression(part, block ? " in a block" : "", names);
        });
      }
    });
  }
  return names;
}

}  // namespace reprise::oracle

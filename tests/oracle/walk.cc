#include "tests/oracle/walk.h"

namespace reprise::oracle {

void ForEachPart(const Expr& e, const std::function<void(const Expression&)>& visit) {
  visit(*e);
  for (const Expr& arg : e->args) ForEachPart(arg, visit);
}

void ForEachStatement(const Statement& statement,
                      const std::function<void(const Statement&)>& visit) {
  visit(statement);
  for (const Statement& inner : statement.body) ForEachStatement(inner, visit);
  for (const Statement& inner : statement.otherwise) ForEachStatement(inner, visit);
}

void ForEachNode(const std::vector<Node>& nodes, const std::function<void(const Node&, int)>& visit,
                 int loops) {
  for (const Node& node : nodes) {
    visit(node, loops);
    ForEachNode(node.nodes, visit, loops + (node.kind == Node::Kind::kLoop));
    ForEachNode(node.else_nodes, visit, loops);
  }
}

std::vector<Expr> ExpressionsOf(const Statement& statement) {
  const Range& range = statement.range;
  std::vector<Expr> all = {statement.target, statement.value, range.start, range.stop, range.step};
  std::erase(all, nullptr);
  return all;
}

std::vector<Expr> TargetsOf(const Statement& statement) {
  std::vector<Expr> targets;
  ForEachStatement(statement, [&](const Statement& s) {
    if (s.target && s.target->kind == Expression::Kind::kRead) targets.push_back(s.target);
  });
  return targets;
}

std::vector<Expr> TargetsOf(const Node& node) {
  std::vector<Expr> targets = node.sort.values;
  for (const Sort::Key& key : node.sort.keys) targets.push_back(key.array);
  if (node.combine.output) targets.push_back(node.combine.output);
  for (const Statement& statement : node.statements) {
    const std::vector<Expr> more = TargetsOf(statement);
    targets.insert(targets.end(), more.begin(), more.end());
  }
  return targets;
}

bool SortsInALoop(const Program& program) {
  bool found = false;
  ForEachNode(program.nodes, [&](const Node& node, int loops) {
    found |= node.kind == Node::Kind::kSort && loops > 0;
  });
  return found;
}

}  // namespace reprise::oracle

// Visits the parts of a program, each before those inside it.
#ifndef REPRISE_TESTS_ORACLE_WALK_H_
#define REPRISE_TESTS_ORACLE_WALK_H_

#include <functional>
#include <vector>

#include "tests/oracle/program.h"

namespace reprise::oracle {

void ForEachPart(const Expr& e, const std::function<void(const Expression&)>& visit);
void ForEachStatement(const Statement& statement,
                      const std::function<void(const Statement&)>& visit);
// `visit` is also told how many loops lie around the node.
void ForEachNode(const std::vector<Node>& nodes, const std::function<void(const Node&, int)>& visit,
                 int loops = 0);

// Those of the statement itself, its target too, but not those of its body.
std::vector<Expr> ExpressionsOf(const Statement& statement);

// The kReads that stand for what is stored to. Those of a node leave out the nodes inside it.
std::vector<Expr> TargetsOf(const Statement& statement);
std::vector<Expr> TargetsOf(const Node& node);

// Such a program cannot be resident.
bool SortsInALoop(const Program& program);

}  // namespace reprise::oracle

#endif  // REPRISE_TESTS_ORACLE_WALK_H_

// Proposes the nodes that statement_maker.h and idiom_maker.h do not: sorts, scans, segmented
// reduces, and compute nodes from array_maker.h and block_maker.h.
#ifndef REPRISE_TESTS_ORACLE_NODE_MAKER_H_
#define REPRISE_TESTS_ORACLE_NODE_MAKER_H_

#include <vector>

#include "tests/oracle/expression_maker.h"
#include "tests/oracle/program.h"
#include "tests/oracle/random.h"

namespace reprise::oracle {

// Declares in `program` the variables that its proposals need, and changes nothing else.
class NodeMaker {
 public:
  using Nodes = std::vector<Node>;

  // All must outlive it.
  NodeMaker(Random& random, Program& program, const Scope& scope)
      : random_(random), program_(program), scope_(scope), maker_(random, scope) {}

  enum class Topic { kComputedValue, kInPlace, kEntries, kBlock, kSort, kScan, kSegments };
  struct Form {
    Topic topic;
    int variant;
  };
  static Form AnyForm(Random& random, bool may_sort);

  // One node, or a few that belong together, without names. Retry with the same `form`, so that the
  // forms which often fail are not crowded out.
  Nodes Any(Form form);

 private:
  Variable AnySparse();
  // An assigned vector, or a new temporary, which a node added to `nodes` assigns.
  Variable Input(Nodes& nodes, bool only_n);
  Variable Output(const Expr& input, Axis axis);
  Op AnyOp() { return random_.OneOf({Op::kSum, Op::kSum, Op::kMin, Op::kMax}); }

  Nodes ChangeEntries(int variant);
  Nodes AnySort();
  Nodes AnyScan();
  Nodes AnySegments();

  Random& random_;
  Program& program_;
  const Scope& scope_;
  ExpressionMaker maker_;
};

}  // namespace reprise::oracle

#endif  // REPRISE_TESTS_ORACLE_NODE_MAKER_H_

#include "server/compiler/ir/array/program.h"

#include <algorithm>

namespace reprise {
namespace {

template <typename List, typename Visitor>
void WalkNodes(List& nodes, int depth, const Visitor& visit) {
  for (auto& node : nodes) {
    visit(node, depth);
    if (auto* loop = std::get_if<Loop>(&node.content)) {
      WalkNodes(loop->restart, depth, visit);
      WalkNodes(loop->body, depth + 1, visit);
    } else if (auto* branch = std::get_if<Branch>(&node.content)) {
      WalkNodes(branch->then_nodes, depth, visit);
      WalkNodes(branch->else_nodes, depth, visit);
    }
  }
}

}  // namespace

SparseRows RowsOf(const Symbol& matrix, bool transposed) {
  if (transposed) {
    return {matrix.PartSymbol(Part::kTransposedOffsets),
            matrix.PartSymbol(Part::kTransposedColumns), matrix.transposed};
  }
  return {matrix.PartSymbol(Part::kOffsets), matrix.PartSymbol(Part::kColumns),
          matrix.PartSymbol(Part::kValues)};
}

bool Program::SameShape(const Shape& a, const Shape& b) const {
  return std::ranges::equal(a, b, [this](int x, int y) { return SameDim(x, y); });
}

ArrayPtr WholeOf(const std::vector<Symbol>& symbols, int id) {
  const Symbol& symbol = symbols[id];
  if (symbol.role == Symbol::kParam || symbol.role == Symbol::kExtent)
    return arrays::Make({op::Parameter{id}, symbol.type});
  if (symbol.sparse()) return arrays::Make({op::Matrix{id, false}, symbol.type, symbol.shape});
  return arrays::Make({op::Contents{id}, symbol.type, symbol.shape});
}

void VisitNodes(const Nodes& nodes, const std::function<void(const Node&, int depth)>& visit) {
  WalkNodes(nodes, 0, visit);
}

void ChangeNodes(Nodes& nodes, const std::function<void(Node&)>& change) {
  WalkNodes(nodes, 0, [&](Node& node, int) { change(node); });
}

std::vector<ArrayPtr> TestsOf(const Loop& loop) {
  std::vector<ArrayPtr> tests = {loop.until, loop.abort_if, loop.done};
  for (const Monitor& monitor : loop.monitors) tests.push_back(monitor.value);
  std::erase(tests, nullptr);
  return tests;
}

}  // namespace reprise

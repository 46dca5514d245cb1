#include "server/compiler/ir/array/statement.h"

namespace reprise {
namespace {

struct ArrayVisitor {
  const std::function<void(const ArrayPtr&, bool)>& visit;

  // Whatever stores a value to a target.
  void operator()(const auto& store) const {
    visit(store.value, false);
    visit(store.target, true);
  }
  void operator()(const Scan& scan) const {
    visit(scan.input, false);
    visit(scan.target, true);
  }
  void operator()(const SegmentedReduce& reduce) const {
    visit(reduce.input, false);
    visit(reduce.offsets, false);
    if (reduce.longest) visit(reduce.longest, false);
    visit(reduce.target, true);
  }
  void operator()(const Parallel& block) const { (*this)(block.items); }
  void operator()(const Steps& steps) const {
    for (const Step& step : steps) std::visit(*this, step.what);
  }
  void operator()(const step::Set& set) const { visit(set.value, false); }
  void operator()(const step::If& branch) const {
    visit(branch.condition, false);
    (*this)(branch.then);
    (*this)(branch.otherwise);
  }
  void operator()(const step::For& loop) const {
    visit(loop.begin, false);
    visit(loop.end, false);
    (*this)(loop.body);
  }
  void operator()(const step::Break&) const {}
  void operator()(const step::Jump&) const {}
  void operator()(const step::Label&) const {}
};

}  // namespace

void VisitArrays(const Statement& statement,
                 const std::function<void(const ArrayPtr&, bool written)>& visit) {
  std::visit(ArrayVisitor{visit}, statement.what);
}

std::vector<int> WrittenBy(const Statement& statement) {
  std::vector<int> symbols;
  VisitArrays(statement, [&](const ArrayPtr& array, bool written) {
    if (written) symbols.push_back(SymbolUnder(*array));
  });
  return symbols;
}

}  // namespace reprise

#include "server/compiler/passes/array/contractions.h"

#include <algorithm>
#include <map>
#include <utility>

#include "server/compiler/ir/budget.h"

namespace reprise {
namespace {

void StoreOperandsIn(ArrayPtr& array) {
  if (!array) return;
  array = MapShared(array, [](const ArrayPtr& part, const ArrayChange& again) {
    ArrayPtr mapped = MapOperands(part, again);
    if (!mapped->Is<op::Contract>()) return mapped;
    std::vector<ArrayPtr> operands = mapped->operands;
    for (const int k : {0, 1}) {
      ArrayPtr& operand = operands[k];
      if (IsWorthStoring(*mapped, k))
        operand = arrays::Make({op::Materialize{}, operand->type, operand->shape, {operand}});
    }
    if (operands == mapped->operands) return mapped;
    return arrays::Make({mapped->op, mapped->type, mapped->shape, std::move(operands)});
  });
}

class RepackJudge {
 public:
  explicit RepackJudge(const Program& program) : program_(program) {
    VisitNodes(program.nodes, [this](const Node& node, int depth) { Note(node, depth); });
  }

  std::vector<int> Worth() {
    std::vector<int> worth;
    for (const auto& [offsets, depth] : products_) {
      // So that all hierarchies of one depth have the same code, and no second copy.
      if (program_.symbols[program_.symbols[offsets].matrix].set_up) continue;
      if (depth > writes_[program_.symbols[offsets].matrix]) worth.push_back(offsets);
    }
    return worth;
  }

 private:
  void Note(const Node& node, int depth) {
    if (const auto* compute = std::get_if<Compute>(&node.content)) {
      for (const Statement& statement : compute->statements) {
        NoteWrites(WrittenBy(statement), depth);
        if (std::holds_alternative<Parallel>(statement.what)) continue;
        VisitArrays(statement, [&](const ArrayPtr& array, bool) { NoteProducts(*array, depth); });
      }
    } else if (const auto* call = std::get_if<LibraryCall>(&node.content)) {
      NoteWrites(call->writes, depth);
    } else if (const auto* branch = std::get_if<Branch>(&node.content)) {
      NoteProducts(*branch->condition, depth);
    } else if (const auto* loop = std::get_if<Loop>(&node.content)) {
      for (const ArrayPtr& test : TestsOf(*loop)) NoteProducts(*test, depth + 1);
    }
  }

  void NoteWrites(const std::vector<int>& symbols, int depth) {
    for (int symbol : symbols) {
      int& deepest = writes_[program_.symbols[symbol].matrix];
      deepest = std::max(deepest, depth);
    }
  }

  // With `fixed`, one and the same element of `array` is needed, so at most one row of a product.
  void NoteProducts(const Array& array, int depth, bool fixed = false) {
    Budget::Spend(1);
    if (array.operands.empty()) return;
    if (const auto* matrix = array.operands[0]->As<op::Matrix>(); matrix != nullptr && !fixed) {
      int& deepest =
          products_[RowsOf(program_.symbols[matrix->symbol], matrix->transposed).offsets];
      deepest = std::max(deepest, depth);
    }
    fixed = array.element_wise() ? fixed
                                 : array.Is<op::View>() && array.rank() == 0 && array.free.empty();
    for (const ArrayPtr& operand : array.operands) NoteProducts(*operand, depth, fixed);
  }

  const Program& program_;
  std::map<int, int> products_;  // the greatest depths, by row offsets
  std::map<int, int> writes_;    // and by matrix
};

}  // namespace

void StoreOperands(Program& program) {
  ChangeNodes(program.nodes, [](Node& node) {
    if (auto* compute = std::get_if<Compute>(&node.content)) {
      for (Statement& statement : compute->statements) {
        if (auto* update = std::get_if<Update>(&statement.what)) {
          StoreOperandsIn(update->target);
          StoreOperandsIn(update->value);
        } else if (auto* scatter = std::get_if<Scatter>(&statement.what)) {
          StoreOperandsIn(scatter->target);
          StoreOperandsIn(scatter->value);
        } else if (auto* reduce = std::get_if<SegmentedReduce>(&statement.what)) {
          StoreOperandsIn(reduce->longest);
        }
      }
    } else if (auto* branch = std::get_if<Branch>(&node.content)) {
      StoreOperandsIn(branch->condition);
    } else if (auto* loop = std::get_if<Loop>(&node.content)) {
      for (ArrayPtr* array :
           {&loop->until, &loop->abort_if, &loop->min_iterations, &loop->max_iterations})
        StoreOperandsIn(*array);
      for (Monitor& monitor : loop->monitors) StoreOperandsIn(monitor.value);
    }
  });
}

std::vector<int> WorthRepacking(const Program& program) { return RepackJudge(program).Worth(); }

}  // namespace reprise

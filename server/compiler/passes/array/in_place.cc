#include "server/compiler/passes/array/in_place.h"

#include <map>
#include <optional>
#include <utility>

#include "server/compiler/ir/budget.h"
#include "server/compiler/passes/array/overlap.h"

namespace reprise {
namespace {

class Separator {
 public:
  explicit Separator(Program& program) : program_(program) {}

  void List(Nodes& nodes) {
    copies_.clear();
    for (Node& node : nodes) {
      if (auto* compute = std::get_if<Compute>(&node.content)) {
        for (Statement& statement : std::exchange(compute->statements, {}))
          Add(std::move(statement), compute->statements);
        continue;
      }
      if (auto* loop = std::get_if<Loop>(&node.content)) {
        List(loop->restart);
        List(loop->body);
      } else if (auto* branch = std::get_if<Branch>(&node.content)) {
        List(branch->then_nodes);
        List(branch->else_nodes);
      }
      if (!std::holds_alternative<Marker>(node.content)) copies_.clear();
    }
  }

 private:
  void Add(Statement statement, std::vector<Statement>& out) {
    const std::vector<int> written = WrittenBy(statement);
    const auto before = [&](ArrayPtr& value, const Array& target) {
      ArrayPtr held = Hidden(target, value->type, value->shape);
      out.push_back({Update{held, std::exchange(value, held)}, statement.text});
    };
    std::optional<Statement> after;
    if (auto* update = std::get_if<Update>(&statement.what)) {
      if (Overlaps(*update) && !ReadCopy(*update)) {
        ArrayPtr held = Hidden(*update->target, update->value->type, update->target->shape);
        after = {Update{std::exchange(update->target, held), held}, statement.text};
      }
    } else if (auto* scatter = std::get_if<Scatter>(&statement.what)) {
      if (Reads(scatter->value, written[0])) before(scatter->value, *scatter->target);
      Array target = *scatter->target;
      for (size_t k = 1; k < target.operands.size(); ++k) {
        if (Reads(target.operands[k], written[0])) before(target.operands[k], *scatter->target);
      }
      scatter->target = arrays::Make(std::move(target));
    } else if (auto* reduce = std::get_if<SegmentedReduce>(&statement.what)) {
      if (Reads(reduce->input, written[0]) ||
          (reduce->longest && Reads(reduce->longest, written[0]))) {
        ArrayPtr held = Hidden(*reduce->target, reduce->target->type, reduce->target->shape);
        after = {Update{std::exchange(reduce->target, held), held}, statement.text};
      }
    }
    NoteCopies(statement, written, /*may_copy=*/!after);
    out.push_back(std::move(statement));
    if (after) out.push_back(*std::move(after));
  }

  void NoteCopies(const Statement& statement, const std::vector<int>& written, bool may_copy) {
    for (int symbol : written) {
      copies_.erase(symbol);
      Budget::Spend(copies_.size());
      std::erase_if(copies_, [&](const auto& copy) { return copy.second == symbol; });
    }
    const auto* update = std::get_if<Update>(&statement.what);
    if (update == nullptr || !may_copy) return;
    const int source = WholeSymbolIn(program_, *update->value);
    if (source == kNone || source == written[0] ||
        WholeSymbolIn(program_, *update->target) == kNone)
      return;
    if (copies_.size() == kMostCopies) copies_.clear();
    copies_[source] = written[0];
  }

  bool Overlaps(const Update& update) const {
    return ReadsOtherElements(program_, *update.target, *update.value);
  }

  bool Reads(const ArrayPtr& array, int symbol) const {
    bool found = false;
    Visit(array, [&](const Array& part) {
      const auto* matrix = part.As<op::Matrix>();
      found |= matrix != nullptr ? matrix->symbol == program_.symbols[symbol].matrix
                                 : part.Is<op::Contents>() && SymbolUnder(part) == symbol;
    });
    return found;
  }

  // Has the update read a copy of its target instead, if there is one and that is enough.
  bool ReadCopy(Update& update) const {
    const auto copy = copies_.find(SymbolUnder(*update.target));
    if (copy == copies_.end()) return false;
    const ArrayPtr value =
        MapShared(update.value, [&](const ArrayPtr& part, const ArrayChange& again) {
          if (part->Is<op::Contents>() && SymbolUnder(*part) == copy->first)
            return arrays::Make({op::Contents{copy->second}, part->type, part->shape});
          // These are computed before any element is stored.
          const bool whole =
              part->Is<op::Reduce>() || part->Is<op::Fold>() || part->Is<op::Contract>();
          if (part->Is<op::Materialize>() || (whole && part->rank() == 0 && part->free.empty()))
            return part;
          return MapOperands(part, again);
        });
    if (Overlaps({update.target, value})) return false;
    update.value = value;
    return true;
  }

  // A temporary that is named after `target`.
  ArrayPtr Hidden(const Array& target, Type type, Shape shape) {
    Budget::Hold(4 * sizeof(Symbol) + 2 * sizeof(Statement));
    std::vector<Symbol>& symbols = program_.symbols;
    symbols.push_back({.name = "new " + symbols[SymbolUnder(target)].name,
                       .type = type,
                       .shape = std::move(shape),
                       .hidden = true});
    return WholeOf(symbols, symbols.size() - 1);
  }

  // Keeps the time in proportion to the number of statements.
  static constexpr size_t kMostCopies = 256;

  Program& program_;
  std::map<int, int> copies_;  // array -> another with the same contents
};

}  // namespace

void SeparateOverlaps(Program& program) { Separator(program).List(program.nodes); }

}  // namespace reprise

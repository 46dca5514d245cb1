#include <algorithm>
#include <optional>

#include "server/compiler/ir/linear.h"
#include "server/compiler/passes/array/overlap.h"
#include "server/compiler/python/draft/passes.h"

namespace reprise::python {
namespace {

constexpr int64_t kWidestMargin = 8;
constexpr int64_t kFewestElements = 64;
constexpr size_t kFurthestWindow = 32;

class Widener {
 public:
  explicit Widener(Drafter& drafter) : drafter_(drafter), program_(drafter.program) {}

  void Run(Items& items, bool in_loop) {
    Items kept;
    for (Item& item : items) {
      const bool loops = item.kind == Item::kLoop;
      for (const ItemsPtr& list : {item.body, item.otherwise}) {
        if (list && !(loops && item.repetition->item != kNone)) Run(*list, in_loop || loops);
      }
      if (const Update* update = item.update();
          update != nullptr && IsWindow(*update->target) && IsLocal(update->value)) {
        const int symbol = SymbolUnder(*update->target);
        if (const ArrayPtr filling = TakeFilling(kept, symbol, update->value)) {
          Widen(item, filling);
        } else if (in_loop && !program_.symbols[symbol].rotates &&
                   ReadsOtherElements(program_, *update->target, *update->value)) {
          Widen(item, drafter_.Whole(symbol));
        }
      }
      kept.push_back(std::move(item));
    }
    items = std::move(kept);
  }

 private:
  std::optional<Linear> FormOf(int dim) const {
    if (program_.dims[dim].length) return std::nullopt;
    return LinearOf(program_.dims[dim].expr, [](const ExprPtr& atom) {
      return atom->kind == Expr::kHost ? std::optional(Linear::Term(atom->id)) : std::nullopt;
    });
  }

  // Whether it is all of a large array but for narrow margins.
  bool IsWindow(const Array& target) const {
    const auto* view = target.As<op::View>();
    if (view == nullptr || !target.operands[0]->Is<op::Contents>() ||
        target.rank() != std::ssize(view->axes))
      return false;
    int64_t elements = 1;
    for (int k = 0; k < target.rank(); ++k) {
      const std::optional<Linear> own = FormOf(target.shape[k]);
      const std::optional<Linear> whole = FormOf(target.operands[0]->shape[k]);
      if (view->axes[k] != op::View::Axis{.along = k} || !IntegerIn(*target.operands[k + 1]) ||
          !own || !whole || own->factors != whole->factors)
        return false;
      if (whole->constant - own->constant >
          (own->IsNumber() ? std::min(2 * kWidestMargin, own->constant) : 2 * kWidestMargin))
        return false;
      elements =
          std::min(kFewestElements, elements * (own->IsNumber() ? own->constant : kFewestElements));
    }
    return elements == kFewestElements;
  }

  // Whether each element costs the same wherever it is computed.
  static bool IsLocal(const ArrayPtr& value) {
    bool local = true;
    Visit(value, [&](const Array& part) {
      local &= !part.Is<op::Reduce>() && !part.Is<op::Contract>() && !part.Is<op::Diagonal>();
    });
    return local;
  }

  // If all of `symbol` has just been filled with a number or copied, removes that and returns the
  // value.
  ArrayPtr TakeFilling(Items& items, int symbol, const ArrayPtr& window) const {
    Symbols written;
    for (size_t k = items.size(); k-- > 0;) {
      if (items.size() - k >= kFurthestWindow) break;
      const Update* update = items[k].update();
      if (update == nullptr) return nullptr;
      bool needed = false;
      if (items[k].symbol != symbol) {
        VisitReads(program_, items[k], [&](int read) { needed |= read == symbol; });
        if (needed || SymbolUnder(*update->target) == symbol) return nullptr;
        written.insert(SymbolUnder(*update->target));
        continue;
      }
      ArrayPtr value = update->value;
      VisitReads(program_, value,
                 [&](int read) { needed |= read == symbol || written.contains(read); });
      if (value->rank() == 0)
        VisitReads(program_, window, [&](int read) { needed |= read == symbol; });
      const bool plain = value->rank() == 0 ? value->operands.empty() : value->Is<op::Contents>();
      if (needed || !plain || !update->target->Is<op::Contents>()) return nullptr;
      items.erase(items.begin() + k);
      return value;
    }
    return nullptr;
  }

  void Widen(Item& item, const ArrayPtr& outside) {
    Update& update = std::get<Update>(item.statement.what);
    const Array& window = *update.target;
    const ArrayPtr whole = window.operands[0];
    op::Tabulate each;
    ArrayPtr inside = arrays::Truth(true);
    std::vector<ArrayPtr> here = {outside};
    std::vector<ArrayPtr> there = {Replaced(update.value, SymbolUnder(window), outside)};
    for (int k = 0; k < window.rank(); ++k) {
      const ArrayPtr position = here.emplace_back(
          arrays::Local(each.variables.emplace_back(drafter_.scope.NewVariable())));
      const ArrayPtr& start = window.operands[k + 1];
      there.push_back(IntegerIn(*start) == 0
                          ? position
                          : arrays::Apply(Function::kSubtract, Type::kI64, {position, start}));
      if (program_.SameDim(window.shape[k], whole->shape[k])) continue;
      inside = arrays::And(inside,
                           arrays::Apply(Function::kGreaterEqual, Type::kBool, {position, start}));
      inside = arrays::And(inside, arrays::Apply(Function::kLess, Type::kBool,
                                                 {there.back(), arrays::Size(window.shape[k])}));
    }
    const auto element = [&](const std::vector<ArrayPtr>& operands) {
      return operands[0]->rank() == 0
                 ? operands[0]
                 : arrays::Make({op::View{std::vector<op::View::Axis>(whole->rank())},
                                 whole->type,
                                 {},
                                 operands});
    };
    item.symbol = SymbolUnder(*whole);
    update = {whole, arrays::Make({std::move(each),
                                   whole->type,
                                   whole->shape,
                                   {arrays::Select(inside, element(there), element(here))}})};
  }

  Drafter& drafter_;
  const Program& program_;
};

}  // namespace

void WidenWindows(Drafter& drafter, Items& items) {
  Widener(drafter).Run(items, /*in_loop=*/false);
}

}  // namespace reprise::python

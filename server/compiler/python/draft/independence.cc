#include "server/compiler/python/draft/independence.h"

#include <algorithm>
#include <map>
#include <optional>
#include <vector>

#include "absl/numeric/int128.h"
#include "server/base/status.h"
#include "server/compiler/ir/linear.h"
#include "server/compiler/lower/expand.h"

namespace reprise::python {
namespace {

class ItemJudge {
 public:
  ItemJudge(const Program& program, const Item& loop)
      : program_(program), repetition_(*loop.repetition) {
    Symbols labels;
    for (const Item& item : *loop.body) {
      VisitItems(item, [&](const Item& inner) {
        if (inner.kind == Item::kLabel) labels.insert(inner.label);
        for (int symbol : WrittenBy(inner)) written_.insert(symbol);
      });
    }
    for (const Item& item : *loop.body)
      VisitItems(item, [&](const Item& inner) { Note(inner, labels); });
  }

  Independence Judge() {
    for (int id : written_) {
      const Symbol& symbol = program_.symbols[id];
      const bool own = IsPrivate(symbol) && !repetition_.carried.contains(id) &&
                       !repetition_.escaping.contains(id);
      if (symbol.shape.empty() && !own) {
        out_.obstacle = absl::StrCat(
            Quoted(symbol.name),
            " outlives an item; store to an array with an element for each item, and reduce that");
      } else if (!symbol.shape.empty() && own && defined_.contains(id)) {
        out_.local.insert(id);
        if (repetition_.most_items == kNone)
          out_.obstacle = "it has arrays of its own, and nothing bounds the number of its items";
      } else if (symbol.shape.empty() || repetition_.trusted || AreApart(accesses_[id])) {
        continue;
      } else if (!not_only_added_to_.contains(id)) {
        out_.accumulated.insert(id);
      } else {
        out_.obstacle =
            absl::StrCat("two items may touch the same element of ", Quoted(symbol.name),
                         "; index it by the item on one axis, or only add to it");
      }
    }
    return out_;
  }

 private:
  // By axis: a position that is one and the same throughout an item, if it is.
  using Access = std::vector<std::optional<Linear>>;

  void Note(const Item& item, const Symbols& labels) {
    if (item.kind == Item::kJump && item.label != kNone && !labels.contains(item.label))
      out_.obstacle = "an item may leave it by `break` or `return`";
    if (item.kind == Item::kCall || (item.kind == Item::kLoop && item.repetition->iterates))
      out_.obstacle = "it holds an `iterate`; write a `while`";
    defined_.insert(item.symbol);
    if (item.kind != Item::kStatement) return;
    const Update* update = item.update();
    const auto* scatter = std::get_if<Scatter>(&item.statement.what);
    const ArrayPtr addend = update != nullptr ? AddendOf(*update) : nullptr;
    VisitArrays(item.statement, [&](const ArrayPtr& array, bool written) {
      const bool adds = addend || (scatter != nullptr && scatter->combine);
      Note(!written && addend ? *addend : *array, written && adds);
    });
  }

  void Note(const Array& array, bool added_to) {
    const auto* view = array.As<op::View>();
    const Array& under = view != nullptr ? *array.operands[0] : array;
    const auto* matrix = under.As<op::Matrix>();
    if (under.Is<op::Contents>() || matrix != nullptr) {
      const int symbol = matrix != nullptr
                             ? program_.symbols[matrix->symbol].PartSymbol(Part::kValues)
                             : SymbolUnder(under);
      Access& access = accesses_[symbol].emplace_back(program_.symbols[symbol].shape.size());
      for (size_t k = 0; view != nullptr && k < access.size(); ++k) {
        if (view->axes[k].along == kNone) access[k] = FormOf(array.operands[k + 1]);
      }
      if (!added_to) not_only_added_to_.insert(symbol);
      return;
    }
    for (size_t k = 0; k < array.operands.size(); ++k) Note(*array.operands[k], added_to && k == 0);
  }

  std::optional<Linear> FormOf(const ArrayPtr& position) const {
    int variables = program_.variables;
    return LinearOf(Expander(program_.symbols, program_.dims, variables).Scalar(position),
                    [&](const ExprPtr& atom) {
                      const bool fixed =
                          atom->kind == Expr::kHost ||
                          (atom->kind == Expr::kScalar &&
                           (atom->id == repetition_.item || !written_.contains(atom->id)));
                      return fixed ? std::optional(Linear::Term(atom->id)) : std::nullopt;
                    });
  }

  // Whether on some axis all positions are the same multiple of the item, but for less than that
  // multiple.
  bool AreApart(const std::vector<Access>& accesses) const {
    for (size_t axis = 0; !accesses.empty() && axis < accesses[0].size(); ++axis) {
      const std::optional<Linear>& first = accesses[0][axis];
      if (!first || !first->factors.contains(repetition_.item)) continue;
      absl::int128 least = first->constant;
      absl::int128 most = least;
      const bool alike = std::ranges::all_of(accesses, [&](const Access& access) {
        if (!access[axis] || access[axis]->factors != first->factors) return false;
        least = std::min<absl::int128>(least, access[axis]->constant);
        most = std::max<absl::int128>(most, access[axis]->constant);
        return true;
      });
      const absl::int128 factor = first->factors.at(repetition_.item);
      if (alike && most - least < std::max(factor, -factor)) return true;
    }
    return false;
  }

  const Program& program_;
  const Repetition& repetition_;
  Symbols written_;
  Symbols defined_;
  Symbols not_only_added_to_;
  std::map<int, std::vector<Access>> accesses_;
  Independence out_;
};

}  // namespace

Independence JudgeItems(const Program& program, const Item& loop) {
  return ItemJudge(program, loop).Judge();
}

ArrayPtr AddendOf(const Update& update) {
  const Array& value = *update.value;
  const auto* apply = value.As<op::Apply>();
  if (apply == nullptr || value.operands.size() != 2 ||
      !AreEqual(*value.operands[0], *update.target))
    return nullptr;
  if (apply->function == Function::kSubtract)
    return arrays::Apply(Function::kNegate, value.type, {value.operands[1]});
  return apply->function == Function::kAdd ? value.operands[1] : nullptr;
}

}  // namespace reprise::python

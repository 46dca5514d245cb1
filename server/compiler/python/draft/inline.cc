#include <algorithm>
#include <utility>

#include "server/compiler/ir/budget.h"
#include "server/compiler/python/draft/passes.h"

namespace reprise::python {
namespace {

// These keep the time in proportion to the length of a list, and trees shallow.
constexpr size_t kFurthestRead = 400;
constexpr int64_t kLargestInlined = 600;
constexpr int64_t kLargestRepeated = 24;

// Whether computing an element again costs less than loading it from an array of its own.
bool IsCheap(const ArrayPtr& value) {
  if (IsInMemory(*value) && !value->Is<op::Reshape>()) return true;
  if (value->size > kLargestRepeated || CanFail(value)) return false;
  bool cheap = true;
  Visit(value, [&](const Array& part) {
    const auto* apply = part.As<op::Apply>();
    cheap &=
        apply == nullptr || part.rank() == 0 || TraitsOf(apply->function).effort != Effort::kSlow;
    cheap &= !part.Is<op::Reduce>() && !part.Is<op::Contract>() && !part.Is<op::Diagonal>();
    cheap &= !part.Is<op::Contents>() || part.rank() < value->rank();
  });
  return cheap;
}

struct Uses {
  int count = 0;
  bool repeated = false;   // some element is needed more than once
  bool partial = false;    // some element may not be needed at all
  bool in_memory = false;  // a use needs it stored
};

bool CoversAxes(const std::vector<int>& axes, int rank) {
  for (int axis = 0; axis < rank; ++axis) {
    if (std::ranges::count(axes, axis) == 0) return false;
  }
  return true;
}

void FindUses(const Program& program, const Array& array, int symbol, Uses path, Uses& uses) {
  Budget::Spend(2);
  if (const auto* contents = array.As<op::Contents>();
      contents != nullptr && contents->symbol == symbol)
    uses = {uses.count + 1, uses.repeated || path.repeated, uses.partial || path.partial,
            uses.in_memory || path.in_memory};
  for (size_t k = 0; k < array.operands.size(); ++k) {
    Uses inner = path;
    if (const auto* view = array.As<op::View>(); view != nullptr && k == 0) {
      std::vector<int> along;
      for (int axis = 0; axis < std::ssize(view->axes); ++axis) {
        along.push_back(view->axes[axis].along);
        inner.in_memory |= view->axes[axis].site != kNone;
        const int dim = RunsPlainly(array, axis) ? array.shape[along.back()] : kNone;
        inner.partial |= dim == kNone || (!program.dims[dim].length &&
                                          !program.SameDim(dim, array.operands[0]->shape[axis]));
      }
      inner.repeated |= !CoversAxes(along, array.rank()) || !array.free.empty();
    } else if (const auto* contract = array.As<op::Contract>()) {
      // A copy would be stored all the same, which sizes that vary do not allow.
      inner.in_memory |= !CoversAxes(k == 0 ? contract->left : contract->right, array.rank());
    } else if (array.Is<op::Gather>()) {
      inner.repeated |= k == 0 || array.operands[k]->rank() < array.rank();
      inner.partial |= k == 0;
    } else if (array.Is<op::Select>()) {
      inner.partial |= k > 0;
    }
    FindUses(program, *array.operands[k], symbol, inner, uses);
  }
}

// The value as an array of the target's shape.
ArrayPtr Filled(const Update& update) {
  return update.value->rank() == update.target->rank()
             ? update.value
             : arrays::Along(update.value, {}, update.target->shape);
}

class Inliner {
 public:
  Inliner(const Program& program, Items& items) : program_(program), items_(items) {}

  void Run() {
    Items kept;
    for (size_t k = 0; k < items_.size(); ++k) {
      for (const ItemsPtr& list : {items_[k].body, items_[k].otherwise}) {
        if (list) Inliner(program_, *list).Run();
      }
      if (!TryToInline(k)) kept.push_back(std::move(items_[k]));
    }
    items_ = std::move(kept);
  }

 private:
  bool TryToInline(size_t position) {
    const Item& definition = items_[position];
    const int symbol = definition.symbol;
    if (definition.update() == nullptr || symbol == kNone || !IsPrivate(program_.symbols[symbol]))
      return false;
    const ArrayPtr value = Filled(*definition.update());
    // A scalar is computed once anyway. Only `a[i] += x` gains, by showing its form.
    if (value->rank() == 0 && !value->Is<op::View>()) return false;
    Symbols operands;
    VisitReads(program_, value, [&](int read) { operands.insert(read); });

    Uses uses;
    std::vector<size_t> readers;
    for (size_t k = position + 1; k < items_.size() && k < position + kFurthestRead; ++k) {
      const Item& item = items_[k];
      if (item.kind != Item::kStatement && item.kind != Item::kFresh) return false;
      int reads = 0;
      VisitReads(program_, item, [&](int read) { reads += read == symbol; });
      const std::vector<int> written = WrittenBy(item);
      if (reads > 0) {
        if (!CountUses(item, symbol, value, reads, operands, uses)) return false;
        readers.push_back(k);
      }
      if (written[0] == symbol && item.symbol != symbol) return false;
      if (std::ranges::count(item.last_reads, symbol) > 0)
        return Inline(definition, value, uses, readers);
      if (written[0] == symbol || operands.contains(written[0])) return false;
    }
    return false;
  }

  // False if the item cannot take the value.
  bool CountUses(const Item& item, int symbol, const ArrayPtr& value, int reads,
                 const Symbols& operands, Uses& uses) const {
    const int before = uses.count;
    if (const Update* update = item.update()) {
      if (value->rank() == 0 &&
          (update->target->rank() > 0 || !operands.contains(SymbolUnder(*update->target))))
        return false;
      FindUses(program_, *update->value, symbol, {}, uses);
      if (update->value->size + reads * value->size > kLargestInlined) return false;
    } else if (const auto* scatter = std::get_if<Scatter>(&item.statement.what)) {
      if (value->rank() == 0 || operands.contains(SymbolUnder(*scatter->target))) return false;
      FindUses(program_, *scatter->value, symbol, {}, uses);
      FindUses(program_, *scatter->target, symbol, {}, uses);
    }
    return uses.count - before == reads;
  }

  bool Inline(const Item& definition, const ArrayPtr& value, const Uses& uses,
              const std::vector<size_t>& readers) {
    if (uses.in_memory && !IsInMemory(*value)) return false;
    if ((uses.count > 1 || uses.repeated) && !IsCheap(value)) return false;
    if (uses.partial && CanFail(value)) return false;
    const int symbol = definition.symbol;
    for (size_t k : readers) {
      Item& reader = items_[k];
      if (auto* update = std::get_if<Update>(&reader.statement.what)) {
        if (update->value->Is<op::Contents>()) reader.statement.text = definition.statement.text;
        update->value = Replaced(update->value, symbol, value);
      } else {
        MapArrays(reader, [&](const ArrayPtr& array) { return Replaced(array, symbol, value); });
      }
    }
    return true;
  }

  const Program& program_;
  Items& items_;
};

}  // namespace

void InlineTemporaries(const Program& program, Items& items) { Inliner(program, items).Run(); }

}  // namespace reprise::python

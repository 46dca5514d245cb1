#include "server/compiler/python/trace/rotations.h"

#include <algorithm>
#include <iterator>
#include <utility>

#include "server/compiler/python/arrays/memory.h"

namespace reprise::python {
namespace {

// The storage itself, and those that it shares with.
std::vector<Storage::Sharer> Relatives(const StoragePtr& storage) {
  std::vector<Storage::Sharer> all = {{storage, arrays::Truth(true), true}};
  std::ranges::copy_if(storage->sharers, std::back_inserter(all),
                       [](const Storage::Sharer& sharer) { return !sharer.other.expired(); });
  return all;
}

}  // namespace

Loan::Loan(Tracer& t, Header& header) : t_(t), header_(header) {
  for (Header::Cycle& cycle : header.cycles) {
    cycle.turn = t.NewSymbol(Type::kI64);
    t.program.symbols[cycle.turn].hidden = false;  // so that it counts as read
    t.program.symbols[cycle.turn].name = "turn";
    for (const StoragePtr& array : cycle.arrays) {
      const Symbol symbol = t.program.symbols[array->symbol];
      const int name = t.NewSymbol(symbol.type, symbol.shape);
      t.program.symbols[name].name = symbol.name;
      t.program.symbols[name].rotation = 0;  // until Count
      cycle.names.push_back(std::make_shared<Storage>(name, array->shape));
    }
  }
  for (const Header::Cycle& cycle : header.cycles) {
    for (const StoragePtr& array : cycle.arrays) {
      for (const Storage::Sharer& relative : Relatives(array))
        lent_.push_back(relative.other.lock());
    }
  }
  std::erase_if(lent_, [](const StoragePtr& storage) { return storage->lent; });
  for (const StoragePtr& storage : lent_) storage->lent = true;
}

bool Loan::Holds(const Storage* storage) const {
  return std::ranges::count(lent_, storage, &StoragePtr::get) > 0;
}

void Loan::End() {
  for (const StoragePtr& storage : std::exchange(lent_, {})) storage->lent = false;
}

void Loan::Count(const ItemsPtr& before, const ItemsPtr& pass) {
  for (const Header::Cycle& cycle : header_.cycles) {
    Rotation rotation = {{}, {}, cycle.turn};
    for (size_t k = 0; k < cycle.arrays.size(); ++k) {
      rotation.names.push_back(cycle.names[k]->symbol);
      rotation.arrays.push_back(cycle.arrays[k]->symbol);
    }
    const ArrayPtr turn = t_.Whole(cycle.turn);
    t_.items = pass;
    const ArrayPtr last = arrays::Apply(Function::kEqual, Type::kBool,
                                        {turn, arrays::Integer(cycle.arrays.size() - 1)});
    t_.Assign(turn, arrays::Select(
                        last, arrays::Integer(0),
                        arrays::Apply(Function::kAdd, Type::kI64, {turn, arrays::Integer(1)})));
    t_.items = before;
    t_.Assign(turn, arrays::Integer(0));
    t_.program.rotations.push_back(std::move(rotation));
  }
}

void Loan::Return(const std::vector<ItemsPtr>& exits) {
  End();
  const ItemsPtr open = t_.items;
  for (const Header::Cycle& cycle : header_.cycles) {
    const size_t count = cycle.names.size();
    std::vector<std::vector<Storage::Sharer>> owners(count);
    std::ranges::transform(cycle.arrays, owners.begin(), Relatives);
    std::vector<int> copies;
    for (const StoragePtr& name : cycle.names) {
      const Symbol symbol = t_.program.symbols[name->symbol];
      t_.program.symbols[copies.emplace_back(t_.NewSymbol(symbol.type, symbol.shape))].name =
          symbol.name;
    }
    for (const ItemsPtr& exit : exits) {
      t_.items = exit;
      for (size_t k = 0; k < count; ++k)
        t_.Assign(t_.Whole(copies[k]), t_.Whole(cycle.names[k]->symbol));
      t_.Add({.kind = Item::kLabel});
      for (const StoragePtr& array : cycle.arrays)
        AfterWriting(t_, {array, t_.Whole(array->symbol)});
    }
    for (size_t k = 0; k < count; ++k) {
      cycle.names[k]->symbol = copies[k];
      const std::vector<Storage::Sharer> holders = Relatives(cycle.names[k]);
      for (size_t turn = 0; turn < count; ++turn) {
        const ArrayPtr now = arrays::Apply(Function::kEqual, Type::kBool,
                                           {t_.Whole(cycle.turn), arrays::Integer(turn)});
        for (const Storage::Sharer& holder : holders) {
          for (const Storage::Sharer& owner : owners[(k + turn) % count])
            Share(holder.other.lock(), owner.other.lock(),
                  arrays::And(arrays::And(now, holder.when), owner.when),
                  holder.alike && owner.alike);
        }
      }
    }
  }
  t_.items = open;
}

}  // namespace reprise::python

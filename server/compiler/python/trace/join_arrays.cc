// The part of Joiner that joins arrays, and keeps track of which are one under Python.
#include <algorithm>

#include "server/compiler/python/arrays/memory.h"
#include "server/compiler/python/trace/join.h"

namespace reprise::python {
namespace {

// When two storages are one array under Python. `alike` is cleared unless element for element.
ArrayPtr WhenShared(const StoragePtr& a, const StoragePtr& b, bool& alike) {
  if (!a || !b) return nullptr;
  ArrayPtr when = arrays::Truth(a == b);
  for (const Storage::Sharer& sharer : a->sharers) {
    if (sharer.other.lock() != b) continue;
    when = Or(when, sharer.when);
    alike &= sharer.alike;
  }
  return when;
}

}  // namespace

bool Joiner::ShowAlike(const Array& a, const Array& b) {
  const auto agree = [this](int x, int y) { return t_.Varies(x) ? x == y : t_.Agree(x, y); };
  if (!std::ranges::equal(a.shape, b.shape, agree)) return false;
  if (a.Is<op::Contents>() || b.Is<op::Contents>()) return a.op.index() == b.op.index();
  for (size_t k = 1; a.op == b.op && k < a.operands.size(); ++k) {
    if (!AreEqual(*a.operands[k], *b.operands[k])) return false;
  }
  return a.op == b.op && ShowAlike(*a.operands[0], *b.operands[0]);
}

StoragePtr Joiner::NameInCycle(const std::vector<StoragePtr>& sources) const {
  for (size_t k = 0; header_ != nullptr && k < header_->cycles.size(); ++k) {
    const Header::Cycle& cycle = header_->cycles[k];
    const size_t at = std::ranges::find(cycle.arrays, sources[0]) - cycle.arrays.begin();
    if (at == cycle.arrays.size()) continue;
    const size_t next = (at + 1) % cycle.arrays.size();
    if (sources.back() != (header_->values.empty() ? cycle.arrays : cycle.names)[next])
      throw CycleIsBroken{header_->loop};
    return cycle.names[at];
  }
  return nullptr;
}

Object Joiner::JoinArrays(const Sources& sources, const Object* before) {
  const Object& first_object =
      **std::ranges::find_if(sources, [](const Object* source) { return source != nullptr; });
  const NdArray& first = *first_object.As<NdArray>();
  const NdArray* old = before != nullptr ? before->As<NdArray>() : nullptr;
  const auto agree = [this](int x, int y) { return t_.Varies(x) ? x == y : t_.Agree(x, y); };
  const auto all_of_storage = [this](const NdArray& array) {
    return Rebased(t_, ArrayIn(t_, array.storage->symbol, array.storage->shape).view,
                   array.storage->symbol);
  };

  Group group = {nullptr,
                 {},
                 first.rank() == 0 || (!IsOfPass(first.view) && !IsOfPass(all_of_storage(first)))};
  group.alike &= first.rank() > 0 || first.view->Is<op::Contents>();
  bool same = group.alike && header_ != nullptr && first.storage->symbol < header_->first_symbol &&
              (old == nullptr || AreIdentical(*before, first_object));
  bool in_c_order = true;
  bool read_only = old != nullptr && old->read_only;
  for (const Object* source : sources) {
    const NdArray* array = source != nullptr ? source->As<NdArray>() : nullptr;
    group.sources.push_back(array != nullptr ? array->storage : nullptr);
    if (array == nullptr) continue;
    if (array->type() != first.type() || !std::ranges::equal(array->shape(), first.shape(), agree))
      Differ(first_object, *source);
    group.alike = group.alike && ShowAlike(*array->view, *first.view) &&
                  std::ranges::equal(array->storage->shape, first.storage->shape, agree);
    same &= AreIdentical(*source, first_object);
    in_c_order &= array->storage->in_c_order.value_or(true);
    read_only |= array->read_only;
  }
  if (same) return first_object;
  const Shape shape = group.alike ? first.storage->shape : first.shape();
  if (t_.Varies(shape) && IsOfPass(arrays::Along(arrays::Integer(0), {}, shape)))
    throw Conflict{
        " has a length that changes from pass to pass; make it as long as it may get, and use a "
        "slice of it"};

  std::vector<const void*> key = {old != nullptr ? old->storage.get() : nullptr};
  for (const Object* source : sources) {
    const NdArray* array = source != nullptr ? source->As<NdArray>() : nullptr;
    key.insert(key.end(), {array != nullptr ? array->storage.get() : nullptr,
                           array != nullptr && !group.alike ? array->view.get() : nullptr});
  }
  const auto [entry, added] = group_of_.emplace(std::move(key), groups_.size());
  if (added) {
    group.storage = NameInCycle(group.sources);
    group.rotates = group.storage != nullptr;
    if (group.rotates && !group.alike) throw CycleIsBroken{header_->loop};
    if (!group.storage && old != nullptr && header_->made.contains(old->storage->symbol) &&
        old->type() == first.type() && std::ranges::equal(old->storage->shape, shape, agree) &&
        claimed_.insert(old->storage->symbol).second)
      group.storage = old->storage;
    if (!group.storage)
      group.storage =
          std::make_shared<Storage>(t_.NewSymbol(first.type(), t_.scope.BoundsOf(shape)), shape);
    if (header_ != nullptr && !group.rotates) header_->made.insert(group.storage->symbol);
    if ((!in_c_order || (!group.alike && shape.size() > 1)) &&
        std::exchange(group.storage->in_c_order, false) != false)
      grew = true;
    const ArrayPtr target = ArrayIn(t_, group.storage->symbol, shape).view;
    for (size_t k = 0; k < sources.size() && !group.rotates; ++k) {
      const NdArray* array = sources[k] != nullptr ? sources[k]->As<NdArray>() : nullptr;
      if (array != nullptr)
        moves_[k].push_back({target, group.alike
                                         ? all_of_storage(*array)
                                         : Rebased(t_, array->view, array->storage->symbol)});
    }
    groups_.push_back(group);
  }
  const StoragePtr& storage = groups_[entry->second].storage;
  const NdArray result = {storage,
                          group.alike ? Rebased(t_, first.view, storage->symbol)
                                      : ArrayIn(t_, storage->symbol, shape).view,
                          read_only};
  grew |= old == nullptr || old->storage != storage || old->read_only != read_only ||
          !ShowAlike(*old->view, *result.view);
  return {result};
}

void Joiner::JoinSharers() {
  struct Pair {
    std::weak_ptr<Storage> a;
    std::weak_ptr<Storage> b;
    std::vector<ArrayPtr> when;  // by edge
    bool alike;
  };
  std::vector<Pair> pairs;
  const auto relate = [&](const Group& a, const Group& b) {
    t_.Spend(1 + edges_.size() / 8);
    Pair pair = {a.storage, b.storage, {}, a.alike && b.alike};
    bool ever = header_ != nullptr && header_->flags.contains({a.storage, b.storage});
    for (size_t k = 0; k < edges_.size(); ++k) {
      const ArrayPtr when = WhenShared(a.sources[k], b.sources[k], pair.alike);
      ever |= when && !IsTruth(when, false);
      pair.when.push_back(when ? when : arrays::Truth(false));
    }
    if (ever) pairs.push_back(std::move(pair));
  };
  for (size_t k = 0; k < groups_.size(); ++k) {
    const Group& group = groups_[k];
    for (size_t other = 0; other < k; ++other) {
      if (!group.rotates || !groups_[other].rotates) relate(group, groups_[other]);
    }
    std::map<int, StoragePtr> others;
    for (const StoragePtr& source : group.sources) {
      if (!source || group.rotates) continue;
      others[source->symbol] = source;
      for (const Storage::Sharer& sharer : source->sharers) {
        if (const StoragePtr other = sharer.other.lock()) others[other->symbol] = other;
      }
    }
    for (const auto& [symbol, other] : others) {
      if (header_ == nullptr || symbol < header_->first_symbol)
        relate(group, {other, std::vector(edges_.size(), other), true});
    }
  }
  // What no variable has any more needs no flag.
  if (header_ == nullptr) {
    groups_.clear();
    for (Edge& edge : edges_) edge.changes.clear();
  }
  for (const Pair& pair : pairs) {
    const std::pair both(pair.a.lock(), pair.b.lock());
    if (!both.first || !both.second) continue;
    if (header_ == nullptr) {
      Share(both.first, both.second, JoinValues(pair.when, nullptr), pair.alike);
      continue;
    }
    ArrayPtr& flag = header_->flags[both];
    const ArrayPtr when = JoinValues(pair.when, flag);
    const bool was_alike = !header_->unlike.contains(both);
    if (flag && AreEqual(*flag, *when) && (pair.alike || !was_alike)) continue;
    if (!pair.alike) header_->unlike.insert(both);
    for (const auto& [one, other] : {both, {both.second, both.first}})
      std::erase_if(one->sharers,
                    [&](const Storage::Sharer& sharer) { return sharer.other.lock() == other; });
    Share(both.first, both.second, flag = when, pair.alike && was_alike);
    grew = true;
  }
}

std::vector<Header::Cycle> Joiner::FindCycles() const {
  std::map<StoragePtr, StoragePtr> next;
  for (const Group& group : groups_) {
    const StoragePtr& entry = group.sources[0];
    if (!entry) continue;
    const Symbol& symbol = t_.program.symbols[entry->symbol];
    const bool plain = group.alike && !entry->shape.empty() && !t_.Varies(entry->shape) &&
                       symbol.rotation == kNone && symbol.matrix == kNone &&
                       !t_.owners.contains(entry->symbol) &&
                       (entry->symbol >= t_.first_writable || !IsPrivate(symbol));
    const auto [known, added] = next.emplace(entry, group.sources.back());
    if (!plain || (!added && known->second != group.sources.back())) known->second = nullptr;
  }
  std::vector<Header::Cycle> cycles;
  for (const Group& group : groups_) {
    std::vector<StoragePtr> arrays;
    StoragePtr at = group.sources[0];
    for (; next.contains(at); at = next.extract(at).mapped()) arrays.push_back(at);
    if (arrays.size() > 1 && at == arrays[0]) cycles.push_back({std::move(arrays)});
  }
  return cycles;
}

}  // namespace reprise::python

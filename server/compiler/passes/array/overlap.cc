#include "server/compiler/passes/array/overlap.h"

#include <algorithm>
#include <map>
#include <vector>

#include "server/compiler/ir/budget.h"

namespace reprise {
namespace {

// What is known of a position along one axis.
struct Place {
  int axis = kNone;    // the axis of the statement whose position it is, if any
  bool varies = true;  // it may differ between elements, or between the terms of a reduction
  // If the position is `start` plus `step` times that of an axis of the statement, that axis.
  int shifted = kNone;
  const Array* start = nullptr;
  int64_t step = 1;

  // Whether both are the same position, and another for each position on the statement's `along`.
  bool Pins(int along, const Place& other) const {
    if (axis == along) return other.axis == along;
    return shifted == along && other.shifted == along && step == other.step &&
           AreEqual(*start, *other.start);
  }
};
using Places = std::vector<Place>;

Places OwnPlaces(const Array& array) {
  Places places;
  for (int axis = 0; axis < array.rank(); ++axis) places.push_back({axis});
  return places;
}

class Follower {
 public:
  // Follows views and index names from `at` in `array`, and changes `at` to match.
  const Array* Follow(const Array& array, Places& at) {
    if (const auto* table = array.As<op::Tabulate>()) {
      for (size_t k = 0; k < table->variables.size(); ++k) names_[table->variables[k]] = at[k];
      at.erase(at.begin(), at.begin() + table->variables.size());
    } else if (array.Is<op::View>()) {
      at = Inside(array, at);
    } else {
      return &array;
    }
    if (array.operands[0]->rank() == 0) at.clear();
    return Follow(*array.operands[0], at);
  }

 protected:
  Places Inside(const Array& view, const Places& at) const {
    const std::vector<op::View::Axis>& axes = view.As<op::View>()->axes;
    Places inner;
    for (int k = 0; k < std::ssize(axes); ++k) {
      const Array& start = *view.operands[k + 1];
      const auto* name = start.As<op::Local>();
      if (RunsPlainly(view, k)) {
        inner.push_back(at[axes[k].along]);
      } else if (axes[k].along == kNone && name != nullptr && names_.contains(name->variable)) {
        inner.push_back(names_.at(name->variable));
      } else if (axes[k].along != kNone && axes[k].site == kNone && start.free.empty()) {
        inner.push_back({.shifted = at[axes[k].along].axis, .start = &start, .step = axes[k].step});
      } else {
        inner.push_back({.varies = axes[k].along != kNone || !start.free.empty()});
      }
    }
    return inner;
  }

  std::map<int, Place> names_;
};

class OverlapFinder : Follower {
 public:
  OverlapFinder(const Program& program, const Array& target)
      : program_(program), symbol_(SymbolUnder(target)), rank_(target.rank()) {
    stored_at_ = OwnPlaces(target);
    if (!Follow(target, stored_at_)->Is<op::Contents>()) stored_at_.clear();
  }

  bool Finds(const Array& array, const Places& at) {
    if (array.rank() == 0 && !at.empty()) return Finds(array, {});
    Budget::Spend(2 + at.size());
    if (const auto* contents = array.As<op::Contents>())
      return contents->symbol == symbol_ && !IsOwn(at);
    if (const auto* matrix = array.As<op::Matrix>())
      return RowsOf(program_.symbols[matrix->symbol], matrix->transposed).values == symbol_;
    if (array.Is<op::Materialize>() || IsComputedBefore(array, at)) return false;
    if (const auto* table = array.As<op::Tabulate>()) {
      for (size_t k = 0; k < table->variables.size(); ++k) names_[table->variables[k]] = at[k];
      return Finds(*array.operands[0], Places(at.begin() + table->variables.size(), at.end()));
    }
    for (size_t k = 0; k < array.operands.size(); ++k) {
      if (Finds(*array.operands[k], array.element_wise() ? at : PlacesOfOperand(array, k, at)))
        return true;
    }
    return false;
  }

 private:
  // Whether only the element that reads there can have stored there.
  bool IsOwn(const Places& at) const {
    for (int axis = 0; axis < rank_; ++axis) {
      bool pinned = false;
      for (size_t k = 0; k < stored_at_.size(); ++k) pinned |= at[k].Pins(axis, stored_at_[k]);
      if (!pinned) return false;
    }
    return true;
  }

  // A reduction that is the same for all elements becomes an op of its own.
  static bool IsComputedBefore(const Array& array, const Places& at) {
    const auto* contract = array.As<op::Contract>();
    const auto is_summed = [&](int label) { return label >= array.rank(); };
    const bool reduces = contract != nullptr ? std::ranges::any_of(contract->left, is_summed)
                                             : array.Is<op::Reduce>() || array.Is<op::Fold>() ||
                                                   array.Is<op::Diagonal>();
    return reduces && array.free.empty() && std::ranges::none_of(at, &Place::varies);
  }

  Places PlacesOfOperand(const Array& array, size_t k, const Places& at) const {
    const int rank = array.operands[k]->rank();
    if (array.Is<op::View>() && k == 0) return Inside(array, at);
    Places inner(rank);
    if (const auto* gather = array.As<op::Gather>()) {
      const int rest = array.operands[0]->rank() - gather->sites.size();
      if (k > 0) return Places(at.begin(), at.end() - rest);
      std::copy(at.end() - rest, at.end(), inner.end() - rest);
    } else if (const auto* contract = array.As<op::Contract>()) {
      const std::vector<int>& labels = k == 0 ? contract->left : contract->right;
      for (int axis = 0; axis < rank; ++axis) {
        if (labels[axis] < array.rank()) inner[axis] = at[labels[axis]];
      }
    } else if (const auto* reduce = array.As<op::Reduce>()) {
      for (int axis = 0, kept = 0; axis < rank; ++axis) {
        if (!std::ranges::binary_search(reduce->axes, axis)) inner[axis] = at[kept++];
      }
    }
    return inner;
  }

  const Program& program_;
  const int symbol_;
  const int rank_;
  Places stored_at_;  // empty if nothing is known
};

}  // namespace

bool ReadsOtherElements(const Program& program, const Array& target, const Array& value) {
  return target.rank() > 0 && OverlapFinder(program, target).Finds(value, OwnPlaces(target));
}

int WholeSymbolIn(const Program& program, const Array& array) {
  Places at = OwnPlaces(array);
  Follower follower;
  const Array& under = *follower.Follow(array, at);
  const auto* contents = under.As<op::Contents>();
  const bool whole = contents != nullptr && array.rank() > 0 &&
                     program.SameShape(array.shape, under.shape) &&
                     std::ranges::equal(at, OwnPlaces(array), {}, &Place::axis, &Place::axis);
  return whole ? contents->symbol : kNone;
}

}  // namespace reprise

#include "server/compiler/ir/array/count.h"

#include <algorithm>
#include <cstdint>
#include <numeric>

namespace reprise {
namespace {

// Counts stop here, so that sums of their products cannot overflow.
constexpr int64_t kMostCounted = int64_t{1} << 28;

// A subscript is written out at each use of its position, and once more to test it for an array
// that is computed.
int64_t CopiesOfSubscript(const Array& subscripted, int axis, int site) {
  return subscripted.repeats[axis] + (site != kNone && !IsStored(subscripted) ? 1 : 0);
}

struct OperationCounter {
  Array& array;
  const std::vector<ArrayPtr>& operands = array.operands;

  // The operand's last `count` axes are the array's.
  void AddLastAxes(const Array& operand, int count) const {
    for (int k = 1; k <= count; ++k) array.repeats.end()[-k] += operand.repeats.end()[-k];
  }

  void operator()(const auto&) const {
    if (!array.element_wise()) std::ranges::fill(array.repeats, 1);
    for (size_t k = 0; array.element_wise() && k < operands.size(); ++k)
      AddLastAxes(*operands[k], std::min(operands[k]->rank(), array.rank()));
  }
  // A row has two ends.
  void operator()(const op::Matrix&) const { array.repeats = {2, 0}; }
  void operator()(const op::Diagonal&) const { array.repeats = {3}; }
  void operator()(const op::Reshape&) const {
    const std::vector<int64_t>& inner = operands[0]->repeats;
    std::ranges::fill(array.repeats, std::reduce(inner.begin(), inner.end()));
  }
  void operator()(const op::View& view) const {
    for (int k = 0; k < std::ssize(view.axes); ++k) {
      const int64_t copies = CopiesOfSubscript(*operands[0], k, view.axes[k].site);
      array.size += ((RunsPlainly(array, k) ? 0 : copies) - 1) * operands[k + 1]->size;
      if (view.axes[k].along != kNone) array.repeats[view.axes[k].along] += copies;
    }
  }
  void operator()(const op::Gather& gather) const {
    AddLastAxes(*operands[0], operands[0]->rank() - std::ssize(gather.sites));
    for (int k = 0; k < std::ssize(gather.sites); ++k) {
      const Array& positions = *operands[k + 1];
      const int64_t copies = CopiesOfSubscript(*operands[0], k, gather.sites[k]);
      array.size += (copies - 1) * positions.size;
      for (int axis = 0; axis < positions.rank(); ++axis)
        array.repeats[axis] += copies * positions.repeats[axis];
    }
  }
  void operator()(const op::Reduce& reduce) const {
    for (int axis = 0, kept = 0; axis < operands[0]->rank(); ++axis) {
      if (!std::ranges::binary_search(reduce.axes, axis))
        array.repeats[kept++] = operands[0]->repeats[axis];
    }
  }
  void operator()(const op::Contract& contract) const {
    for (const int k : {0, 1}) {
      const std::vector<int>& labels = k == 0 ? contract.left : contract.right;
      const bool loaded = IsWorthStoring(array, k);
      for (size_t axis = 0; axis < labels.size(); ++axis) {
        if (labels[axis] < array.rank())
          array.repeats[labels[axis]] += loaded ? 1 : operands[k]->repeats[axis];
      }
    }
  }
};

}  // namespace

void CountOperations(Array& array) {
  array.size = 1;
  for (const ArrayPtr& operand : array.operands) array.size += operand->size;
  array.repeats.assign(array.rank(), 0);
  std::visit(OperationCounter{array}, array.op);
  array.size = std::min(array.size, kMostCounted);
  for (int64_t& count : array.repeats) count = std::min(count, kMostCounted);
}

}  // namespace reprise

#include "tests/oracle/state.h"

#include <algorithm>
#include <cmath>

namespace reprise::oracle {

int64_t State::Length(const Expression& e, size_t axis) const {
  if (e.axes[axis] != Axis::kEntries) return setting.Length(e.axes[axis]);
  return e.kind == Expression::Kind::kRead ? std::ssize(arrays[e.id].values) : Elements(*e.args[0]);
}

int64_t State::Elements(const Expression& e) const {
  if (e.shape.empty() || e.shape[0] != Axis::kEntries) return setting.Elements(e.shape);
  // It is a view of a matrix, or is as long as one of its operands.
  if (e.args.empty()) return Length(e, 0);
  return Elements(**std::ranges::find(e.args, e.shape, &Expression::shape));
}

// Keeps later products and sums exact, and NaN from flooding the buffers. Empty reductions give
// infinities, which are let through at the small sizes.
Value State::ForStore(const Variable& variable, Value value) const {
  using Role = Variable::Role;
  value = Convert(value, variable.type);
  if (!IsFloat(variable.type) || variable.role == Role::kOutput || variable.role == Role::kRounded)
    return value;
  if (!std::isfinite(value) && setting.n <= 1 && variable.role != Role::kSparse) return value;
  const double units = static_cast<double>(value) * 0x1p8;
  Require(std::abs(units) < 0x1p30 && units == std::floor(units), "a wild float");
  return value;
}

}  // namespace reprise::oracle

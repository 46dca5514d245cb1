#include "tests/oracle/reducer.h"

#include <cmath>

namespace reprise::oracle {

Reducer::Reducer(Op op, Type type) : op_(op), type_(type) {
  if (op == Op::kMin) result_ = Highest(type);
  if (op == Op::kMax) result_ = Lowest(type);
}

void Reducer::Add(Value item, int64_t position) {
  if (op_ == Op::kMin || op_ == Op::kMax) {
    result_ = Apply(op_ == Op::kMin ? Op::kMinimum : Op::kMaximum, type_, result_, item);
  } else if (op_ == Op::kArgmin || op_ == Op::kArgmax) {
    const bool better = std::isnan(item) || (op_ == Op::kArgmin ? item < result_ : item > result_);
    if (empty_ || (better && !std::isnan(result_))) {
      result_ = item;
      position_ = position;
    }
  } else {
    result_ = Apply(Op::kAdd, type_, result_, item);
    if (IsFloat(type_) && std::isfinite(item)) {
      const auto size = static_cast<double>(std::abs(item));
      magnitude_ += size;
      while (size / unit_ != std::floor(size / unit_)) unit_ /= 2;
    }
  }
  empty_ = false;
}

void Reducer::AddProduct(Type type, Value a, Value b) {
  const Value product = Apply(Op::kMultiply, type, a, b);
  if (product != a * b) throw Unsuitable("a product wraps, or is NaN");
  Add(product);
}

Value Reducer::Result() const {
  if (op_ != Op::kArgmin && op_ != Op::kArgmax) return result_;
  if (empty_) throw Fault("empty argmin or argmax");
  return position_;
}

// Every partial sum is then a multiple of the unit that fits a double's 53 bits.
bool Reducer::Exact() const { return magnitude_ / unit_ < 0x1p52; }

}  // namespace reprise::oracle

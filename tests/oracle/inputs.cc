#include "tests/oracle/inputs.h"

#include <algorithm>
#include <functional>
#include <limits>
#include <set>

#include "tests/oracle/random.h"

namespace reprise::oracle {
namespace {

Value SmallValue(Random& random, Type type) {
  if (IsFloat(type)) return static_cast<Value>(random.Between(-16, 16)) / 2;
  return random.Between(IsSigned(type) ? -9 : 0, 12);
}

Value ExtremeValue(Random& random, Type type) {
  if (IsFloat(type)) {
    return random.OneOf({std::numeric_limits<Value>::quiet_NaN(), Lowest(type), Highest(type)});
  }
  const Value distance = random.Between(0, 2);
  return random.Percent(50) ? Lowest(type) + distance : Highest(type) - distance;
}

// The columns of one row.
using RowMaker = std::function<std::vector<int64_t>(int64_t row)>;

// A few diagonals, near and far, which may have holes.
RowMaker BandedRows(Random& random, int64_t columns) {
  const int64_t far = random.Between(0, columns);
  const std::set<int64_t> distances = {-far, -1, 0, random.Between(1, 3), far};
  return [&random, columns, distances, holes = random.OneOf({0, 0, 10})](int64_t row) {
    std::vector<int64_t> found;
    for (const int64_t distance : distances) {
      const int64_t column = row + distance;
      if (column >= 0 && column < columns && !random.Percent(holes)) found.push_back(column);
    }
    return found;
  };
}

RowMaker ScatteredRows(Random& random, int64_t rows, int64_t columns) {
  enum Lengths { kEqual, kNearlyEqual, kRagged, kSkewed };
  const Lengths lengths = random.OneOf({kEqual, kNearlyEqual, kRagged, kSkewed, kSkewed});
  const int64_t usual = random.Between(3, 9), span = std::min<int64_t>(columns, 1100);
  return [=, &random](int64_t row) {
    int64_t length = usual;
    if (lengths == kNearlyEqual) length = random.Percent(3) ? 0 : usual - random.Percent(30);
    if (lengths >= kRagged) length = random.Percent(20) ? 0 : random.Between(1, 6);
    if (lengths == kSkewed && random.Between(1, rows) <= 3) {
      length = random.Percent(15) ? 9 * span : random.Between(span / 8, 2 * span);
    }
    std::vector<int64_t> found(columns > 0 ? length : 0);
    for (int64_t& column : found) column = random.Between(0, columns - 1);
    if (found.size() > 1 && row < columns) found[1] = row;
    return found;
  };
}

Array SparseMatrix(Random& random, Type type, int64_t rows, int64_t columns) {
  const RowMaker make_row =
      random.Percent(30) ? BandedRows(random, columns) : ScatteredRows(random, rows, columns);
  Array matrix;
  matrix.row_offsets = {0};
  for (int64_t row = 0; row < rows; ++row) {
    for (const int64_t column : make_row(row)) {
      matrix.columns.push_back(column);
      matrix.values.push_back(SmallValue(random, type));
    }
    matrix.row_offsets.push_back(std::ssize(matrix.columns));
  }
  return matrix;
}

}  // namespace

Value Setting::Of(Parameter parameter) const {
  if (parameter == Parameter::kScale) return scale;
  if (parameter == Parameter::kOffset) return offset;
  if (parameter == Parameter::kTrap) return trap;
  if (parameter == Parameter::kN) return n;
  return parameter == Parameter::kM ? m : k;
}

int64_t Setting::Length(Axis axis) const {
  if (axis == Axis::kN) return n;
  if (axis == Axis::kPadded) return n + 2;
  if (axis == Axis::kWide) return 40 * n;
  if (axis == Axis::kBordersOfN) return n + 1;
  if (axis == Axis::kBordersOfK) return k + 1;
  return axis == Axis::kM ? m : k;
}

int64_t Setting::Elements(const Shape& shape) const {
  int64_t elements = 1;
  for (Axis axis : shape) elements *= Length(axis);
  return elements;
}

Array FirstContents(uint64_t seed, const Variable& variable, const Setting& setting) {
  Random random((seed * 1000 + variable.id) * 10000 + setting.n);
  if (variable.role == Variable::Role::kSparse) {
    return SparseMatrix(random, variable.type, setting.Length(variable.shape[0]),
                        setting.Length(variable.shape[1]));
  }
  Array array;
  array.values.resize(setting.Elements(variable.shape));
  if (variable.role == Variable::Role::kTemporary) return array;
  for (Value& value : array.values) {
    const bool extreme = variable.role == Variable::Role::kExtreme && random.Percent(25);
    value = extreme ? ExtremeValue(random, variable.type) : SmallValue(random, variable.type);
  }
  return array;
}

}  // namespace reprise::oracle

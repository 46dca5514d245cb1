#include "tests/oracle/inputs.h"

#include <limits>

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

Array SparseMatrix(Random& random, Type type, int64_t rows, int64_t columns) {
  Array matrix;
  matrix.row_offsets = {0};
  for (int64_t row = 0; row < rows; ++row) {
    int64_t length = random.Percent(20) ? 0 : random.Between(1, 6);
    if (random.Between(1, rows) <= 3) length = random.Between(columns / 8, 2 * columns);
    for (int64_t entry = 0; entry < length && columns > 0; ++entry) {
      const bool on_diagonal = entry == 1 && row < columns;
      matrix.columns.push_back(on_diagonal ? row : random.Between(0, columns - 1));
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

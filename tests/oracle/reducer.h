// One reduction, fed an item at a time.
#ifndef REPRISE_TESTS_ORACLE_REDUCER_H_
#define REPRISE_TESTS_ORACLE_REDUCER_H_

#include <cstdint>

#include "tests/oracle/value.h"

namespace reprise::oracle {

class Reducer {
 public:
  // `op` is kMin, kMax, kArgmin, kArgmax, or anything else for a sum; `type` is the result's.
  Reducer(Op op, Type type);

  // `position` is what argmin and argmax give if this item wins.
  void Add(Value item, int64_t position = 0);
  // Adds a * b, computed in `type`. It is Unsuitable if a wider type would give another product.
  void AddProduct(Type type, Value a, Value b);

  // Throws Fault for an empty argmin or argmax.
  Value Result() const;
  // Whether every order and grouping of the items gives the same result.
  bool Exact() const;

 private:
  Op op_;
  Type type_;
  Value result_ = 0;
  bool empty_ = true;
  int64_t position_ = 0;
  // A float sum's finite items are multiples of `unit_`, and their sizes add up to `magnitude_`.
  double unit_ = 1;
  double magnitude_ = 0;
};

}  // namespace reprise::oracle

#endif  // REPRISE_TESTS_ORACLE_REDUCER_H_

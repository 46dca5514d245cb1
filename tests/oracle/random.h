// Random choices that are the same with every standard library.
#ifndef REPRISE_TESTS_ORACLE_RANDOM_H_
#define REPRISE_TESTS_ORACLE_RANDOM_H_

#include <cstdint>
#include <initializer_list>
#include <random>
#include <vector>

#include "tests/oracle/value.h"

namespace reprise::oracle {

class Random {
 public:
  explicit Random(uint64_t seed) : engine_(seed) {}

  // Both ends are included.
  int64_t Between(int64_t low, int64_t high) {
    return low + static_cast<int64_t>(engine_() % static_cast<uint64_t>(high - low + 1));
  }
  bool Percent(int chance) { return Between(0, 99) < chance; }

  template <typename T>
  T OneOf(std::initializer_list<T> items) {
    return items.begin()[Between(0, std::ssize(items) - 1)];
  }
  // Throws Unsuitable if there is nothing to choose from.
  template <typename T>
  T OneOf(const std::vector<T>& items) {
    if (items.empty()) throw Unsuitable("nothing to choose from");
    return items[Between(0, std::ssize(items) - 1)];
  }

 private:
  std::mt19937_64 engine_;
};

}  // namespace reprise::oracle

#endif  // REPRISE_TESTS_ORACLE_RANDOM_H_

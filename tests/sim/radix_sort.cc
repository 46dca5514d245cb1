#include "tests/sim/radix_sort.h"

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <numeric>
#include <utility>

#include "tests/sim/hardware.h"

namespace reprise::sim {
namespace {

using sorting::KeyType;
using sorting::RadixSort;

constexpr int kDigitBits = 8;
constexpr int kDigitValues = 1 << kDigitBits;

int TileRows(const RadixSort& sort) {
  return 256 * (19 * 4 / std::max(KeyBytes(sort), sort.value_bytes));
}
bool FitsOneBlock(const RadixSort& sort) { return sort.rows <= TileRows(sort); }

// What CUB takes digits of. Its one-block kernel reverses the ranks of a descending sort, while the
// other inverts the keys, and only then makes the two zeros one: so the two differ in the low bits
// that zero has.
uint64_t Twiddled(const RadixSort& sort, size_t row) {
  const int bytes = KeyBytes(sort);
  const uint64_t sign = uint64_t{1} << (8 * bytes - 1), all = sign | (sign - 1);
  const bool is_float = sort.key_type == KeyType::kF32 || sort.key_type == KeyType::kF64;
  uint64_t key = 0;
  std::memcpy(&key, static_cast<const char*>(sort.keys.current) + row * bytes, bytes);
  if (sort.key_type == KeyType::kI32 || sort.key_type == KeyType::kI64) key ^= sign;
  if (is_float) key ^= (key & sign) != 0 ? all : sign;
  if (sort.descending && !FitsOneBlock(sort)) key ^= all;
  if (is_float && key == sign - 1) key = sign;
  return sort.descending && FitsOneBlock(sort) ? key ^ all : key;
}

void Scatter(sorting::DoubleBuffer buffer, size_t bytes, const std::vector<size_t>& order) {
  for (size_t i = 0; i < order.size(); ++i) {
    std::memcpy(static_cast<char*>(buffer.spare) + i * bytes,
                static_cast<const char*>(buffer.current) + order[i] * bytes, bytes);
  }
  std::memset(buffer.current, kPoison, order.size() * bytes);
}

// Sorts by bits [begin, end) from the current buffers into the spare ones.
void RunPass(const RadixSort& sort, int begin, int end) {
  std::vector<uint64_t> digits(sort.rows);
  std::vector<size_t> order(sort.rows);
  for (size_t row = 0; row < digits.size(); ++row) {
    digits[row] = Twiddled(sort, row) << (64 - end) >> (64 - end + begin);
  }
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](size_t row) { return digits[row]; });
  Scatter(sort.keys, KeyBytes(sort), order);
  if (sort.value_bytes > 0) Scatter(sort.values, sort.value_bytes, order);
}

}  // namespace

int KeyBytes(const RadixSort& sort) {
  const KeyType type = sort.key_type;
  return type == KeyType::kU32 || type == KeyType::kI32 || type == KeyType::kF32 ? 4 : 8;
}

size_t TemporaryBytes(const RadixSort& sort) {
  if (FitsOneBlock(sort)) return 1;
  // A histogram for each digit, and counts for each tile.
  const size_t digits = (sort.end_bit - sort.begin_bit + kDigitBits - 1) / kDigitBits;
  return (digits + sort.rows / TileRows(sort) + 2) * kDigitValues * sizeof(int);
}

std::vector<std::function<void()>> RadixSortSteps(RadixSort& sort) {
  std::vector<std::function<void()>> steps;
  const auto add_pass = [&](int begin, int end) {
    steps.emplace_back([sort, begin, end] { RunPass(sort, begin, end); });
    std::swap(sort.keys.current, sort.keys.spare);
    std::swap(sort.values.current, sort.values.spare);
  };
  if (FitsOneBlock(sort)) {
    add_pass(sort.begin_bit, sort.end_bit);
    return steps;
  }
  // For the nodes that clear and count.
  const auto use_temporary = [sort] { std::memset(sort.temporary, 0, TemporaryBytes(sort)); };
  steps.assign(4, use_temporary);
  for (int bit = sort.begin_bit; bit < sort.end_bit; bit += kDigitBits) {
    steps.emplace_back(use_temporary);
    add_pass(bit, std::min(bit + kDigitBits, sort.end_bit));
  }
  return steps;
}

}  // namespace reprise::sim

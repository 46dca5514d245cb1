#include "server/ops/sort/cpu.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <numeric>
#include <span>
#include <utility>

#include "server/ops/sort/packing.h"

namespace reprise {
namespace {

using sorting::Bits;

constexpr int kDigitBits = 8;
constexpr Bits kDigitMask = (1 << kDigitBits) - 1;

// Sorts `items`, stably, by word_of(item), which has at most `bits` bits. `spare` has room for as
// many items.
template <typename Item, typename WordOf>
void RadixSort(std::span<Item> items, Item* spare, int bits, WordOf word_of) {
  const int digits = (bits + kDigitBits - 1) / kDigitBits;
  std::array<std::array<size_t, kDigitMask + 1>, 64 / kDigitBits> counts{};
  for (const Item item : items) {
    Bits word = word_of(item);
    for (int digit = 0; digit < digits; ++digit, word >>= kDigitBits)
      ++counts[digit][word & kDigitMask];
  }
  std::span<Item> from = items, to = {spare, items.size()};
  for (int digit = 0; digit < digits; ++digit) {
    const auto value_of = [&](Item item) {
      return word_of(item) >> digit * kDigitBits & kDigitMask;
    };
    auto& places = counts[digit];
    if (places[value_of(from[0])] == items.size()) continue;  // All items agree in this digit.
    std::exclusive_scan(places.begin(), places.end(), places.begin(), size_t{0});
    for (const Item item : from) to[places[value_of(item)]++] = item;
    std::swap(from, to);
  }
  if (from.data() != items.data()) std::ranges::copy(from, items.begin());
}

bool IsLoneKey(const SortJob& job) {
  return HasPlainKey(job) && RowBytes(job) == SizeOf(job.keys[0].type);
}

template <typename Item>
void SortLoneKey(const SortJob& job) {
  const sorting::Field field = SplitIntoWords(job, 64)[0].fields[0];
  RadixSort(std::span(std::bit_cast<Item*>(job.columns[job.keys[0].column].address), job.rows),
            std::bit_cast<Item*>(job.scratch), field.bit_count,
            [field](Item item) { return sorting::Ordered(field, item); });
}

// Puts row `items[i] & row_mask` of the column in place i, by way of `staging`.
void Permute(const SortJob::Column& column, std::span<const Bits> items, Bits row_mask,
             std::byte* staging) {
  auto* rows = std::bit_cast<std::byte*>(column.address);
  const auto gather = [&](auto bytes) {
    for (size_t i = 0; i < items.size(); ++i) {
      std::memcpy(staging + i * bytes, rows + (items[i] & row_mask) * bytes, bytes);
    }
  };
  // With a constant size, the copy is one instruction.
  if (column.row_bytes == 4) {
    gather(std::integral_constant<size_t, 4>());
  } else if (column.row_bytes == 8) {
    gather(std::integral_constant<size_t, 8>());
  } else {
    gather(column.row_bytes);
  }
  std::memcpy(rows, staging, items.size() * column.row_bytes);
}

// An item holds a row's number in its low bits, and a word of that row's keys in the rest.
void SortByWords(const SortJob& job) {
  const int row_bits = std::bit_width<Bits>(job.rows - 1);
  const Bits row_mask = (Bits{1} << row_bits) - 1;
  const std::span items(std::bit_cast<Bits*>(job.scratch), job.rows);
  Bits* spare = items.data() + items.size();
  std::iota(items.begin(), items.end(), Bits{0});
  for (const sorting::Word& word : SplitIntoWords(job, (64 - row_bits) / kDigitBits * kDigitBits)) {
    for (Bits& item : items) {
      const Bits row = item & row_mask;
      item = sorting::ReadWord(word, row) << row_bits | row;
    }
    RadixSort(items, spare, word.bit_count, [row_bits](Bits item) { return item >> row_bits; });
  }
  for (const SortJob::Column& column : job.columns) {
    if (column.row_bytes > 0) Permute(column, items, row_mask, reinterpret_cast<std::byte*>(spare));
  }
}

}  // namespace

int64_t CpuSortScratchBytes(const SortJob& job) {
  constexpr int64_t kItemBytes = sizeof(Bits);
  if (MovesNothing(job)) return 0;
  if (IsLoneKey(job)) return job.rows * RowBytes(job);
  return job.rows * (kItemBytes + std::max(kItemBytes, WidestRowBytes(job)));
}

void SortOnCpu(const SortJob& job) {
  if (MovesNothing(job)) return;
  if (!IsLoneKey(job)) return SortByWords(job);
  if (RowBytes(job) == 1) return SortLoneKey<uint8_t>(job);
  return RowBytes(job) == 4 ? SortLoneKey<uint32_t>(job) : SortLoneKey<uint64_t>(job);
}

}  // namespace reprise

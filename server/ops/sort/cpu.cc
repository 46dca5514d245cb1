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

// Sorts `items`, stably, by key_of(item), which has at most `bits` bits. `spare` has room for as
// many items.
template <typename Item, typename KeyOf>
void RadixSort(std::span<Item> items, Item* spare, int bits, KeyOf key_of) {
  const int digits = (bits + kDigitBits - 1) / kDigitBits;
  std::array<std::array<size_t, kDigitMask + 1>, 64 / kDigitBits> counts{};
  for (const Item item : items) {
    Bits packed = key_of(item);
    for (int digit = 0; digit < digits; ++digit, packed >>= kDigitBits)
      ++counts[digit][packed & kDigitMask];
  }
  std::span<Item> from = items, to = {spare, items.size()};
  for (int digit = 0; digit < digits; ++digit) {
    const auto value_of = [&](Item item) {
      return key_of(item) >> digit * kDigitBits & kDigitMask;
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
  const sorting::Field field = SplitIntoPackedKeys(job, 64)[0].fields[0];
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

// An item holds a row's number in its low bits, and one of that row's packed keys in the rest.
void SortByPackedKeys(const SortJob& job) {
  const int row_bits = std::bit_width<Bits>(job.rows - 1);
  const Bits row_mask = (Bits{1} << row_bits) - 1;
  const std::span items(std::bit_cast<Bits*>(job.scratch), job.rows);
  Bits* spare = items.data() + items.size();
  std::iota(items.begin(), items.end(), Bits{0});
  for (const sorting::PackedKey& packed :
       SplitIntoPackedKeys(job, (64 - row_bits) / kDigitBits * kDigitBits)) {
    for (Bits& item : items) {
      const Bits row = item & row_mask;
      item = sorting::ReadPackedKey(packed, row) << row_bits | row;
    }
    RadixSort(items, spare, packed.bit_count, [row_bits](Bits item) { return item >> row_bits; });
  }
  for (const SortJob::Column& column : job.columns) {
    if (column.row_bytes > 0) Permute(column, items, row_mask, reinterpret_cast<std::byte*>(spare));
  }
}

class CpuSort : public CpuTask {
 public:
  explicit CpuSort(SortJob job) : job_(std::move(job)) {}

  int64_t scratch_bytes() const override {
    constexpr int64_t kItemBytes = sizeof(Bits);
    if (MovesNothing(job_)) return 0;
    if (IsLoneKey(job_)) return job_.rows * RowBytes(job_);
    return job_.rows * (kItemBytes + std::max(kItemBytes, WidestRowBytes(job_)));
  }

  void Run(const CallAddresses& addresses) const override {
    if (MovesNothing(job_)) return;
    const SortJob job = Placed(job_, addresses);
    if (!IsLoneKey(job)) return SortByPackedKeys(job);
    if (RowBytes(job) == 1) return SortLoneKey<uint8_t>(job);
    return RowBytes(job) == 4 ? SortLoneKey<uint32_t>(job) : SortLoneKey<uint64_t>(job);
  }

 private:
  const SortJob job_;
};

}  // namespace

std::shared_ptr<const CpuTask> NewCpuSort(SortJob job) {
  return std::make_shared<const CpuSort>(std::move(job));
}

}  // namespace reprise

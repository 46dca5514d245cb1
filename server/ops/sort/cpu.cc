#include "server/ops/sort/cpu.h"

#include <algorithm>
#include <bit>
#include <cstring>
#include <numeric>
#include <span>
#include <utility>
#include <vector>

#include "server/ops/sort/cpu_radix_sort.h"
#include "server/ops/sort/packing.h"

namespace reprise {
namespace {

using sorting::Bits;
using sorting::Parts;

bool IsLoneKey(const SortJob& job) {
  return HasPlainKey(job) && RowBytes(job) == SizeOf(job.keys[0].type);
}

template <typename Item>
void SortLoneKey(const SortJob& job, CpuThreads& threads) {
  const sorting::Field field = SplitIntoPackedKeys(job, 64)[0].fields[0];
  sorting::SortByDigits(
      &threads, std::span(std::bit_cast<Item*>(job.columns[job.keys[0].column].address), job.rows),
      std::bit_cast<Item*>(job.scratch), field.bit_count,
      [field](Item item) { return sorting::Ordered(field, item); });
}

// An item holds a row's number in its low bits, and one of that row's packed keys in the rest. The
// most significant key goes first, and each further one is read only for rows that still tie.
class RowSorter {
 public:
  explicit RowSorter(const SortJob& job)
      : job_(job),
        row_bits_(std::bit_width<Bits>(job.rows - 1)),
        row_mask_((Bits{1} << row_bits_) - 1),
        items_(std::bit_cast<Bits*>(job.scratch)) {
    const int width = (64 - row_bits_) / sorting::kDigitBits * sorting::kDigitBits;
    for (SortJob part = job; part.end_bit > job.begin_bit; part.end_bit = part.begin_bit) {
      part.begin_bit = std::max(job.begin_bit, part.end_bit - width);
      keys_.push_back(SplitIntoPackedKeys(part, width)[0]);
    }
  }

  void Run(CpuThreads& threads) const {
    const Parts parts(&threads, job_.rows);
    parts.Run([&](int, size_t begin, size_t end) {
      std::iota(items_ + begin, items_ + end, Bits{begin});
    });
    Sort(&threads, {items_, items_ + job_.rows}, 0);
    for (const SortJob::Column& column : job_.columns) {
      if (column.row_bytes > 0) Permute(parts, column);
    }
  }

 private:
  Bits KeyOf(Bits item) const { return item >> row_bits_; }

  // They are in the order of their rows, and tie in the keys before `level`.
  void Sort(CpuThreads* threads, std::span<Bits> items, size_t level) const {
    constexpr size_t kFew = 256;
    if (items.size() < 2 || level == keys_.size()) return;
    const Parts parts(threads, items.size());
    parts.Run([&](int, size_t begin, size_t end) {
      const sorting::PackedKey key = keys_[level];
      for (Bits& item : items.subspan(begin, end - begin))
        item = sorting::ReadPackedKey(key, item & row_mask_) << row_bits_ | (item & row_mask_);
    });
    if (items.size() <= kFew) {
      std::ranges::sort(items);
    } else {
      sorting::SortByDigits(threads, items, items.data() + job_.rows, keys_[level].bit_count,
                            [bits = row_bits_](Bits item) { return item >> bits; });
    }
    if (level + 1 == keys_.size()) return;
    if (parts.count() == 1) return SortTies(items, level + 1);
    // Ties that reach across two parts may be most of the items, so all threads take those.
    std::vector<std::span<Bits>> shared = {items.first(0)};
    for (int part = 1; part < parts.count(); ++part) {
      shared.emplace_back(std::ranges::equal_range(items, KeyOf(items[parts.Start(part)]), {},
                                                   [this](Bits item) { return KeyOf(item); }));
    }
    shared.push_back(items.last(0));
    parts.Run([&](int part, size_t, size_t) {
      if (shared[part].end() < shared[part + 1].begin())
        SortTies({shared[part].end(), shared[part + 1].begin()}, level + 1);
    });
    for (size_t k = 1; k < shared.size(); ++k) {
      if (shared[k].end() != shared[k - 1].end()) Sort(threads, shared[k], level + 1);
    }
  }

  void SortTies(std::span<Bits> items, size_t level) const {
    for (size_t first = 0, end = 0; first < items.size(); first = end) {
      while (end < items.size() && KeyOf(items[end]) == KeyOf(items[first])) ++end;
      if (end - first > 1) Sort(nullptr, items.subspan(first, end - first), level);
    }
  }

  // Puts each item's row of the column in the item's place, by way of the memory after the items.
  void Permute(const Parts& parts, const SortJob::Column& column) const {
    auto* const rows = std::bit_cast<std::byte*>(column.address);
    auto* const staging = reinterpret_cast<std::byte*>(items_ + job_.rows);
    const auto gather = [&](auto bytes) {
      parts.Run([=, items = items_, mask = row_mask_](int, size_t begin, size_t end) {
        for (size_t k = begin; k < end; ++k)
          std::memcpy(staging + k * bytes, rows + (items[k] & mask) * bytes, bytes);
      });
    };
    // With a constant size, the copy is one instruction.
    if (column.row_bytes == 4) {
      gather(std::integral_constant<size_t, 4>());
    } else if (column.row_bytes == 8) {
      gather(std::integral_constant<size_t, 8>());
    } else if (column.row_bytes == 16) {
      gather(std::integral_constant<size_t, 16>());
    } else {
      gather(column.row_bytes);
    }
    parts.Run([=, bytes = column.row_bytes](int, size_t begin, size_t end) {
      std::memcpy(rows + begin * bytes, staging + begin * bytes, (end - begin) * bytes);
    });
  }

  const SortJob& job_;
  const int row_bits_;
  const Bits row_mask_;
  Bits* const items_;
  std::vector<sorting::PackedKey> keys_;
};

class CpuSort : public CpuTask {
 public:
  explicit CpuSort(SortJob job) : job_(std::move(job)) {}

  int64_t scratch_bytes() const override {
    constexpr int64_t kItemBytes = sizeof(Bits);
    if (MovesNothing(job_)) return 0;
    if (IsLoneKey(job_)) return job_.rows * RowBytes(job_);
    return job_.rows * (kItemBytes + std::max(kItemBytes, WidestRowBytes(job_)));
  }

  void Run(const CallAddresses& addresses, CpuThreads& threads) const override {
    if (MovesNothing(job_)) return;
    const SortJob job = Placed(job_, addresses);
    if (!IsLoneKey(job)) return RowSorter(job).Run(threads);
    if (RowBytes(job) == 1) return SortLoneKey<uint8_t>(job, threads);
    return RowBytes(job) == 4 ? SortLoneKey<uint32_t>(job, threads)
                              : SortLoneKey<uint64_t>(job, threads);
  }

 private:
  const SortJob job_;
};

}  // namespace

std::shared_ptr<const CpuTask> NewCpuSort(SortJob job) {
  return std::make_shared<const CpuSort>(std::move(job));
}

}  // namespace reprise

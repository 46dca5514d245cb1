// A stable radix sort on the CPU's threads.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <span>
#include <utility>
#include <vector>

#include "server/backend/operation.h"

namespace reprise::sorting {

inline constexpr int kDigitBits = 8;
inline constexpr size_t kDigitValues = 1 << kDigitBits;

// A range cut into a part for each thread that it is worth. With no threads, it is one part.
class Parts {
 public:
  Parts(CpuThreads* threads, size_t length)
      : threads_(threads),
        length_(length),
        count_(threads == nullptr ? 1 : std::clamp<size_t>(length / kGrain, 1, threads->count())) {}

  int count() const { return count_; }
  size_t Start(int part) const {
    return length_ / count_ * part + std::min<size_t>(length_ % count_, part);
  }
  // task(part, begin, end)
  template <typename Task>
  void Run(Task task) const {
    const auto one = [&](int part) { task(part, Start(part), Start(part + 1)); };
    count_ == 1 ? one(0) : threads_->Run(count_, one);
  }

 private:
  static constexpr size_t kGrain = 16384;

  CpuThreads* threads_;
  size_t length_;
  int count_;
};

// Sorts `items`, which are not empty, by key_of(item), which has at most `bits` bits. `spare` has
// room for as many. Without `threads` it allocates nothing.
template <typename Item, typename KeyOf>
void SortByDigits(CpuThreads* threads, std::span<Item> items, Item* spare, int bits, KeyOf key_of) {
  using Counts = std::array<size_t, kDigitValues>;
  const Parts parts(threads, items.size());
  Counts only;
  std::vector<Counts> several(parts.count() > 1 ? parts.count() : 0);
  const std::span<Counts> counts = several.empty() ? std::span(&only, 1) : several;
  Item* from = items.data();
  for (int shift = 0; shift < bits; shift += kDigitBits) {
    const auto digit_of = [=](Item item) { return key_of(item) >> shift & (kDigitValues - 1); };
    parts.Run([=](int part, size_t begin, size_t end) {
      // Two of them, so that equal neighbours do not wait for each other.
      std::array<Counts, 2> own = {};
      for (size_t k = begin; k < end; ++k) ++own[k % 2][digit_of(from[k])];
      std::ranges::transform(own[0], own[1], counts[part].begin(), std::plus());
    });
    bool all_alike = false;
    size_t place = 0;
    for (size_t digit = 0; digit < kDigitValues; ++digit) {
      const size_t first = place;
      for (Counts& own : counts) place += std::exchange(own[digit], place);
      all_alike |= place - first == items.size();
    }
    if (all_alike) continue;
    parts.Run([=](int part, size_t begin, size_t end) {
      Counts places = counts[part];
      for (const Item item : std::span(from + begin, from + end))
        spare[places[digit_of(item)]++] = item;
    });
    std::swap(from, spare);
  }
  if (from != items.data())
    parts.Run(
        [=](int, size_t begin, size_t end) { std::copy(from + begin, from + end, spare + begin); });
}

}  // namespace reprise::sorting

#include "server/ops/sort/cuda_plan.h"

#include <algorithm>
#include <bit>
#include <limits>
#include <optional>
#include <utility>

#include "server/ops/sort/packing.h"

namespace reprise::cuda {
namespace {

using sorting::KeyType;

constexpr int kOrderBytes = sizeof(unsigned);

// Hands out consecutive pieces of the scratch memory, each at a multiple of 256.
class Arena {
 public:
  explicit Arena(uint64_t start) : start_(RoundUp(start)) {}

  void* Take(int64_t bytes) {
    return std::bit_cast<void*>(start_ + std::exchange(used_, used_ + RoundUp(bytes)));
  }
  // Counts the most that aligning the start can cost.
  int64_t bytes() const { return used_ + kAlignment; }

 private:
  static constexpr uint64_t kAlignment = 256;
  static uint64_t RoundUp(uint64_t n) { return (n + kAlignment - 1) / kAlignment * kAlignment; }

  uint64_t start_;
  uint64_t used_ = 0;
};

KeyType KeyTypeOf(Type type) {
  const bool wide = SizeOf(type) == 8;
  if (IsFloat(type)) return wide ? KeyType::kF64 : KeyType::kF32;
  if (IsSigned(type)) return wide ? KeyType::kI64 : KeyType::kI32;
  return wide ? KeyType::kU64 : KeyType::kU32;
}

// The one column beside the key's, which may be an empty one; nullopt if CUB cannot take the job as
// it lies.
std::optional<SortJob::Column> DirectValues(const SortJob& job) {
  if (!HasPlainKey(job)) return std::nullopt;
  const SortJob::Key& key = job.keys[0];
  const int key_bytes = SizeOf(key.type);
  if (key_bytes < 4 || (IsFloat(key.type) && job.end_bit - job.begin_bit < 8 * key_bytes)) {
    return std::nullopt;
  }
  SortJob::Column values;
  for (int k = 0; k < std::ssize(job.columns); ++k) {
    const SortJob::Column& column = job.columns[k];
    if (k == key.column || column.row_bytes == 0) continue;
    if (values.row_bytes > 0 || (column.row_bytes != 4 && column.row_bytes != 8))
      return std::nullopt;
    values = column;
  }
  return values;
}

// What reverses the order of a type, repeated to fill 8 bytes.
sorting::Bits ReversingBits(Type type) {
  if (type == Type::kF32) return 0x8000'0000'8000'0000;
  return type == Type::kF64 ? 0x8000'0000'0000'0000 : ~sorting::Bits{0};
}

absl::StatusOr<SortPlan> PlanDirect(RadixSorts& cub, const SortJob& job,
                                    const SortJob::Column& values) {
  const SortJob::Key& key = job.keys[0];
  DirectSort plan;
  sorting::RadixSort& sort = plan.sort;
  sort.key_type = KeyTypeOf(key.type);
  sort.value_bytes = values.row_bytes;
  sort.descending = key.descending && values.row_bytes == 0;
  if (key.descending && !sort.descending) plan.flip = ReversingBits(key.type);
  sort.rows = job.rows;
  sort.begin_bit = job.begin_bit;
  sort.end_bit = job.end_bit;
  RETURN_IF_ERROR(cub.Call(sort));

  Arena arena(job.scratch);
  sort.keys = {std::bit_cast<void*>(job.columns[key.column].address),
               arena.Take(job.rows * SizeOf(key.type))};
  sort.values = {std::bit_cast<void*>(values.address), arena.Take(job.rows * values.row_bytes)};
  sort.temporary = arena.Take(sort.temporary_bytes);
  return SortPlan{plan, arena.bytes()};
}

absl::StatusOr<SortPlan> PlanPacked(RadixSorts& cub, const SortJob& job) {
  // Packed keys of 8 bytes halve the random reads of the keys, but take 24 bytes a row with the
  // order. Narrow rows do without them, to stay under three times the data.
  const bool wide = job.end_bit - job.begin_bit > 32 && RowBytes(job) > 8;
  const int64_t widest_packed = wide ? 8 : 4;

  PackedSort plan;
  Arena arena(job.scratch);
  plan.order = {arena.Take(job.rows * kOrderBytes), arena.Take(job.rows * kOrderBytes)};
  Arena staging = arena;
  plan.staging = staging.Take(job.rows * WidestRowBytes(job));
  const sorting::DoubleBuffer packed_keys = {arena.Take(job.rows * widest_packed),
                                             arena.Take(job.rows * widest_packed)};
  int64_t scratch_bytes = staging.bytes();
  for (const sorting::PackedKey& packed : SplitIntoPackedKeys(job, 8 * widest_packed)) {
    const int packed_bytes = packed.bit_count > 32 ? 8 : 4;
    sorting::RadixSort sort;
    sort.key_type = packed_bytes == 8 ? KeyType::kU64 : KeyType::kU32;
    sort.value_bytes = kOrderBytes;
    sort.rows = job.rows;
    sort.end_bit = packed.bit_count;
    RETURN_IF_ERROR(cub.Call(sort));
    sort.keys = packed_keys;
    Arena rest = arena;
    sort.temporary = rest.Take(sort.temporary_bytes);
    scratch_bytes = std::max(scratch_bytes, rest.bytes());
    plan.passes.push_back({packed, packed_bytes, sort});
  }
  return SortPlan{std::move(plan), scratch_bytes};
}

}  // namespace

absl::StatusOr<SortPlan> PlanSort(RadixSorts& cub, const SortJob& job) {
  constexpr int kMaxRows = std::numeric_limits<int>::max();
  if (job.rows > kMaxRows) {
    return Invalid("a GPU sorts at most ", kMaxRows, " rows, not ", job.rows);
  }
  const std::optional<SortJob::Column> values = DirectValues(job);
  return values ? PlanDirect(cub, job, *values) : PlanPacked(cub, job);
}

}  // namespace reprise::cuda

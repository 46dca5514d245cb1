#include "server/ops/sort/packing.h"

#include <algorithm>
#include <bit>
#include <ranges>

namespace reprise {
namespace {

using sorting::Encoding;

// With no bits chosen yet.
sorting::Field FieldOf(const SortJob& job, const SortJob::Key& key) {
  const SortJob::Column& column = job.columns[key.column];
  sorting::Field field{};
  field.first = std::bit_cast<const unsigned char*>(column.address + key.byte_offset);
  field.stride = column.row_bytes;
  field.bytes = SizeOf(key.type);
  field.encoding = IsFloat(key.type)    ? Encoding::kFloat
                   : IsSigned(key.type) ? Encoding::kSigned
                                        : Encoding::kUnsigned;
  field.descending = key.descending;
  field.aligned = key.byte_offset % field.bytes == 0 && column.row_bytes % field.bytes == 0;
  return field;
}

}  // namespace

bool MovesNothing(const SortJob& job) { return job.rows < 2 || job.begin_bit == job.end_bit; }

bool HasPlainKey(const SortJob& job) {
  return job.keys.size() == 1 &&
         job.columns[job.keys[0].column].row_bytes == SizeOf(job.keys[0].type);
}

int64_t RowBytes(const SortJob& job) {
  int64_t bytes = 0;
  for (const SortJob::Column& column : job.columns) bytes += column.row_bytes;
  return bytes;
}

int64_t WidestRowBytes(const SortJob& job) {
  return std::ranges::max(job.columns, {}, &SortJob::Column::row_bytes).row_bytes;
}

std::vector<sorting::PackedKey> SplitIntoPackedKeys(const SortJob& job, int width) {
  std::vector<sorting::PackedKey> packed_keys;
  int key_begin = 0;
  for (const SortJob::Key& key : std::views::reverse(job.keys)) {
    sorting::Field field = FieldOf(job, key);
    const int key_end = key_begin + 8 * field.bytes;
    const int end = std::min(key_end, job.end_bit);
    for (int bit = std::max(key_begin, job.begin_bit); bit < end; bit += field.bit_count) {
      if (packed_keys.empty() || packed_keys.back().bit_count == width) packed_keys.emplace_back();
      sorting::PackedKey& packed = packed_keys.back();
      field.low_bit = bit - key_begin;
      field.bit_count = std::min(end - bit, width - packed.bit_count);
      field.position = packed.bit_count;
      packed.fields[packed.field_count++] = field;
      packed.bit_count += field.bit_count;
    }
    key_begin = key_end;
  }
  return packed_keys;
}

}  // namespace reprise

// What both back ends make of a sort's keys.
#pragma once

#include <cstdint>
#include <vector>

#include "server/ops/sort/kernels/packed_key.h"
#include "server/ops/sort/sort_job.h"

namespace reprise {

// Whether the job leaves every row where it is.
bool MovesNothing(const SortJob& job);

// Whether it has one key, which fills its row.
bool HasPlainKey(const SortJob& job);

// The bytes of one row in all columns together, and in the widest.
int64_t RowBytes(const SortJob& job);
int64_t WidestRowBytes(const SortJob& job);

// Cuts the job's bit range into packed keys of `width` bits (1 to 64), the least significant first;
// the last may be narrower. A stable sort by each in turn sorts the rows.
std::vector<sorting::PackedKey> SplitIntoPackedKeys(const SortJob& job, int width);

}  // namespace reprise

// One `sort` node with its sizes filled in. It has been checked: keys lie inside their rows, and
// the bit range inside the keys.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "server/backend/operation.h"
#include "server/compiler/ir/types.h"

namespace reprise {

struct SortJob {
  // A distinct buffer whose rows are sorted in place. Its address is a multiple of 16.
  struct Column {
    uint64_t address = 0;
    int64_t row_bytes = 0;  // may be 0
  };
  struct Key {
    int column = 0;
    Type type = Type::kF64;
    int64_t byte_offset = 0;  // in the row; need not be aligned
    bool descending = false;
  };

  int64_t rows = 0;
  std::vector<Column> columns = {};
  std::vector<Key> keys = {};  // the most significant first
  int begin_bit = 0;           // the range may be empty
  int end_bit = 0;
  uint64_t scratch = 0;
};

// The job with its addresses, which are 0 until then.
inline SortJob Placed(SortJob job, const CallAddresses& addresses) {
  for (size_t k = 0; k < job.columns.size(); ++k) job.columns[k].address = addresses.writes[k];
  job.scratch = addresses.scratch;
  return job;
}

}  // namespace reprise

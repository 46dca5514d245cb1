// A checked `sort` node: a stable sort, in place, of the rows of several arrays by some of them.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "server/backend/operation.h"
#include "server/ops/sort/sort_job.h"

namespace reprise {

struct Sort : Operation {
  struct Column {
    std::string name;
    Type type;
    Shape shape;
  };

  std::string_view Name() const override { return "sort"; }
  std::string Describe() const override;
  absl::StatusOr<std::shared_ptr<const CpuTask>> ForCpu(const Sizes& sizes) const override;
  absl::StatusOr<std::shared_ptr<const CudaTask>> ForCuda(const Sizes& sizes,
                                                          cuda::Toolkit& toolkit) const override;

  std::vector<Column> columns;  // what the call writes, in the same order
  std::vector<SortJob::Key> keys;
  int begin_bit = 0;
  int end_bit = 0;
};

// `name` is that of the key's column.
absl::Status RequireInsideRow(const SortJob::Key& key, std::string_view name, int64_t row_bytes);

}  // namespace reprise

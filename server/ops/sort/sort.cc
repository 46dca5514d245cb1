#include "server/ops/sort/sort.h"

#include <utility>

#include "absl/strings/str_join.h"
#include "server/ops/sort/cpu.h"
#include "server/ops/sort/cuda.h"

namespace reprise {
namespace {

absl::StatusOr<SortJob> JobFor(const Sort& sort, const Sizes& sizes) {
  SortJob job = {.keys = sort.keys, .begin_bit = sort.begin_bit, .end_bit = sort.end_bit};
  for (const auto& [name, type, shape] : sort.columns) {
    job.rows = *sizes.dims[shape[0]];
    job.columns.push_back(
        {.row_bytes = sizes.Elements({shape.begin() + 1, shape.end()}) * SizeOf(type)});
  }
  for (const SortJob::Key& key : sort.keys) {
    RETURN_IF_ERROR(
        RequireInsideRow(key, sort.columns[key.column].name, job.columns[key.column].row_bytes));
  }
  return job;
}

}  // namespace

std::string Sort::Describe() const {
  const auto name = [](std::string* out, const Column& column) { out->append(column.name); };
  const int bits = end_bit - begin_bit;
  return absl::StrCat("radix sort of ", absl::StrJoin(columns, ", ", name), " by ", bits,
                      bits == 1 ? " bit" : " bits", " of ", keys.size(),
                      keys.size() == 1 ? " key" : " keys");
}

absl::StatusOr<std::shared_ptr<const CpuTask>> Sort::ForCpu(const Sizes& sizes) const {
  ASSIGN_OR_RETURN(SortJob job, JobFor(*this, sizes));
  return NewCpuSort(std::move(job));
}

absl::StatusOr<std::shared_ptr<const CudaTask>> Sort::ForCuda(const Sizes& sizes,
                                                              cuda::Toolkit& toolkit) const {
  ASSIGN_OR_RETURN(SortJob job, JobFor(*this, sizes));
  return cuda::NewCudaSort(toolkit, std::move(job));
}

absl::Status RequireInsideRow(const SortJob::Key& key, std::string_view name, int64_t row_bytes) {
  if (key.byte_offset + SizeOf(key.type) <= row_bytes) return absl::OkStatus();
  return Invalid("the ", NameOf(key.type), " field at byte_offset ", key.byte_offset,
                 " is outside the ", row_bytes, " bytes of a row of ", Quoted(name));
}

}  // namespace reprise

#include "server/ops/sort/cuda.h"

#include <algorithm>
#include <bit>
#include <numeric>
#include <string>
#include <utility>
#include <variant>

#include "absl/base/thread_annotations.h"
#include "absl/synchronization/mutex.h"
#include "server/backend/cuda/chain.h"
#include "server/backend/cuda/code.h"
#include "server/backend/cuda/toolkit.h"
#include "server/ops/sort/cuda_plan.h"
#include "server/ops/sort/kernels/arguments.h"
#include "server/ops/sort/kernels/source.h"
#include "server/ops/sort/packing.h"
#include "server/ops/sort/radix_sorts.h"

namespace reprise::cuda {
namespace {

constexpr int kThreadsPerBlock = 256;
constexpr int64_t kWidestUnit = 16;

// Those of server/ops/sort/kernels/kernels.cuh, as LoadCode numbers them.
enum SortKernel { kPack, kGather, kCopy };

// What all sorts on a device have in common. Thread-safe.
class Sorter {
 public:
  explicit Sorter(const Toolkit& toolkit) : toolkit_(toolkit), cub_(toolkit.device()) {}

  const DeviceLimits& limits() const { return toolkit_.limits(); }
  RadixSorts& cub() { return cub_; }

  // Loads the kernels on first use.
  absl::StatusOr<const CudaCode*> LoadCode() {
    const absl::MutexLock lock(mutex_);
    if (!code_) {
      const Device& device = toolkit_.device();
      const int architecture = toolkit_.architecture();
      const auto compile = [&] { return device.Enter().compile(kSortSource, architecture); };
      const auto load = [&](const std::string& image) {
        return CudaCode::Load(device, image, {"sort_pack", "sort_gather", "sort_copy"});
      };
      ASSIGN_OR_RETURN(
          code_, toolkit_.cache().Get(Toolchain(device, architecture), kSortSource, compile, load));
    }
    return static_cast<const CudaCode*>(code_.get());
  }

 private:
  const Toolkit& toolkit_;
  RadixSorts cub_;
  absl::Mutex mutex_;
  std::shared_ptr<const Code> code_ ABSL_GUARDED_BY(mutex_);
};

// Appends the nodes of one sort.
class SortNodes {
 public:
  SortNodes(Sorter& sorter, const CudaCode& code, Chain& chain, const SortJob& job)
      : sorter_(sorter), code_(code), chain_(chain), job_(job) {}

  absl::Status Add(const DirectSort& plan) {
    sorting::RadixSort sort = plan.sort;
    void* keys = sort.keys.current;
    void* values = sort.values.current;
    const int64_t key_bytes = job_.rows * SizeOf(job_.keys[0].type);
    RETURN_IF_ERROR(AddCopy(keys, keys, key_bytes, plan.flip));
    RETURN_IF_ERROR(AddRadixSort(sort));
    RETURN_IF_ERROR(AddCopy(keys, sort.keys.current, key_bytes, plan.flip));
    return AddCopy(values, sort.values.current, job_.rows * sort.value_bytes, 0);
  }

  absl::Status Add(const PackedSort& plan) {
    sorting::DoubleBuffer order = plan.order;
    bool first = true;
    for (const auto& [packed, packed_bytes, planned] : plan.passes) {
      const sorting::PackArguments pack = {
          packed, planned.keys.current, static_cast<unsigned*>(order.current),
          rows(), packed_bytes,         /*start_order=*/std::exchange(first, false)};
      RETURN_IF_ERROR(AddKernel(kPack, job_.rows, pack));
      sorting::RadixSort sort = planned;
      sort.values = order;
      RETURN_IF_ERROR(AddRadixSort(sort));
      order = sort.values;
    }
    for (const SortJob::Column& column : job_.columns) {
      if (column.row_bytes == 0) continue;
      RETURN_IF_ERROR(AddPermute(column, order.current, plan.staging));
    }
    return absl::OkStatus();
  }

 private:
  sorting::Bits rows() const { return job_.rows; }

  absl::Status AddPermute(const SortJob::Column& column, const void* order, void* staging) {
    void* data = std::bit_cast<void*>(column.address);
    const int unit = column.row_bytes % 4 == 0 ? std::gcd(column.row_bytes, kWidestUnit) : 1;
    const sorting::Bits units = column.row_bytes / unit;
    const sorting::GatherArguments gather = {staging, data,  static_cast<const unsigned*>(order),
                                             rows(),  units, unit};
    RETURN_IF_ERROR(AddKernel(kGather, rows() * units, gather));
    return AddCopy(data, staging, job_.rows * column.row_bytes, 0);
  }

  // Adds nothing where nothing would change.
  absl::Status AddCopy(void* target, const void* source, sorting::Bits bytes, sorting::Bits flip) {
    if (bytes == 0 || (target == source && flip == 0)) return absl::OkStatus();
    return AddKernel(kCopy, (bytes + kWidestUnit - 1) / kWidestUnit,
                     sorting::CopyArguments{target, source, bytes, flip});
  }

  absl::Status AddRadixSort(sorting::RadixSort& sort) {
    return chain_.AddForeign([&](CUgraphNode after) -> absl::StatusOr<CUgraphNode> {
      sort.graph = chain_.graph();
      sort.tail = after;
      RETURN_IF_ERROR(sorter_.cub().Call(sort));
      return sort.tail;
    });
  }

  template <typename Arguments>
  absl::Status AddKernel(SortKernel kernel, int64_t items, Arguments arguments) {
    const DeviceLimits& limits = sorter_.limits();
    const unsigned threads = std::min(kThreadsPerBlock, limits.threads_per_block);
    const int64_t resident = int64_t{limits.processors} * code_.ResidentBlocks(kernel, threads);
    const unsigned blocks = std::min((items + threads - 1) / threads, resident);
    void* argument = &arguments;
    return chain_.AddKernel(code_.kernel(kernel), {blocks, 1, 1}, {threads, 1, 1}, 0, &argument);
  }

  Sorter& sorter_;
  const CudaCode& code_;
  Chain& chain_;
  const SortJob& job_;
};

class CudaSort : public CudaTask {
 public:
  CudaSort(Sorter& sorter, SortJob job, int64_t scratch_bytes)
      : sorter_(sorter), job_(std::move(job)), scratch_bytes_(scratch_bytes) {}

  int64_t scratch_bytes() const override { return scratch_bytes_; }

  absl::Status Append(Chain& chain, const CallAddresses& addresses) const override {
    // CUB follows one node. Joining whatever the sizes keeps that part of the topology the same.
    RETURN_IF_ERROR(chain.Join());
    if (MovesNothing(job_)) return absl::OkStatus();
    const SortJob job = Placed(job_, addresses);
    ASSIGN_OR_RETURN(const SortPlan plan, PlanSort(sorter_.cub(), job));
    ASSIGN_OR_RETURN(const CudaCode* code, sorter_.LoadCode());
    SortNodes nodes(sorter_, *code, chain, job);
    return std::visit([&](const auto& method) { return nodes.Add(method); }, plan.method);
  }

 private:
  Sorter& sorter_;
  const SortJob job_;
  const int64_t scratch_bytes_;
};

}  // namespace

absl::StatusOr<std::shared_ptr<const CudaTask>> NewCudaSort(Toolkit& toolkit, SortJob job) {
  auto& sorter = toolkit.Shared<Sorter>();
  int64_t scratch_bytes = 0;
  if (!MovesNothing(job)) {
    ASSIGN_OR_RETURN(const SortPlan plan, PlanSort(sorter.cub(), job));
    scratch_bytes = plan.scratch_bytes;
  }
  return std::make_shared<const CudaSort>(sorter, std::move(job), scratch_bytes);
}

}  // namespace reprise::cuda

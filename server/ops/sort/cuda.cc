#include "server/ops/sort/cuda.h"

#include <algorithm>
#include <bit>
#include <numeric>
#include <utility>

#include "kernels/sort/arguments.h"
#include "kernels/sort/source.h"
#include "server/ops/sort/cuda_plan.h"
#include "server/ops/sort/packing.h"

namespace reprise::cuda {
namespace {

constexpr int kThreadsPerBlock = 256;
constexpr int64_t kWidestUnit = 16;

// Those of kernels/sort/kernels.cuh, as LoadCode numbers them.
enum SortKernel { kPack, kGather, kCopy };

// Appends the nodes of one sort, each after the last.
class SortChain {
 public:
  SortChain(const Device& device, const DeviceLimits& limits, const CudaCode& code, RadixSorts& cub,
            CUgraph graph, CUgraphNode after, const SortJob& job)
      : device_(device),
        limits_(limits),
        code_(code),
        cub_(cub),
        graph_(graph),
        job_(job),
        tail_(after) {}

  CUgraphNode tail() const { return tail_; }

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
    for (const auto& [word, word_bytes, planned] : plan.passes) {
      const sorting::PackArguments pack = {
          word,   planned.keys.current, static_cast<unsigned*>(order.current),
          rows(), word_bytes,           /*start_order=*/std::exchange(first, false)};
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
    sort.graph = graph_;
    sort.tail = tail_;
    RETURN_IF_ERROR(cub_.Call(sort));
    tail_ = sort.tail;
    return absl::OkStatus();
  }

  template <typename Arguments>
  absl::Status AddKernel(SortKernel kernel, int64_t items, Arguments arguments) {
    const int threads = std::min(kThreadsPerBlock, limits_.threads_per_block);
    const int64_t resident = int64_t{limits_.processors} * code_.ResidentBlocks(kernel, threads);
    void* argument = &arguments;
    CUDA_KERNEL_NODE_PARAMS params{};
    params.func = code_.kernel(kernel);
    params.gridDimX = std::min((items + threads - 1) / threads, resident);
    params.blockDimX = threads;
    params.gridDimY = params.gridDimZ = params.blockDimY = params.blockDimZ = 1;
    params.kernelParams = &argument;
    CUgraphNode before = tail_;
    return REPRISE_CU(device_, cuGraphAddKernelNode, &tail_, graph_,
                      before != nullptr ? &before : nullptr, before != nullptr ? 1 : 0, &params);
  }

  const Device& device_;
  const DeviceLimits& limits_;
  const CudaCode& code_;
  RadixSorts& cub_;
  CUgraph graph_;
  const SortJob& job_;
  CUgraphNode tail_;
};

}  // namespace

absl::StatusOr<int64_t> Sorter::ScratchBytes(const SortJob& job) const {
  if (MovesNothing(job)) return 0;
  ASSIGN_OR_RETURN(const SortPlan plan, PlanSort(cub_, job));
  return plan.scratch_bytes;
}

absl::StatusOr<CUgraphNode> Sorter::Append(CUgraph graph, CUgraphNode after,
                                           const SortJob& job) const {
  if (MovesNothing(job)) return nullptr;
  ASSIGN_OR_RETURN(const SortPlan plan, PlanSort(cub_, job));
  ASSIGN_OR_RETURN(const CudaCode* code, LoadCode());
  SortChain chain(device_, limits_, *code, cub_, graph, after, job);
  RETURN_IF_ERROR(std::visit([&](const auto& method) { return chain.Add(method); }, plan.method));
  return chain.tail();
}

absl::StatusOr<const CudaCode*> Sorter::LoadCode() const {
  const std::lock_guard lock(mutex_);
  if (!code_) {
    const auto compile = [&] { return device_.Enter().compile(kSortSource, architecture_); };
    const auto load = [&](const std::string& image) {
      return CudaCode::Load(device_, image, {"sort_pack", "sort_gather", "sort_copy"});
    };
    ASSIGN_OR_RETURN(code_,
                     cache_.Get(Toolchain(device_, architecture_), kSortSource, compile, load));
  }
  return static_cast<const CudaCode*>(code_.get());
}

}  // namespace reprise::cuda

#include "server/ops/dense/dense.h"

#include <algorithm>
#include <array>
#include <bit>
#include <string>
#include <utility>

#include "absl/strings/str_cat.h"
#include "server/backend/cuda/chain.h"
#include "server/backend/cuda/toolkit.h"
#include "server/base/status.h"
#include "server/ops/dense/cusolver.h"
#include "server/ops/dense/lapack.h"

namespace reprise {
namespace {

using dense::Call;

// By Call::Kind.
constexpr std::array<std::string_view, 6> kFactorisations = {"solve",  "cholesky", "reflect",
                                                             "expand", "eigh",     "svd"};

struct Batch {
  Call call;
  int64_t count;

  Call At(const CallAddresses& addresses, int64_t item, uint64_t work) const {
    Call one = call;
    for (size_t k = 1; k < addresses.writes.size(); ++k)
      one.arrays.at(k - 1) =
          std::bit_cast<void*>(addresses.writes[k] + item * call.ArrayBytes().at(k - 1));
    one.info = std::bit_cast<int32_t*>(addresses.writes[0]) + item;
    one.work = std::bit_cast<void*>(work);
    return one;
  }
};

class LapackTask : public CpuTask {
 public:
  explicit LapackTask(const Batch& batch)
      : batch_(batch), work_bytes_((dense::LapackWorkBytes(batch.call) + 63) / 64 * 64) {}

  int64_t scratch_bytes() const override {
    return std::min(batch_.count, kMostThreads) * work_bytes_;
  }

  void Run(const CallAddresses& addresses, CpuThreads& threads) const override {
    const int parts = std::min<int64_t>({batch_.count, kMostThreads, threads.count()});
    if (parts == 0) return;
    threads.Run(parts, [&](int part) {
      for (int64_t item = part; item < batch_.count; item += parts)
        dense::RunLapack(batch_.At(addresses, item, addresses.scratch + part * work_bytes_));
    });
  }

 private:
  static constexpr int64_t kMostThreads = 32;
  const Batch batch_;
  const int64_t work_bytes_;
};

class CusolverTask : public CudaTask {
 public:
  CusolverTask(cuda::Toolkit& toolkit, const Batch& batch) : toolkit_(toolkit), batch_(batch) {}

  absl::Status Measure() {
    dense::SolverRequest request = {batch_.call};
    RETURN_IF_ERROR(Send(request));
    work_bytes_ = request.work_bytes;
    return absl::OkStatus();
  }

  int64_t scratch_bytes() const override { return work_bytes_; }

  absl::Status Append(cuda::Chain& chain, const CallAddresses& addresses) const override {
    for (int64_t item = 0; item < batch_.count; ++item) {
      RETURN_IF_ERROR(chain.AddForeign([&](CUgraphNode after) -> absl::StatusOr<CUgraphNode> {
        dense::SolverRequest request = {batch_.At(addresses, item, addresses.scratch), work_bytes_,
                                        chain.graph(), after};
        RETURN_IF_ERROR(Send(request));
        return request.tail;
      }));
    }
    return absl::OkStatus();
  }

 private:
  absl::Status Send(dense::SolverRequest& request) const {
    const Call& call = request.call;
    return toolkit_.CallLibrary(
        "factorisation",
        {call.kind, call.complex, call.rows, call.columns, call.count, request.graph != nullptr},
        dense::CaptureFactorisation, request);
  }

  cuda::Toolkit& toolkit_;
  const Batch batch_;
  int64_t work_bytes_ = 0;
};

class Factorisation : public Operation {
 public:
  Factorisation(Call::Kind kind, std::vector<Symbol> arrays)
      : kind_(kind), arrays_(std::move(arrays)) {}

  std::string_view Name() const override { return "factorisation"; }
  std::string Describe() const override {
    return absl::StrCat("a dense factorisation by a library: ", kFactorisations.at(kind_));
  }

  absl::StatusOr<std::shared_ptr<const CpuTask>> ForCpu(const Sizes& sizes) const override {
    ASSIGN_OR_RETURN(const Batch batch, BatchOf(sizes));
    return std::make_shared<const LapackTask>(batch);
  }

  absl::StatusOr<std::shared_ptr<const CudaTask>> ForCuda(const Sizes& sizes,
                                                          cuda::Toolkit& toolkit) const override {
    ASSIGN_OR_RETURN(const Batch batch, BatchOf(sizes));
    auto task = std::make_shared<CusolverTask>(toolkit, batch);
    RETURN_IF_ERROR(task->Measure());
    return task;
  }

 private:
  // The libraries check nothing, so this does.
  absl::StatusOr<Batch> BatchOf(const Sizes& sizes) const {
    const std::vector<int64_t> shape = sizes.Of(arrays_.at(1).shape);
    const size_t counted = kind_ == Call::kSolve ? 3 : 2;
    const int64_t count = kind_ == Call::kSolve || kind_ == Call::kExpand
                              ? sizes.Of(arrays_.at(counted).shape).at(1)
                              : 0;
    const int64_t rows = shape.at(2);
    const int64_t columns = shape[1];
    const Batch batch = {{kind_, shape.size() == 4, static_cast<int>(rows),
                          static_cast<int>(columns), static_cast<int>(count)},
                         shape[0]};
    const bool square = kind_ == Call::kSolve || kind_ == Call::kCholesky || kind_ == Call::kEigh;
    bool suits = std::min(rows, columns) > 0 && std::min(rows, columns) <= 1 << 13 &&
                 std::max(columns, count) <= (1 << 28) / rows && (!square || rows == columns) &&
                 (kind_ != Call::kExpand || (count <= columns && columns <= rows));
    for (size_t k = 0; suits && k <= batch.call.arrays.size(); ++k) {
      const int64_t bytes =
          k < arrays_.size() ? sizes.Elements(arrays_[k].shape) * SizeOf(arrays_[k].type) : 0;
      suits = bytes == batch.count * (k == 0 ? 4 : batch.call.ArrayBytes().at(k - 1));
    }
    if (!suits) return absl::InternalError("the arrays do not suit the factorisation");
    return batch;
  }

  const Call::Kind kind_;
  const std::vector<Symbol> arrays_;
};

}  // namespace

std::shared_ptr<const Operation> NewFactorisation(std::string_view name,
                                                  const std::vector<Symbol>& arrays) {
  const auto* const found = std::ranges::find(kFactorisations, name);
  if (found == kFactorisations.end()) return nullptr;
  return std::make_shared<const Factorisation>(
      static_cast<Call::Kind>(found - kFactorisations.begin()), arrays);
}

}  // namespace reprise

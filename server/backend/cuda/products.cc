#include "server/backend/cuda/products.h"

#include <algorithm>
#include <bit>
#include <set>
#include <tuple>

#include "server/backend/cuda/chain.h"
#include "server/backend/cuda/cublas.h"

namespace reprise::cuda {
namespace {

// cuBLAS loads a kernel when it first picks it, which waits for all running work. So the first call
// for each shape is made between time slices.
class Shapes {
 public:
  explicit Shapes(Toolkit&) {}

  bool IsNew(const ProductRequest& r) {
    constexpr size_t kMostRemembered = 4096;
    const absl::MutexLock lock(mutex_);
    if (seen_.size() == kMostRemembered) seen_.clear();
    return seen_.emplace(r.rows, r.columns, r.terms, r.left_transposed, r.right_transposed).second;
  }

 private:
  absl::Mutex mutex_;
  std::set<std::tuple<int64_t, int64_t, int64_t, bool, bool>> seen_ ABSL_GUARDED_BY(mutex_);
};

class ProductTask : public CudaTask {
 public:
  ProductTask(Toolkit& toolkit, const ProductRequest& shape) : toolkit_(toolkit), shape_(shape) {}

  // What NVIDIA recommends, but no more than the arrays themselves take.
  int64_t scratch_bytes() const override {
    const int64_t arrays =
        8 * (shape_.terms * (shape_.rows + shape_.columns) + shape_.rows * shape_.columns);
    return std::clamp<int64_t>(arrays >> 20, 1, toolkit_.architecture() >= 90 ? 32 : 4) << 20;
  }

  absl::Status Append(Chain& chain, const CallAddresses& addresses) const override {
    ProductRequest request = shape_;
    request.left = std::bit_cast<const double*>(addresses.reads[0]);
    request.right = std::bit_cast<const double*>(addresses.reads[1]);
    request.result = std::bit_cast<double*>(addresses.writes[0]);
    request.workspace = std::bit_cast<void*>(addresses.scratch);
    request.workspace_bytes = scratch_bytes();
    request.graph = chain.graph();
    return chain.AddForeign([&](CUgraphNode after) -> absl::StatusOr<CUgraphNode> {
      request.tail = after;
      absl::Status status;
      const auto call = [&] {
        status = toolkit_.device().CallLibrary("dense_product", CaptureProduct, request);
      };
      toolkit_.Shared<Shapes>().IsNew(request) ? toolkit_.device().gate().Now(call) : call();
      RETURN_IF_ERROR(status);
      return request.tail;
    });
  }

 private:
  Toolkit& toolkit_;
  const ProductRequest shape_;
};

}  // namespace

std::shared_ptr<const CudaTask> NewProductTask(Toolkit& toolkit, const DenseProduct& product,
                                               const Sizes& sizes) {
  return std::make_shared<const ProductTask>(
      toolkit, ProductRequest{*sizes.dims[product.rows], *sizes.dims[product.columns],
                              *sizes.dims[product.terms], product.left_transposed,
                              product.right_transposed});
}

}  // namespace reprise::cuda

#include "server/backend/cuda/products.h"

#include <algorithm>
#include <bit>

#include "server/backend/cuda/chain.h"
#include "server/backend/cuda/cublas.h"

namespace reprise::cuda {
namespace {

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
      RETURN_IF_ERROR(toolkit_.CallLibrary("dense_product",
                                           {shape_.rows, shape_.columns, shape_.terms,
                                            shape_.left_transposed, shape_.right_transposed},
                                           CaptureProduct, request));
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

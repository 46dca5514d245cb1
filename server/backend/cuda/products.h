// The task of a DenseProduct.
#pragma once

#include <memory>

#include "server/backend/cuda/toolkit.h"
#include "server/backend/operation.h"
#include "server/compiler/ir/array/dense_product.h"

namespace reprise::cuda {

std::shared_ptr<const CudaTask> NewProductTask(Toolkit& toolkit, const DenseProduct& product,
                                               const Sizes& sizes);

}  // namespace reprise::cuda

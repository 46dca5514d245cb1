// Between buffers and a workshop's arrays. All of these throw WorkFailure.
#pragma once

#include <memory>
#include <span>
#include <utility>

#include "server/backend/set_up.h"
#include "server/runtime/buffer.h"

namespace reprise {

inline void Must(absl::Status status) {
  if (!status.ok()) throw WorkFailure{std::move(status)};
}
template <typename T>
T Must(absl::StatusOr<T> result) {
  Must(result.status());
  return *std::move(result);
}

// Of any type. A complex number gives two.
Charged<double> DownloadValues(Queue& queue, Workshop& shop, const Buffer& buffer);
void DownloadPattern(Queue& queue, Workshop& shop, const SparsePattern& pattern,
                     Csr<double>& matrix);
// Its values are 0.
std::shared_ptr<Buffer> NewMatrix(Queue& queue, ElementType type, int64_t width,
                                  std::span<const int32_t> offsets,
                                  std::span<const int32_t> columns);

}  // namespace reprise

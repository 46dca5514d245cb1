#include "server/runtime/buffer.h"

#include <algorithm>
#include <cstring>
#include <utility>

#include "server/compiler/ir/limits.h"

namespace reprise {

absl::StatusOr<std::shared_ptr<Buffer>> Buffer::Create(Queue& queue, ElementType type,
                                                       std::vector<int64_t> shape,
                                                       std::optional<PatternFormat> sparse) {
  if (shape.size() > kMaxAxes)
    return Invalid("a buffer has at most ", kMaxAxes, " axes, not ", shape.size());
  auto buffer = std::make_shared<Buffer>();
  if (sparse) {
    ASSIGN_OR_RETURN(buffer->pattern_, SparsePattern::Create(queue, shape, *sparse));
  }
  ASSIGN_OR_RETURN(const int64_t bytes,
                   CheckedBytes(sparse ? std::vector{sparse->nonzeros} : shape, type.type));
  ASSIGN_OR_RETURN(buffer->values_, queue.Allocate(type.complex ? 2 * bytes : bytes));
  buffer->type_ = type;
  buffer->shape_ = std::move(shape);
  return buffer;
}

std::vector<int64_t> Buffer::stored_shape() const {
  std::vector<int64_t> shape = shape_;
  if (type_.complex && !pattern_) shape.push_back(2);
  return shape;
}

absl::StatusOr<uint64_t> Buffer::AddressOf(uint64_t offset, uint64_t size) const {
  RETURN_IF_ERROR(CheckRange(offset, size, values_->bytes));
  return values_->address + offset;
}

absl::Status Buffer::Fill(Queue& queue, uint64_t bits) {
  Touch();
  if (bits == 0 || values_->bytes == 0) return queue.Zero(values_->address, values_->bytes);
  // One page comes from the host, and the device doubles it.
  std::vector<std::byte> page(std::min<int64_t>(values_->bytes, 1 << 16));
  const size_t size = SizeOf(type_.type);
  for (size_t at = 0; at < page.size(); at += type_.complex ? 2 * size : size)
    std::memcpy(&page[at], &bits, size);
  RETURN_IF_ERROR(queue.Write(values_->address, page));
  for (int64_t done = page.size(); done < values_->bytes; done *= 2) {
    RETURN_IF_ERROR(queue.Copy(values_->address + done, values_->address,
                               std::min(done, values_->bytes - done)));
  }
  return absl::OkStatus();
}

}  // namespace reprise

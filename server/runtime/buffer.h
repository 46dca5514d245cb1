// A dense array or a sparse matrix on the device.
#pragma once

#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "server/backend/backend.h"
#include "server/runtime/pattern.h"

namespace reprise {

// For one thread at a time, and one queue.
class Buffer {
 public:
  // Of zeros. With `sparse` it is a matrix whose pattern is still to be written.
  static absl::StatusOr<std::shared_ptr<Buffer>> Create(
      Queue& queue, ElementType type, std::vector<int64_t> shape,
      std::optional<PatternFormat> sparse = std::nullopt);

  ElementType type() const { return type_; }
  const std::vector<int64_t>& shape() const { return shape_; }
  // With the axis of the two parts, if it is dense and complex, as a Symbol has it.
  std::vector<int64_t> stored_shape() const;
  const Allocation& values() const { return *values_; }
  // Null for a dense array.
  SparsePattern* pattern() const { return pattern_.get(); }

  // The address of a range of the values, in bytes, if it is inside them.
  absl::StatusOr<uint64_t> AddressOf(uint64_t offset, uint64_t size) const;
  // `bits` is as Encode gives it, of a real number.
  absl::Status Fill(Queue& queue, uint64_t bits);
  // Whoever may change the values touches it, which gives it a new version.
  void Touch() { ++version_; }
  uint64_t version() const { return version_; }

 private:
  ElementType type_;
  uint64_t version_ = 0;
  std::vector<int64_t> shape_;
  Memory values_;
  std::unique_ptr<SparsePattern> pattern_;
};

}  // namespace reprise

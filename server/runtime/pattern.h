// Where a sparse matrix has entries. Kernels trust it, so it is validated on the daemon's own copy
// and never changes afterwards.
#pragma once

#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "server/backend/backend.h"

namespace reprise {

struct DeviceLayout;

// How a client sends a pattern.
struct PatternFormat {
  int64_t nonzeros = 0;
  Type index_type = Type::kI32;
  int base = 0;
  bool force_wide = false;  // keep 64-bit indices although 32 bits would do
};

// Compressed rows on the device, counted from 0.
struct DeviceRows {
  Memory offsets;
  Memory columns;
  Memory order;      // of a transpose: which entry of the matrix each entry is
  Memory long_rows;  // I64: those with more than `threshold` entries
  int64_t threshold = 0;

  // What layouts.h has found for it.
  std::weak_ptr<const DeviceLayout> layout;
  bool best_as_rows = false;
};

// OUT_OF_RANGE unless `size` bytes at `offset` are within `total`.
absl::Status CheckRange(uint64_t offset, uint64_t size, uint64_t total);

// Written, then sealed, then used. For one thread at a time.
class SparsePattern {
 public:
  // Its copies on the host are charged to `queue`.
  static absl::StatusOr<std::unique_ptr<SparsePattern>> Create(Queue& queue,
                                                               const std::vector<int64_t>& shape,
                                                               PatternFormat format);

  // `part` is kOffsets or kColumns. Each is written from start to end. `data` is only copied.
  absl::Status Append(Part part, uint64_t offset, std::span<const std::byte> data);
  absl::Status Seal(Queue& queue);

  int64_t nonzeros() const { return format_.nonzeros; }
  // Needs it sealed.
  const DeviceRows& rows() const { return *rows_; }
  bool wide() const { return wide_; }
  bool sealed() const { return rows_.has_value(); }

  // These need it sealed. The transpose is made on first use.
  absl::StatusOr<DeviceRows*> Rows(Queue& queue, bool transposed);
  // A part, read back, is I64.
  absl::Status CheckRead(Part part, uint64_t offset, uint64_t size) const;
  absl::Status Read(Queue& queue, Part part, uint64_t offset, std::span<std::byte> data) const;

 private:
  int64_t Count(Part part) const {
    return part == Part::kOffsets ? row_count_ + 1 : format_.nonzeros;
  }
  template <typename Index>
  absl::Status SealAs(Queue& queue);
  template <typename Index>
  absl::Status Transpose(Queue& queue);

  int64_t row_count_ = 0;
  int64_t column_count_ = 0;
  PatternFormat format_;
  bool wide_ = false;
  HostCharge sent_charge_;
  std::vector<std::byte> sent_offsets_;
  std::vector<std::byte> sent_columns_;
  std::optional<DeviceRows> rows_;
  std::optional<DeviceRows> transpose_;
};

}  // namespace reprise

#include "server/runtime/pattern.h"

#include <algorithm>
#include <cstring>
#include <limits>
#include <numeric>
#include <utility>

#include "server/runtime/device_vectors.h"

namespace reprise {
namespace {

// A team may step a block's width past a row's end.
constexpr int64_t kNarrowLimit = std::numeric_limits<int32_t>::max() - kMaxBlockThreads;

const char* NameOf(Part part) { return part == Part::kOffsets ? "row offsets" : "column indices"; }

int64_t IndexAt(std::span<const std::byte> bytes, int size, int64_t position) {
  int32_t narrow = 0;
  int64_t wide = 0;
  if (size == sizeof(narrow)) {
    std::memcpy(&narrow, &bytes[position * size], sizeof(narrow));
    return narrow;
  }
  std::memcpy(&wide, &bytes[position * size], sizeof(wide));
  return wide;
}

template <typename Index>
absl::StatusOr<DeviceRows> UploadRows(Queue& queue, const std::vector<Index>& offsets,
                                      const std::vector<Index>& columns,
                                      const std::vector<Index>& order) {
  DeviceRows rows;
  rows.threshold = LongRowThreshold(offsets.size() - 1, columns.size());
  std::vector<int64_t> long_rows;
  for (size_t row = 0; row + 1 < offsets.size(); ++row) {
    if (offsets[row + 1] - offsets[row] > rows.threshold) long_rows.push_back(row);
  }
  ASSIGN_OR_RETURN(rows.offsets, Upload(queue, offsets));
  ASSIGN_OR_RETURN(rows.columns, Upload(queue, columns));
  ASSIGN_OR_RETURN(rows.order, Upload(queue, order));
  ASSIGN_OR_RETURN(rows.long_rows, Upload(queue, long_rows));
  return rows;
}

}  // namespace

absl::Status CheckRange(uint64_t offset, uint64_t size, uint64_t total) {
  if (offset <= total && size <= total - offset) return absl::OkStatus();
  return absl::OutOfRangeError(absl::StrCat(size, " bytes at offset ", offset,
                                            " are outside the buffer, which has ", total));
}

absl::StatusOr<std::unique_ptr<SparsePattern>> SparsePattern::Create(
    Queue& queue, const std::vector<int64_t>& shape, PatternFormat format) {
  if (shape.size() != 2) return Invalid("a sparse matrix has 2 axes, not ", shape.size());
  if (format.index_type != Type::kI32 && format.index_type != Type::kI64)
    return Invalid("sparse indices are I32 or I64");
  if (format.base != 0 && format.base != 1)
    return Invalid("sparse indices count from 0 or 1, not ", format.base);
  for (int64_t size : {shape[0], shape[1], format.nonzeros})
    RETURN_IF_ERROR(CheckedBytes({size}, Type::kI64).status());
  auto pattern = std::make_unique<SparsePattern>();
  pattern->row_count_ = shape[0];
  pattern->column_count_ = shape[1];
  pattern->format_ = format;
  pattern->wide_ =
      format.force_wide || std::max({shape[0], shape[1], format.nonzeros}) > kNarrowLimit;
  ASSIGN_OR_RETURN(pattern->sent_charge_,
                   queue.Charge((shape[0] + 1 + format.nonzeros) * SizeOf(format.index_type)));
  return pattern;
}

absl::Status SparsePattern::Append(Part part, uint64_t offset, std::span<const std::byte> data) {
  if (sealed())
    return absl::FailedPreconditionError(
        "a sparse matrix's pattern cannot change; upload a new matrix");
  std::vector<std::byte>& sent = part == Part::kOffsets ? sent_offsets_ : sent_columns_;
  if (offset != sent.size())
    return Invalid("the ", NameOf(part), " must be written from start to end");
  RETURN_IF_ERROR(Within(
      NameOf(part), CheckRange(offset, data.size(), Count(part) * SizeOf(format_.index_type))));
  sent.reserve(Count(part) * SizeOf(format_.index_type));
  sent.insert(sent.end(), data.begin(), data.end());
  return absl::OkStatus();
}

absl::Status SparsePattern::Seal(Queue& queue) {
  if (sealed()) return absl::OkStatus();
  const absl::Status status = wide_ ? SealAs<int64_t>(queue) : SealAs<int32_t>(queue);
  RETURN_IF_ERROR(absl::IsInvalidArgument(status) ? Within("malformed CSR matrix", status)
                                                  : status);
  sent_offsets_ = std::vector<std::byte>();
  sent_columns_ = std::vector<std::byte>();
  sent_charge_.reset();
  return absl::OkStatus();
}

template <typename Index>
absl::Status SparsePattern::SealAs(Queue& queue) {
  const int size = SizeOf(format_.index_type);
  const int64_t base = format_.base;
  for (const auto& [part, sent] :
       {std::pair(Part::kOffsets, &sent_offsets_), {Part::kColumns, &sent_columns_}}) {
    if (std::ssize(*sent) != Count(part) * size)
      return Invalid("it needs ", Count(part), " ", NameOf(part), ", but has ",
                     sent->size() / size);
  }
  const auto offset = [&](int64_t row) { return IndexAt(sent_offsets_, size, row); };
  if (offset(0) != base)
    return Invalid("the first row offset is ", offset(0), ", but indices count from ", base);
  for (int64_t row = 0; row < row_count_; ++row) {
    if (offset(row + 1) < offset(row))
      return Invalid("the row offsets fall from ", offset(row), " to ", offset(row + 1), " at row ",
                     row + base);
  }
  if (offset(row_count_) - base != nonzeros()) {
    return Invalid("the last row offset is ", offset(row_count_), ", but there are ", nonzeros(),
                   " entries");
  }
  ASSIGN_OR_RETURN(const HostCharge copies,
                   queue.Charge((row_count_ + 1 + nonzeros()) * sizeof(Index)));
  std::vector<Index> offsets(row_count_ + 1);
  std::vector<Index> columns(nonzeros());
  for (int64_t row = 0; row < row_count_; ++row) {
    offsets[row + 1] = offset(row + 1) - base;
    for (int64_t k = offsets[row]; k < offsets[row + 1]; ++k) {
      const int64_t column = IndexAt(sent_columns_, size, k);
      if (column < base || column - base >= column_count_) {
        return Invalid("row ", row + base, " has column ", column, ", which is outside the ",
                       column_count_, " columns counted from ", base);
      }
      columns[k] = column - base;
    }
  }
  ASSIGN_OR_RETURN(rows_, UploadRows<Index>(queue, offsets, columns, {}));
  return absl::OkStatus();
}

template <typename Index>
absl::Status SparsePattern::Transpose(Queue& queue) {
  ASSIGN_OR_RETURN(const HostCharge copies,
                   queue.Charge((row_count_ + column_count_ + 2 + 3 * nonzeros()) * sizeof(Index)));
  ASSIGN_OR_RETURN(const std::vector<Index> offsets, Download<Index>(queue, rows_->offsets));
  ASSIGN_OR_RETURN(const std::vector<Index> columns, Download<Index>(queue, rows_->columns));
  std::vector<Index> starts(column_count_ + 1);
  for (Index column : columns) ++starts[column];
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  std::vector<Index> rows(columns.size());
  std::vector<Index> order(columns.size());
  for (int64_t row = row_count_; row-- > 0;) {
    for (Index k = offsets[row + 1]; k-- > offsets[row];) {
      const Index slot = --starts[columns[k]];
      rows[slot] = row;
      order[slot] = k;
    }
  }
  ASSIGN_OR_RETURN(transpose_, UploadRows(queue, starts, rows, order));
  return absl::OkStatus();
}

absl::StatusOr<DeviceRows*> SparsePattern::Rows(Queue& queue, bool transposed) {
  if (!transposed) return &*rows_;
  if (!transpose_) {
    RETURN_IF_ERROR(wide_ ? Transpose<int64_t>(queue) : Transpose<int32_t>(queue));
  }
  return &*transpose_;
}

absl::Status SparsePattern::CheckRead(Part part, uint64_t offset, uint64_t size) const {
  if (!sealed()) return absl::FailedPreconditionError("the sparse matrix's pattern is not sealed");
  if (offset % sizeof(int64_t) != 0 || size % sizeof(int64_t) != 0)
    return Invalid("a pattern is read in whole I64 elements");
  return CheckRange(offset, size, Count(part) * sizeof(int64_t));
}

absl::Status SparsePattern::Read(Queue& queue, Part part, uint64_t offset,
                                 std::span<std::byte> data) const {
  const uint64_t address = (part == Part::kOffsets ? rows_->offsets : rows_->columns)->address;
  if (wide_) return queue.Read(address + offset, data);
  std::vector<int32_t> narrow(data.size() / sizeof(int64_t));
  RETURN_IF_ERROR(queue.Read(address + offset / 2, std::as_writable_bytes(std::span(narrow))));
  const std::vector<int64_t> widened(narrow.begin(), narrow.end());
  std::ranges::copy(std::as_bytes(std::span(widened)), data.begin());
  return absl::OkStatus();
}

}  // namespace reprise

// The C interface: buffers.

#include <reprise/reprise.h>

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string_view>

#include "client/c/guard.h"
#include "client/c/handles.h"
#include "client/c/layout.h"
#include "client/c/records.h"
#include "client/c/transfer.h"
#include "client/connection/connection.h"
#include "client/failure.h"

namespace reprise::client {
namespace {

std::unique_ptr<reprise_buffer> Create(reprise_session* session, reprise_type type,
                                       std::span<const int64_t> shape,
                                       const v1::CreateBuffer::Sparse* sparse = nullptr) {
  const auto& connection = Required(session, "the session").connection;
  CheckedTypeSize(type);
  v1::Command command;
  v1::CreateBuffer& create = *command.mutable_create_buffer();
  create.set_type(static_cast<v1::Type>(type));
  create.mutable_shape()->Assign(shape.begin(), shape.end());
  if (sparse != nullptr) *create.mutable_sparse() = *sparse;
  return AdoptBuffer(connection, connection->Call(command).buffer());
}

const reprise_array& CheckedIndices(const reprise_array* array, std::string_view what) {
  const reprise_type type = CheckedArray(array, what).type;
  if (type != REPRISE_I32 && type != REPRISE_I64 && type != REPRISE_U32 && type != REPRISE_U64) {
    Refuse(what, " holds ", reprise_type_name(type), ", not 32- or 64-bit integers");
  }
  return *array;
}

ByteRange All(const reprise_buffer& buffer) {
  return {0, buffer.info->count * CheckedTypeSize(buffer.info->type)};
}

}  // namespace

std::unique_ptr<reprise_buffer> AdoptBuffer(const std::shared_ptr<Connection>& connection,
                                            const v1::BufferInfo& info) {
  return std::unique_ptr<reprise_buffer>(
      new reprise_buffer{{connection, info.handle()}, ToRecord(info)});
}

extern "C" {

reprise_status reprise_buffer_zeros(reprise_session* session, reprise_type type,
                                    const int64_t* shape, size_t rank, reprise_buffer** buffer) {
  return Guard([&] {
    auto& out = Required(buffer, "the output");
    out = Create(session, type, CheckedShape(shape, rank)).release();
  });
}

reprise_status reprise_buffer_upload(reprise_session* session, const reprise_array* values,
                                     const int64_t* shape, size_t rank, reprise_buffer** buffer) {
  return Guard([&] {
    auto& out = Required(buffer, "the output");
    const std::span<const int64_t> extents = CheckedShape(shape, rank);
    CheckFills(CheckedArray(values, "the array"), extents);
    auto made = Create(session, values->type, extents);
    Write(*made, v1::VALUES, WholeRange(*made->info, *values), values->data);
    out = made.release();
  });
}

reprise_status reprise_buffer_upload_csr(reprise_session* session, int64_t rows, int64_t cols,
                                         const reprise_array* row_offsets,
                                         const reprise_array* columns, const reprise_array* values,
                                         int32_t index_base, reprise_buffer** buffer) {
  return Guard([&] {
    auto& out = Required(buffer, "the output");
    const int64_t extents[] = {rows, cols};
    const std::span<const int64_t> shape = CheckedShape(extents, 2);
    if (CheckedIndices(row_offsets, "row_offsets").count != static_cast<uint64_t>(rows) + 1) {
      Refuse("a matrix of ", rows, " rows needs ", static_cast<uint64_t>(rows) + 1,
             " row offsets, not ", row_offsets->count);
    }
    if (CheckedIndices(columns, "columns").count != CheckedArray(values, "values").count) {
      Refuse("the matrix has ", columns->count, " column indices but ", values->count, " values");
    }
    if (index_base != 0 && index_base != 1) Refuse("index_base is ", index_base, ", not 0 or 1");

    const bool narrow = row_offsets->type == REPRISE_I32 && columns->type == REPRISE_I32;
    v1::CreateBuffer::Sparse sparse;
    sparse.set_nonzeros(static_cast<int64_t>(values->count));
    sparse.set_index_type(narrow ? v1::I32 : v1::I64);
    sparse.set_index_base(index_base);
    auto made = Create(session, values->type, shape, &sparse);
    WriteIndices(*made, v1::ROW_OFFSETS, *row_offsets, sparse.index_type());
    WriteIndices(*made, v1::COLUMNS, *columns, sparse.index_type());
    Write(*made, v1::VALUES, WholeRange(*made->info, *values), values->data);
    v1::Command seal;
    seal.mutable_seal_pattern()->set_buffer(made->object.handle());
    session->connection->Call(seal);
    out = made.release();
  });
}

const reprise_buffer_info* reprise_buffer_get_info(const reprise_buffer* buffer) {
  return buffer == nullptr ? nullptr : buffer->info.get();
}

reprise_status reprise_buffer_write(reprise_buffer* buffer, const reprise_array* values) {
  return Guard([&] {
    const reprise_buffer_info& info = *Required(buffer, "the buffer").info;
    const ByteRange range = WholeRange(info, CheckedArray(values, "the array"));
    Write(*buffer, v1::VALUES, range, values->data);
  });
}

reprise_status reprise_buffer_write_rows(reprise_buffer* buffer, int64_t first_row,
                                         const reprise_array* values) {
  return Guard([&] {
    const reprise_buffer_info& info = *Required(buffer, "the buffer").info;
    const ByteRange range = RowRange(info, first_row, CheckedArray(values, "the array"));
    Write(*buffer, v1::VALUES, range, values->data);
  });
}

reprise_status reprise_buffer_read(reprise_buffer* buffer, reprise_type type, void* data,
                                   size_t count) {
  return Guard([&] {
    const reprise_buffer_info& info = *Required(buffer, "the buffer").info;
    const reprise_array array{type, data, count};
    Read(*buffer, v1::VALUES, WholeRange(info, CheckedArray(&array, "the array")), data);
  });
}

reprise_status reprise_buffer_read_rows(reprise_buffer* buffer, int64_t first_row,
                                        reprise_type type, void* data, size_t count) {
  return Guard([&] {
    const reprise_buffer_info& info = *Required(buffer, "the buffer").info;
    const reprise_array array{type, data, count};
    Read(*buffer, v1::VALUES, RowRange(info, first_row, CheckedArray(&array, "the array")), data);
  });
}

reprise_status reprise_buffer_read_pattern(reprise_buffer* buffer, int64_t* row_offsets,
                                           size_t row_offset_count, int64_t* columns,
                                           size_t column_count) {
  return Guard([&] {
    const reprise_buffer_info& info = *Required(buffer, "the buffer").info;
    if (info.sparse == 0) Refuse("the buffer is dense, so it has no pattern");
    if (row_offset_count != static_cast<size_t>(info.shape[0]) + 1 || column_count != info.count) {
      Refuse("the matrix has ", info.shape[0] + 1, " row offsets and ", info.count,
             " column indices, not ", row_offset_count, " and ", column_count);
    }
    Required(row_offsets, "row_offsets");
    if (column_count > 0) Required(columns, "columns");
    Read(*buffer, v1::ROW_OFFSETS, {0, row_offset_count * sizeof(int64_t)}, row_offsets);
    Read(*buffer, v1::COLUMNS, {0, column_count * sizeof(int64_t)}, columns);
  });
}

reprise_status reprise_buffer_copy(reprise_buffer* target, reprise_buffer* source) {
  return Guard([&] {
    const ByteRange to = All(Required(target, "the target"));
    const ByteRange from = All(Required(source, "the source"));
    Copy(*target, to, *source, from);
  });
}

reprise_status reprise_buffer_copy_rows(reprise_buffer* target, int64_t target_row,
                                        reprise_buffer* source, int64_t source_row, int64_t rows) {
  return Guard([&] {
    const ByteRange to = RowRange(*Required(target, "the target").info, target_row, rows);
    const ByteRange from = RowRange(*Required(source, "the source").info, source_row, rows);
    Copy(*target, to, *source, from);
  });
}

reprise_status reprise_buffer_destroy(reprise_buffer* buffer) {
  return Guard([&] { Required(buffer, "the buffer").object.Destroy(); });
}

void reprise_buffer_free(reprise_buffer* buffer) { delete buffer; }

}  // extern "C"
}  // namespace reprise::client

// Arrays on the daemon's device.
#pragma once

#include <reprise/reprise.h>

#include <cstddef>
#include <cstdint>
#include <reprise/array.hpp>
#include <reprise/error.hpp>
#include <reprise/handle.hpp>
#include <vector>

namespace reprise {
inline namespace cxx4 {

// A dense array or a sparse matrix, made by a Session. It keeps its contents between replays.
//
// A row is one step along the first axis of a dense array. The values of a sparse matrix are its
// stored entries, in the order they were uploaded. Nothing is converted: a view must have the
// buffer's type and exactly the elements asked for.
class Buffer : public detail::Handle<reprise_buffer, reprise_buffer_free> {
 public:
  using Handle::Handle;

  Type type() const { return static_cast<Type>(info().type); }
  std::vector<int64_t> shape() const { return {info().shape, info().shape + info().rank}; }
  bool sparse() const { return info().sparse != 0; }
  // How many values it has.
  size_t size() const { return info().count; }

  // Replaces all values; a sparse matrix keeps its pattern. Does not wait.
  void Write(View values) const {
    const reprise_array array = detail::ToC(values);
    detail::Check(reprise_buffer_write(get(), &array));
  }

  // Replaces as many whole rows as `values` holds. Does not wait.
  void WriteRows(int64_t first_row, View values) const {
    const reprise_array array = detail::ToC(values);
    detail::Check(reprise_buffer_write_rows(get(), first_row, &array));
  }

  // Reads all values.
  void Read(MutableView values) const {
    detail::Check(reprise_buffer_read(get(), static_cast<reprise_type>(values.type()),
                                      values.data(), values.size()));
  }
  template <typename T>
  std::vector<T> Read() const {
    std::vector<T> values(size());
    Read(values);
    return values;
  }

  // Reads as many whole rows as `values` holds.
  void ReadRows(int64_t first_row, MutableView values) const {
    detail::Check(reprise_buffer_read_rows(
        get(), first_row, static_cast<reprise_type>(values.type()), values.data(), values.size()));
  }

  // Reads the pattern of a sparse matrix, counted from 0, resizing both vectors.
  void ReadPattern(std::vector<int64_t>& row_offsets, std::vector<int64_t>& columns) const {
    row_offsets.resize(sparse() ? static_cast<size_t>(info().shape[0]) + 1 : 0);
    columns.resize(sparse() ? size() : 0);
    detail::Check(reprise_buffer_read_pattern(get(), row_offsets.data(), row_offsets.size(),
                                              columns.data(), columns.size()));
  }

  // Reads all of a sparse matrix.
  template <typename T>
  CsrMatrix<T> ReadCsr() const {
    CsrMatrix<T> matrix;
    ReadPattern(matrix.row_offsets, matrix.columns);
    matrix.rows = info().shape[0];
    matrix.cols = info().shape[1];
    matrix.values = Read<T>();
    return matrix;
  }

  // Copies, on the device, all values of a buffer with the same type and size(). Does not wait.
  void CopyFrom(const Buffer& source) const {
    detail::Check(reprise_buffer_copy(get(), source.get()));
  }

  // The same for rows of equal length. The ranges must not overlap. Does not wait.
  void CopyRowsFrom(int64_t first_row, const Buffer& source, int64_t source_row,
                    int64_t rows) const {
    detail::Check(reprise_buffer_copy_rows(get(), first_row, source.get(), source_row, rows));
  }

  // Gives the buffer up now, not with the last copy of the handle; it goes once no executable uses
  // it. Commands through any copy then fail with kNotFound. Does not wait.
  void Destroy() const { detail::Check(reprise_buffer_destroy(get())); }

 private:
  const reprise_buffer_info& info() const { return *reprise_buffer_get_info(get()); }
};

}  // namespace cxx4
}  // namespace reprise

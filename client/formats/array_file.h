// Reads and writes arrays as .npy, Matrix Market and numeric text. docs/cli.md has the formats.
//
// Every failure throws FileError. All functions may be called from any thread.
#pragma once

#include <string>
#include <vector>

#include "client/formats/array.h"
#include "client/formats/input_file.h"

namespace reprise::formats {

// What a file is converted to.
struct Declaration {
  // Only its element type counts.
  Values like;
  size_t rank = 0;
  bool sparse = false;
};

template <typename T>
Declaration Dense(size_t rank) {
  return {std::vector<T>(), rank};
}

template <typename T>
Declaration Sparse() {
  return {std::vector<T>(), 2, true};
}

// The file's array in the declared type and layout. Its first bytes, else its extension, tell the
// format, and it may be compressed with gzip. A value that the type cannot hold is refused, and so
// is another rank, except that n by 1 is a vector.
Array ReadArray(const std::string& path, const Declaration& declared, ReadProgress progress = {});

// Refuses a path whose extension names no format that holds this rank, or that cannot be written.
// Leaves no file behind.
void CheckWritable(const std::string& path, size_t rank);

// Refuses to write a sparse matrix of this shape in a dense format, if that would be huge.
void CheckSparseWritable(const std::string& path, const Shape& shape);

// Writes the format that the extension names, whole or not at all. Values read back exactly.
void WriteArray(const std::string& path, const Array& array);

}  // namespace reprise::formats

// Reads and writes arrays in the formats of docs/files.md.
//
// Every failure throws FileError. All functions may be called from any thread.
#pragma once

#include <cstdint>
#include <limits>
#include <string>

#include "client/formats/archives/unpack.h"
#include "client/formats/array.h"
#include "client/formats/declaration.h"

namespace reprise::formats {

inline constexpr int64_t kNoLimit = std::numeric_limits<int64_t>::max();

// The array of FILE or FILE#WHAT in the declared type and layout. Its first bytes, else its
// extension, tell the format. A value that the type cannot hold is refused, and so is another rank,
// except that n by 1 is a vector. So is an array of more than `max_bytes`, as it is read.
Array ReadArray(const std::string& argument, const Declaration& declared,
                const ReadProgress& progress = {}, int64_t max_bytes = kNoLimit);

// Refuses a path whose extension names no format that holds this rank, or that cannot be written.
// Leaves no file behind.
void CheckWritable(const std::string& path, size_t rank);

// Refuses to write a sparse matrix of this shape in a dense format, if that would be huge.
void CheckSparseWritable(const std::string& path, const Shape& shape);

// Writes the format that the extension names, whole or not at all. Values read back exactly.
void WriteArray(const std::string& path, const Array& array);

}  // namespace reprise::formats

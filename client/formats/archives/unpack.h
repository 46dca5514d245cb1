// Compressed files and archives. Nothing is written to disk, and no other program is run.
//
// Every failure throws FileError.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "client/formats/input_file.h"

namespace reprise::formats {

// Told the fraction of a file that has been read, about once a megabyte. It may throw.
using ReadProgress = std::function<void(double)>;

// A file or a pipe, without its gzip, bzip2, xz or zstd compression.
InputFile OpenInput(const std::string& path, int64_t max_bytes, const ReadProgress& progress);

// Whether the unread bytes are tar or zip.
bool IsArchive(InputFile& file);

class Unpacker;

// The regular files in a tar or zip archive, in their order.
class Archive {
 public:
  // `file` must outlive this object.
  explicit Archive(InputFile& file);

  // Moves to the next member and gives its path. After the last, the rest of the file is read,
  // since a compressed file's checksum is at its end.
  std::optional<std::string> Next();

  // The contents of that member, until Next is called. Messages call it `name`.
  InputFile Open(std::string name);

 private:
  InputFile& file_;
  std::shared_ptr<Unpacker> unpacker_;
  int64_t member_bytes_ = 0;
};

}  // namespace reprise::formats

// Reads a file from start to end, through gzip if it is compressed.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "client/formats/number.h"

struct gzFile_s;

namespace reprise::formats {

// Told the fraction of a file that has been read, about once a megabyte.
using ReadProgress = std::function<void(double)>;

// A piece of a file for a message: quoted, escaped and cut short.
std::string Quote(std::string_view text);

// Every failure throws FileError. A returned view lasts until the next call that reads.
class InputFile {
 public:
  explicit InputFile(std::string path, ReadProgress progress = {});

  // The next `size` bytes, or fewer at the end. Peek leaves them to be read again.
  std::string_view Peek(size_t size);
  std::string_view Take(size_t size);

  // The next line without its LF, CRLF or CR, and without a UTF-8 byte-order mark.
  std::optional<std::string_view> NextLine();

  // The number of the line that NextLine returned last, from 1.
  int64_t line() const { return line_; }

  // How many of `promised` items, of at least `item_bytes` each, are safe to allocate in advance.
  int64_t Plausible(int64_t promised, int64_t item_bytes) const;

  // Refuses the file at the current line, or at `line`; 0 is no line.
  [[noreturn]] void Fail(std::string_view cause) const { FailAt(line_, cause); }
  [[noreturn]] void FailAt(int64_t line, std::string_view cause) const;

  // Parses a field of the current line, or refuses the file.
  template <typename T>
  T Number(std::string_view text) const {
    if (const std::optional<T> value = Parse<T>(text)) return *value;
    Fail(Quote(text) +
         (Parse<long double>(text) ? " does not fit in " + TypeName<T>() : " is not a number"));
  }

 private:
  // Reads on, keeping what is unread. False at the end of the file.
  bool Refill();

  std::string path_;
  ReadProgress progress_;
  std::unique_ptr<gzFile_s, int (*)(gzFile_s*)> file_;
  int64_t file_bytes_ = 0;  // 0 for a pipe
  std::string buffer_;
  size_t position_ = 0;
  int64_t line_ = 0;
};

}  // namespace reprise::formats

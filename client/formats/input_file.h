// Reads a file, or a member of an archive, from start to end.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "client/formats/number.h"
#include "client/formats/quote.h"

namespace reprise::formats {

// Gives the next bytes, which last until the next call, or none at the end.
using ByteSource = std::function<std::string_view()>;

// Why Parse<T> does not take `text`.
template <typename T>
std::string NumberProblem(std::string_view text) {
  return Quote(text) +
         (Parse<long double>(text) ? " does not fit in " + TypeName<T>() : " is not a number");
}

// Every failure throws FileError. A returned view lasts until the next call that reads.
class InputFile {
 public:
  // `name` is what the user would type for it. `likely_bytes` is its size, or 0 if that is unknown.
  // `max_bytes` is the limit of CheckSize.
  InputFile(std::string name, ByteSource source, int64_t likely_bytes, int64_t max_bytes);

  const std::string& name() const { return name_; }
  int64_t max_bytes() const { return max_bytes_; }

  // The next `size` bytes, or fewer at the end. Peek leaves them to be read again.
  std::string_view Peek(size_t size);
  std::string_view Take(size_t size);

  // Consumes a byte-order mark. After that of UTF-16, the rest comes as UTF-8.
  void Decode();

  // The next line without its LF, CRLF or CR.
  std::optional<std::string_view> NextLine();

  // The number of the line that NextLine returned last, from 1.
  int64_t line() const { return line_; }

  // Refuses the file if an array with `count` items is past the limit.
  void CheckSize(int64_t count, int64_t item_bytes) const {
    int64_t bytes = 0;
    if (__builtin_mul_overflow(count, item_bytes, &bytes) || bytes > max_bytes_) FailTooLarge();
  }

  // Tells the size of the array's elements, which narrows the limits of a line.
  void ExpectItemsOf(int64_t item_bytes);

  // The most cells that a line may have: those that fit the limit, but from 2^16 to kMaxCells.
  static constexpr size_t kMaxCells = size_t{1} << 26;
  size_t max_cells() const { return max_cells_; }

  // How many of `promised` items, of at least `item_bytes` each, are safe to allocate in advance.
  int64_t Plausible(int64_t promised, int64_t item_bytes) const;

  // Refuses the file at the current line, or at `line`; 0 is no line.
  [[noreturn]] void Fail(std::string_view cause) const { FailAt(line_, cause); }
  [[noreturn]] void FailAt(int64_t line, std::string_view cause) const;

  // Parses a field of the current line, or refuses the file.
  template <typename T>
  T Number(std::string_view text) const {
    if (const std::optional<T> value = Parse<T>(text)) return *value;
    Fail(NumberProblem<T>(text));
  }

 private:
  // Reads on, keeping what is unread. False at the end of the file.
  bool Refill();
  [[noreturn]] void FailTooLarge() const;

  std::string name_;
  ByteSource source_;  // empty once it has ended
  int64_t likely_bytes_;
  int64_t max_bytes_;
  size_t max_cells_ = 0;
  std::string buffer_;
  size_t position_ = 0;
  int64_t line_ = 0;
};

}  // namespace reprise::formats

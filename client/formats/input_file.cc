#include "client/formats/input_file.h"

#include <iconv.h>

#include <algorithm>
#include <cerrno>
#include <memory>
#include <utility>

#include "absl/strings/str_cat.h"
#include "client/formats/array.h"

namespace reprise::formats {
namespace {

constexpr size_t kMaxLineBytes = size_t{1} << 30, kLineBytesPerCell = 64;

ByteSource FromUtf16(const std::shared_ptr<InputFile>& file) {
  iconv_t opened = iconv_open("UTF-8", "UTF-16");
  if (reinterpret_cast<intptr_t>(opened) == -1) file->Fail("this system cannot decode UTF-16");
  return [file, decoder = std::shared_ptr<void>(opened, iconv_close),
          text = std::string()]() mutable -> std::string_view {
    const std::string_view bytes = file->Peek(1 << 16);
    if (bytes.empty()) return {};
    text.resize(2 * bytes.size());
    char *from = const_cast<char*>(bytes.data()), *to = text.data();
    size_t unread = bytes.size(), room = text.size();
    iconv(decoder.get(), &from, &unread, &to, &room);
    if (unread > 0 && room == text.size()) file->Fail("its UTF-16 is damaged or cut short");
    file->Take(bytes.size() - unread);
    return {text.data(), to};
  };
}

}  // namespace

InputFile::InputFile(std::string name, ByteSource source, int64_t likely_bytes, int64_t max_bytes)
    : name_(std::move(name)),
      source_(std::move(source)),
      likely_bytes_(likely_bytes),
      max_bytes_(max_bytes) {
  ExpectItemsOf(1);
}

void InputFile::ExpectItemsOf(int64_t item_bytes) {
  // The least leaves room for titles, and for columns that are not chosen.
  max_cells_ = std::clamp<int64_t>(max_bytes_ / item_bytes, 1 << 16, kMaxCells);
}

bool InputFile::Refill() {
  if (!source_) return false;
  const std::string_view bytes = source_();
  if (bytes.empty()) {
    source_ = nullptr;
    return false;
  }
  buffer_.erase(0, std::exchange(position_, 0));
  buffer_ += bytes;
  return true;
}

std::string_view InputFile::Peek(size_t size) {
  while (buffer_.size() - position_ < size && Refill()) {
  }
  return std::string_view(buffer_).substr(position_, size);
}

std::string_view InputFile::Take(size_t size) {
  const std::string_view bytes = Peek(size);
  position_ += bytes.size();
  return bytes;
}

void InputFile::Decode() {
  const std::string_view mark = Peek(3);
  if (mark == "\xEF\xBB\xBF") {
    position_ += mark.size();
  } else if (mark.starts_with("\xFF\xFE") || mark.starts_with("\xFE\xFF")) {
    const auto encoded = std::make_shared<InputFile>(std::move(*this));
    *this = InputFile(encoded->name_, FromUtf16(encoded), encoded->likely_bytes_ / 2,
                      encoded->max_bytes_);
  }
}

std::optional<std::string_view> InputFile::NextLine() {
  size_t length = 0;
  do {
    const char* start = buffer_.data() + position_;
    const char* end = buffer_.data() + buffer_.size();
    length =
        std::find_if(start + length, end, [](char c) { return c == '\n' || c == '\r'; }) - start;
    if (length > kMaxLineBytes) FailAt(line_ + 1, "this line is longer than 1 GiB");
    if (length > kLineBytesPerCell * max_cells_) {
      FailAt(line_ + 1, "this line is longer than --max-input allows");
    }
  } while (position_ + length == buffer_.size() && Refill());

  const std::string_view text = Peek(length + 3);
  if (text.empty()) return std::nullopt;
  // Python's csv module ends its rows with CR CR LF in a text file on Windows.
  const std::string_view rest = text.substr(length);
  const size_t ending = rest == "\r\r\n" ? 3 : rest.starts_with("\r\n") ? 2 : 1;
  position_ += std::min(length + ending, text.size());
  ++line_;
  return text.substr(0, length);
}

int64_t InputFile::Plausible(int64_t promised, int64_t item_bytes) const {
  return std::min(promised, likely_bytes_ / item_bytes);
}

void InputFile::FailAt(int64_t line, std::string_view cause) const {
  throw FileError(absl::StrCat(name_, line > 0 ? absl::StrCat(":", line) : "", ": ", cause));
}

void InputFile::FailTooLarge() const {
  FailAt(0, absl::StrCat("the array takes more than the ", max_bytes_,
                         " bytes that --max-input allows"));
}

}  // namespace reprise::formats

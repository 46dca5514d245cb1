#include "client/formats/input_file.h"

#include <zlib.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <filesystem>
#include <utility>

#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "client/formats/array.h"

namespace reprise::formats {
namespace {

constexpr unsigned kBlockBytes = 1 << 20;

}  // namespace

std::string Quote(std::string_view text) {
  constexpr size_t kLongest = 40;
  return absl::StrCat("\"", absl::CEscape(text.substr(0, kLongest)),
                      text.size() > kLongest ? "...\"" : "\"");
}

InputFile::InputFile(std::string path, ReadProgress progress)
    : path_(std::move(path)),
      progress_(std::move(progress)),
      file_(gzopen(path_.c_str(), "rbe"), gzclose) {
  if (!file_) Fail(absl::StrCat("cannot open: ", std::strerror(errno)));
  gzbuffer(file_.get(), kBlockBytes / 8);
  std::error_code no_size;
  const auto size = std::filesystem::file_size(path_, no_size);
  if (!no_size) file_bytes_ = static_cast<int64_t>(size);
}

bool InputFile::Refill() {
  buffer_.erase(0, std::exchange(position_, 0));
  const size_t kept = buffer_.size();
  buffer_.resize(kept + kBlockBytes);
  const int got = gzread(file_.get(), buffer_.data() + kept, kBlockBytes);
  int error = Z_OK;
  const char* message = gzerror(file_.get(), &error);
  if (error != Z_OK) {
    FailAt(0, absl::StrCat("cannot read: ", absl::StripPrefix(message, path_ + ": ")));
  }
  buffer_.resize(kept + got);
  if (progress_ && file_bytes_ > 0) {
    progress_(static_cast<double>(gzoffset(file_.get())) / static_cast<double>(file_bytes_));
  }
  return got > 0;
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

std::optional<std::string_view> InputFile::NextLine() {
  if (line_ == 0 && Peek(3) == "\xEF\xBB\xBF") position_ += 3;
  size_t length = 0;
  do {
    const char* start = buffer_.data() + position_;
    const char* end = buffer_.data() + buffer_.size();
    length =
        std::find_if(start + length, end, [](char c) { return c == '\n' || c == '\r'; }) - start;
  } while (position_ + length == buffer_.size() && Refill());

  const std::string_view text = Peek(length + 2);
  if (text.empty()) return std::nullopt;
  position_ += text.substr(length) == "\r\n" ? length + 2 : std::min(length + 1, text.size());
  ++line_;
  return text.substr(0, length);
}

int64_t InputFile::Plausible(int64_t promised, int64_t item_bytes) const {
  return std::min(promised, file_bytes_ / item_bytes);
}

void InputFile::FailAt(int64_t line, std::string_view cause) const {
  throw FileError(absl::StrCat(path_, line > 0 ? absl::StrCat(":", line) : "", ": ", cause));
}

}  // namespace reprise::formats

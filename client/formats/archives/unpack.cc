#include "client/formats/archives/unpack.h"

#include <archive.h>
#include <archive_entry.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <cstring>
#include <exception>
#include <filesystem>
#include <initializer_list>
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "client/formats/archives/gzip.h"
#include "client/formats/archives/utf8_names.h"
#include "client/formats/array.h"

namespace reprise::formats {
namespace {

constexpr unsigned kBlockBytes = 1 << 17;

[[noreturn]] void CannotRead(std::string_view path, std::string_view cause) {
  throw FileError(absl::StrCat(path, ": cannot read: ", Printable(cause)));
}

constexpr std::string_view kTrailingBytes = "other bytes follow the end of its compressed data";

// The bytes as they are stored.
ByteSource ReadStored(const std::string& path, const std::shared_ptr<int64_t>& offset) {
  std::FILE* opened = std::fopen(path.c_str(), "rbe");
  if (opened == nullptr) throw FileError(absl::StrCat(path, ": cannot open: ", strerror(errno)));
  return [path, offset, file = std::shared_ptr<std::FILE>(opened, std::fclose),
          block = std::string(kBlockBytes, 0)]() mutable {
    const size_t got = std::fread(block.data(), 1, kBlockBytes, file.get());
    if (std::ferror(file.get()) != 0) CannotRead(path, strerror(errno));
    *offset += static_cast<int64_t>(got);
    return std::string_view(block.data(), got);
  };
}

ByteSource WithoutGzip(const std::shared_ptr<InputFile>& file) {
  return [file, source = Gunzip(*file)] {
    const std::string_view bytes = source();
    while (bytes.empty() && !file->Peek(1).empty()) {
      if (file->Take(kBlockBytes).find_first_not_of('\0') != bytes.npos) {
        CannotRead(file->name(), kTrailingBytes);
      }
    }
    return bytes;
  };
}

}  // namespace

// libarchive's reader, with the given filters and formats, on top of a ByteSource.
class Unpacker {
 public:
  Unpacker(std::string path, ByteSource source, std::initializer_list<int (*)(archive*)> supports)
      : path_(std::move(path)), source_(std::move(source)) {
    if (!archive_) throw std::bad_alloc();
    // A filter that would need another program answers with a warning.
    for (const auto support : supports) {
      if (support(archive_.get()) != ARCHIVE_OK) Fail();
    }
    if (archive_read_open(archive_.get(), this, nullptr, Pull, nullptr) != ARCHIVE_OK) Fail();
  }
  Unpacker(const Unpacker&) = delete;
  Unpacker& operator=(const Unpacker&) = delete;

  // Null after the last.
  archive_entry* NextEntry() {
    const Utf8Names names;
    archive_entry* entry = nullptr;
    const int status = archive_read_next_header(archive_.get(), &entry);
    if (failure_ || status < ARCHIVE_WARN || status == ARCHIVE_RETRY) Fail();
    return status == ARCHIVE_EOF ? nullptr : entry;
  }

  std::string_view NextBytes() {
    const la_ssize_t got = archive_read_data(archive_.get(), block_.data(), block_.size());
    if (failure_ || got < 0) Fail();
    return {block_.data(), static_cast<size_t>(got)};
  }

  // After the last byte of a compressed stream: whether only zeros, which are padding, follow.
  bool OnlyZerosAreLeft() {
    while (!Fetch().empty()) {
    }
    return filled_ <= archive_filter_bytes(archive_.get(), -1);
  }

 private:
  std::string_view Fetch() {
    const std::string_view bytes = source_();
    const size_t last = bytes.find_last_not_of('\0');
    if (last != bytes.npos) filled_ = fetched_ + static_cast<int64_t>(last) + 1;
    fetched_ += std::ssize(bytes);
    return bytes;
  }

  // An exception must not pass through libarchive.
  static la_ssize_t Pull(archive*, void* self, const void** data) {
    auto& unpacker = *static_cast<Unpacker*>(self);
    try {
      const std::string_view bytes = unpacker.Fetch();
      *data = bytes.data();
      return std::ssize(bytes);
    } catch (...) {
      unpacker.failure_ = std::current_exception();
      return ARCHIVE_FATAL;
    }
  }

  [[noreturn]] void Fail() const {
    if (failure_) std::rethrow_exception(failure_);
    const char* cause = archive_error_string(archive_.get());
    CannotRead(path_, cause != nullptr ? absl::StripSuffix(cause, "\n") : "it is damaged");
  }

  std::string path_;
  ByteSource source_;
  int64_t fetched_ = 0;
  int64_t filled_ = 0;  // Up to the last of those bytes that is not zero.
  std::string block_ = std::string(kBlockBytes, 0);
  std::exception_ptr failure_;
  std::unique_ptr<archive, int (*)(archive*)> archive_{archive_read_new(), archive_read_free};
};

InputFile OpenInput(const std::string& path, int64_t max_bytes, const ReadProgress& progress) {
  const auto offset = std::make_shared<int64_t>(0);
  const auto stored = std::make_shared<InputFile>(path, ReadStored(path, offset), 0, max_bytes);
  std::error_code no_size;
  const auto found = static_cast<int64_t>(std::filesystem::file_size(path, no_size));
  const int64_t size = no_size ? 0 : found;

  const auto unpacker = std::make_shared<Unpacker>(
      path, WithoutGzip(stored),
      std::initializer_list<int (*)(archive*)>{
          archive_read_support_filter_bzip2, archive_read_support_filter_xz,
          archive_read_support_filter_zstd, archive_read_support_format_raw,
          archive_read_support_format_empty});
  if (unpacker->NextEntry() == nullptr) return {path, nullptr, 0, max_bytes};
  const auto next = [path, unpacker, offset, size, progress, blocks = uint64_t{0}]() mutable {
    if (progress && size > 0 && blocks++ % 8 == 0) {
      progress(static_cast<double>(*offset) / static_cast<double>(size));
    }
    const std::string_view bytes = unpacker->NextBytes();
    if (bytes.empty() && !unpacker->OnlyZerosAreLeft()) CannotRead(path, kTrailingBytes);
    return bytes;
  };
  return {path, next, size, max_bytes};
}

bool IsArchive(InputFile& file) {
  constexpr size_t kTarMagicAt = 257, kTarHeaderBytes = 512;
  const std::string_view start = file.Peek(kTarHeaderBytes);
  return start.starts_with("PK\3\4") ||
         (start.size() == kTarHeaderBytes && start.substr(kTarMagicAt).starts_with("ustar") &&
          start.find('\0') < kTarMagicAt);
}

Archive::Archive(InputFile& file)
    : file_(file),
      unpacker_(new Unpacker(
          file.name(), [&file] { return file.Take(kBlockBytes); },
          {archive_read_support_format_tar, archive_read_support_format_zip_streamable})) {}

std::optional<std::string> Archive::Next() {
  while (archive_entry* entry = unpacker_->NextEntry()) {
    if (archive_entry_filetype(entry) != AE_IFREG) continue;
    if (archive_entry_is_encrypted(entry) != 0) file_.FailAt(0, "the archive is encrypted");
    member_bytes_ = std::max<int64_t>(0, archive_entry_size(entry));
    const char* path = archive_entry_pathname(entry);
    return path != nullptr ? path : "?";
  }
  while (!file_.Take(kBlockBytes).empty()) {
  }
  return std::nullopt;
}

InputFile Archive::Open(std::string name) {
  return {std::move(name), [unpacker = unpacker_] { return unpacker->NextBytes(); }, member_bytes_,
          file_.max_bytes()};
}

}  // namespace reprise::formats

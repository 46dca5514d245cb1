#include "client/formats/output_file.h"

#include <archive.h>
#include <archive_entry.h>
#include <dirent.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

#include <cerrno>
#include <cstdio>
#include <cstring>
#include <filesystem>
#include <random>
#include <utility>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "client/formats/array.h"

namespace reprise::formats {
namespace {

namespace fs = std::filesystem;

constexpr size_t kPendingBytes = 1 << 17;
constexpr int64_t kWriteBackBytes = 32 << 20;

constexpr struct {
  std::string_view extension;
  int (*add_filter)(archive*);
} kCompressions[] = {{".gz", archive_write_add_filter_gzip},
                     {".bz2", archive_write_add_filter_bzip2},
                     {".xz", archive_write_add_filter_xz},
                     {".zst", archive_write_add_filter_zstd}};

}  // namespace

std::string_view WithoutCompression(std::string_view path) {
  absl::ConsumeSuffix(&path, kPartial);
  for (const auto& [extension, add_filter] : kCompressions) {
    if (absl::EndsWithIgnoreCase(path, extension))
      return path.substr(0, path.size() - extension.size());
  }
  return path;
}

OutputFile::OutputFile(std::string path, bool durable)
    : path_(std::move(path)),
      durable_(durable),
      file_(nullptr, std::fclose),
      packer_(nullptr, archive_write_free) {
  std::error_code error;
  const fs::file_status old = fs::status(path_, error);
  if (fs::exists(old) && !fs::is_regular_file(old)) Fail("it is not a regular file");
  if (fs::exists(old) && access(path_.c_str(), W_OK) != 0) Fail(std::strerror(errno));
  // weakly_canonical stops at a link to a file that does not exist yet.
  fs::path target = path_;
  while (old.type() == fs::file_type::not_found && fs::is_symlink(target, error))
    target = target.parent_path() / fs::read_symlink(target);
  target = fs::weakly_canonical(target, error);
  if (error) Fail(error.message());
  target_ = target;
  const size_t tag = durable_
                         ? crc32_z(0, reinterpret_cast<const Bytef*>(target.filename().c_str()),
                                   target.filename().native().size())
                         : std::random_device()();
  temporary_ = target.parent_path() / absl::StrCat(".reprise-", absl::Hex(tag));
  if (durable_) unlink(temporary_.c_str());
  // A partial result is as private as the file that it stands beside, from its first moment.
  const fs::file_status whole = fs::status(absl::StripSuffix(path_, kPartial), error);
  const fs::file_status& model = fs::exists(whole) ? whole : old;
  const int descriptor = open(temporary_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC,
                              fs::exists(model) ? 0600 : 0666);
  if (descriptor >= 0) file_.reset(fdopen(descriptor, "w"));
  if (!file_) Fail(std::strerror(errno));
  if (fs::exists(model))
    fs::permissions(temporary_, model.permissions() | fs::perms::owner_write, error);
}

OutputFile::~OutputFile() {
  if (!temporary_.empty()) std::remove(temporary_.c_str());
}

void OutputFile::StartPacking() {
  packer_.reset(archive_write_new());
  const std::unique_ptr<archive_entry, void (*)(archive_entry*)> entry(archive_entry_new(),
                                                                       archive_entry_free);
  if (!packer_ || !entry) throw std::bad_alloc();
  const std::string_view name = absl::StripSuffix(path_, kPartial);
  // A filter that would need another program answers with a warning.
  for (const auto& [extension, add_filter] : kCompressions) {
    if (!durable_ && absl::EndsWithIgnoreCase(name, extension))
      Check(add_filter(packer_.get()) == ARCHIVE_OK);
  }
  archive_entry_set_filetype(entry.get(), AE_IFREG);
  Check(archive_write_set_format_raw(packer_.get()) == ARCHIVE_OK &&
        archive_write_set_bytes_per_block(packer_.get(), 0) == ARCHIVE_OK &&  // no padding
        archive_write_open_fd(packer_.get(), fileno(file_.get())) == ARCHIVE_OK &&
        archive_write_header(packer_.get(), entry.get()) == ARCHIVE_OK);
}

void OutputFile::Pack(std::string_view bytes) {
  if (!packer_) StartPacking();
  for (size_t done = 0; done < bytes.size(); done += kPendingBytes) {
    const std::string_view piece = bytes.substr(done, kPendingBytes);
    Check(archive_write_data(packer_.get(), piece.data(), piece.size()) == std::ssize(piece));
  }
  // So the disk works while the rest is still coming.
  unsynced_ += std::ssize(bytes);
  if (durable_ && unsynced_ >= kWriteBackBytes) {
    sync_file_range(fileno(file_.get()), 0, 0, SYNC_FILE_RANGE_WRITE);
    unsynced_ = 0;
  }
}

void OutputFile::Write(std::string_view bytes) {
  if (pending_.size() + bytes.size() <= kPendingBytes) {
    pending_ += bytes;
    return;
  }
  Pack(pending_);
  pending_.clear();
  Pack(bytes);
}

void OutputFile::Sync() {
  struct stat own = {};
  if (fsync(fileno(file_.get())) != 0 || fstat(fileno(file_.get()), &own) != 0)
    Fail(std::strerror(errno));
  if (own.st_nlink > 0) return;
  temporary_.clear();
  Fail("another run is writing it too");
}

void OutputFile::Commit() {
  Pack(pending_);
  Check(archive_write_close(packer_.get()) == ARCHIVE_OK);
  if (durable_) Sync();
  if (std::fclose(file_.release()) != 0 || std::rename(temporary_.c_str(), target_.c_str()) != 0) {
    Fail(std::strerror(errno));
  }
  temporary_.clear();
  // Its new name. Not every file system can do this.
  if (DIR* folder =
          durable_ ? opendir(fs::path(target_).parent_path().append(".").c_str()) : nullptr) {
    fsync(dirfd(folder));
    closedir(folder);
  }
}

void OutputFile::Check(bool packed) const {
  if (packed) return;
  const int error = archive_errno(packer_.get());
  Fail(error > 0 ? std::strerror(error) : "it could not be compressed");
}

void OutputFile::Fail(std::string_view cause) const {
  throw FileError(absl::StrCat(path_, ": cannot write: ", cause));
}

}  // namespace reprise::formats

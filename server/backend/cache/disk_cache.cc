#include "server/backend/cache/disk_cache.h"

#include <fcntl.h>
#include <spdlog/spdlog.h>
#include <sys/stat.h>

#include <algorithm>
#include <tuple>
#include <utility>
#include <vector>

namespace reprise {
namespace {

namespace fs = std::filesystem;

constexpr size_t kDigestLength = size_t{2} * SHA256_DIGEST_LENGTH;
constexpr std::string_view kPartial = ".partial.";

// An entry is this, then the image. So one that is damaged, or has another's name, is a miss.
std::string Checksum(const std::string& key, std::string_view image) {
  return Sha256(key + Sha256(image));
}

// An entry, or one that a process was writing when it died.
bool IsOurs(std::string_view name) {
  return name.size() >= kDigestLength &&
         name.find_first_not_of("0123456789abcdef") >= kDigestLength &&
         (name.size() == kDigestLength || name.substr(kDigestLength).starts_with(kPartial));
}

}  // namespace

DiskCache::DiskCache(fs::path folder, int64_t max_bytes)
    : path_(std::move(folder)), max_bytes_(max_bytes) {
  if (!path_.empty() && Open().get() < 0) {
    spdlog::warn("compiled code is not kept: {} is not a folder that only this user can write",
                 path_.string());
  }
}

Descriptor DiskCache::Open() const {
  if (path_.empty()) return Descriptor();
  std::error_code ignored;
  fs::create_directories((path_ / "").parent_path().parent_path(), ignored);
  mkdir(path_.c_str(), 0700);
  Descriptor folder(open(path_.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
  // The daemon runs what it finds there, so nobody else may have been able to put anything in.
  struct stat status{};
  const bool trusted = fstat(folder.get(), &status) == 0 && status.st_uid == geteuid() &&
                       (status.st_mode & 0022) == 0 &&
                       ((status.st_mode & 0077) == 0 || fchmod(folder.get(), 0700) == 0);
  return trusted ? std::move(folder) : Descriptor();
}

std::optional<std::string> DiskCache::Read(const std::string& key) const {
  const Descriptor folder = Open();
  if (folder.get() < 0) return std::nullopt;
  const std::string file = ReadFile(fs::path(folder.path()) / key).value_or("");
  if (file.size() < kDigestLength) return std::nullopt;
  std::string image = file.substr(kDigestLength);
  if (!file.starts_with(Checksum(key, image))) return std::nullopt;
  utimensat(folder.get(), key.c_str(), nullptr, 0);
  return image;
}

void DiskCache::Touch(const std::string& key) const {
  if (const Descriptor folder = Open(); folder.get() >= 0)
    utimensat(folder.get(), key.c_str(), nullptr, 0);
}

void DiskCache::Write(const std::string& key, std::string_view image) {
  const Descriptor folder = Open();
  if (folder.get() < 0) return;
  if (std::cmp_less_equal(kDigestLength + image.size(), max_bytes_)) {
    const std::string path = fs::path(folder.path()) / key;
    const std::string partial = absl::StrCat(path, kPartial, getpid(), ".", ++writes_);
    if (!WriteFile(partial, absl::StrCat(Checksum(key, image), image)).ok() ||
        rename(partial.c_str(), path.c_str()) != 0) {
      spdlog::warn("cannot write to the code cache in {}", path_.string());
      unlink(partial.c_str());
    }
  }
  Trim(folder);
}

void DiskCache::Trim(const Descriptor& folder) const {
  std::vector<std::tuple<time_t, int64_t, std::string, int64_t>> entries;
  int64_t total = 0;
  std::error_code error;
  for (fs::directory_iterator at(folder.path(), error), end; !error && at != end;
       at.increment(error)) {
    std::string name = at->path().filename();
    struct stat status{};
    if (!IsOurs(name) || fstatat(folder.get(), name.c_str(), &status, 0) != 0) continue;
    entries.emplace_back(status.st_mtim.tv_sec, status.st_mtim.tv_nsec, std::move(name),
                         status.st_size);
    total += status.st_size;
  }
  std::ranges::sort(entries);
  for (const auto& [seconds, nanoseconds, name, bytes] : entries) {
    if (total <= max_bytes_) break;
    unlinkat(folder.get(), name.c_str(), 0);
    total -= bytes;
  }
}

}  // namespace reprise

#include "server/backend/code_cache.h"

#include <openssl/sha.h>
#include <spdlog/spdlog.h>
#include <sys/stat.h>

#include <array>
#include <utility>

#include "server/base/file.h"

namespace reprise {
namespace {

constexpr size_t kLoadedEntries = 64;
constexpr size_t kDigestLength = size_t{2} * SHA256_DIGEST_LENGTH;

// The daemon runs what it finds there, so nobody else may be able to put anything in.
bool MakePrivateFolder(const std::filesystem::path& folder) {
  std::error_code ignored;
  std::filesystem::create_directories(folder.parent_path(), ignored);
  mkdir(folder.c_str(), 0700);
  struct stat status{};
  return stat(folder.c_str(), &status) == 0 && S_ISDIR(status.st_mode) &&
         status.st_uid == geteuid() && (status.st_mode & 0022) == 0;
}

}  // namespace

CodeCache::CodeCache(std::filesystem::path folder) : folder_(std::move(folder)) {
  if (folder_.empty() || MakePrivateFolder(folder_)) return;
  spdlog::warn("compiled code is not kept: {} is not a folder that only this user can write",
               folder_.string());
  folder_.clear();
}

std::string CodeCache::Digest(std::string_view data) {
  std::array<unsigned char, SHA256_DIGEST_LENGTH> digest{};
  SHA256(reinterpret_cast<const unsigned char*>(data.data()), data.size(), digest.data());
  return absl::BytesToHexString({reinterpret_cast<const char*>(digest.data()), digest.size()});
}

absl::StatusOr<std::shared_ptr<const Code>> CodeCache::Get(std::string_view toolchain,
                                                           std::string_view source,
                                                           const Compiler& compile,
                                                           const Loader& load) {
  const std::string key = Digest(absl::StrCat(toolchain, source));
  std::shared_ptr<Entry> entry;
  std::shared_ptr<Entry> evicted;  // unloading can wait for the device, so not under the lock
  {
    const std::lock_guard lock(mutex_);
    std::erase(order_, key);
    order_.push_back(key);
    entry = entries_.try_emplace(key, std::make_shared<Entry>()).first->second;
    if (order_.size() > kLoadedEntries) {
      evicted = std::move(entries_.extract(order_.front()).mapped());
      order_.pop_front();
    }
  }
  const std::lock_guard lock(entry->mutex);
  if (!entry->code) {
    ASSIGN_OR_RETURN(const std::string image, Image(key, compile));
    ASSIGN_OR_RETURN(entry->code, load(image));
  }
  return entry->code;
}

void CodeCache::Clear() {
  const std::lock_guard lock(mutex_);
  entries_.clear();
  order_.clear();
}

// A file is the digest of its image, then the image, so a damaged one is a miss.
absl::StatusOr<std::string> CodeCache::Image(const std::string& key, const Compiler& compile) {
  const std::string path = folder_ / key;
  if (!folder_.empty()) {
    const std::string file = ReadFile(path).value_or("");
    if (file.size() > kDigestLength &&
        file.starts_with(Digest(std::string_view(file).substr(kDigestLength))))
      return file.substr(kDigestLength);
  }
  const int64_t serial = ++compilations_;
  ASSIGN_OR_RETURN(std::string image, compile());
  if (folder_.empty()) return image;
  const std::string partial = absl::StrCat(path, ".", getpid(), ".", serial);
  if (!WriteFile(partial, Digest(image) + image).ok() ||
      rename(partial.c_str(), path.c_str()) != 0) {
    spdlog::warn("cannot write to the code cache in {}", folder_.string());
    unlink(partial.c_str());
  }
  return image;
}

}  // namespace reprise

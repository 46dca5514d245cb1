#include "server/backend/cache/code_cache.h"

#include <chrono>
#include <utility>

#include "absl/cleanup/cleanup.h"
#include "server/base/abandon.h"
#include "server/base/nvtx.h"

namespace reprise {
namespace {

constexpr size_t kRecentEntries = 64;

}  // namespace

CodeCache::CodeCache(std::filesystem::path folder, CacheOptions options)
    : options_(std::move(options)), disk_(std::move(folder), options_.max_bytes) {}

absl::StatusOr<std::shared_ptr<const Code>> CodeCache::Get(std::string_view toolchain,
                                                           std::string_view source,
                                                           const Compiler& compile,
                                                           const Loader& load) {
  const std::string key = Sha256(absl::StrCat(toolchain, source));
  const std::shared_ptr<CancellableMutex> loading = Find(key).loading;
  if (!loading->Lock(Abandoned)) return AbandonedError();
  const CancellableMutex::Held held(*loading);
  std::shared_ptr<const Code> code = Find(key).code.lock();
  if (code) {
    disk_.Touch(key);
  } else {
    ASSIGN_OR_RETURN(const std::string image, compile ? Image(key, compile) : std::string(source));
    const NvtxRange range("load code");
    ASSIGN_OR_RETURN(code, load(image));
  }
  Keep(key, code);
  return code;
}

CodeCache::Entry CodeCache::Find(const std::string& key) {
  const absl::MutexLock lock(mutex_);
  if (const auto found = entries_.find(key); found != entries_.end()) return found->second;
  std::erase_if(entries_, [](const auto& item) {
    return item.second.loading.use_count() == 1 && item.second.code.expired();
  });
  return entries_[key];
}

void CodeCache::Keep(const std::string& key, const std::shared_ptr<const Code>& code) {
  std::shared_ptr<const Code> evicted;  // it is unloaded outside the lock
  const absl::MutexLock lock(mutex_);
  entries_.at(key).code = code;
  std::erase(recent_, code);
  recent_.push_back(code);
  if (recent_.size() <= kRecentEntries) return;
  evicted = std::move(recent_.front());
  recent_.pop_front();
}

void CodeCache::Clear() {
  const absl::MutexLock lock(mutex_);
  recent_.clear();
}

absl::StatusOr<std::string> CodeCache::Image(const std::string& key, const Compiler& compile) {
  if (std::optional<std::string> image = disk_.Read(key)) return *std::move(image);
  ASSIGN_OR_RETURN(std::string image, CompileWhenAdmitted(compile));
  disk_.Write(key, image);
  return image;
}

absl::StatusOr<std::string> CodeCache::CompileWhenAdmitted(const Compiler& compile) {
  if (!compilers_.Acquire(1, Abandoned)) return AbandonedError();
  const absl::Cleanup release = [this] { compilers_.Release(1); };
  ++compilations_;
  const NvtxRange range("compile");
  const auto start = std::chrono::steady_clock::now();
  absl::StatusOr<std::string> image = compile();
  const std::chrono::duration<double> time = std::chrono::steady_clock::now() - start;
  if (options_.on_compile) options_.on_compile(time.count());
  return image;
}

}  // namespace reprise

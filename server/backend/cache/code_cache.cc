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
  const std::shared_ptr<Entry> entry = Find(key);
  const Turn::Held loading = entry->loading.Take(Abandoned);
  if (!loading) return AbandonedError();
  std::shared_ptr<const Code> code = entry->code.lock();
  if (code) {
    disk_.Touch(key);
  } else {
    ASSIGN_OR_RETURN(const std::string image, compile ? Image(key, compile) : std::string(source));
    const NvtxRange range("load code");
    ASSIGN_OR_RETURN(code, load(image));
  }
  Keep(*entry, code);
  return code;
}

std::shared_ptr<CodeCache::Entry> CodeCache::Find(const std::string& key) {
  const std::lock_guard lock(mutex_);
  if (const auto found = entries_.find(key); found != entries_.end()) return found->second;
  std::erase_if(entries_, [](const auto& item) {
    return item.second.use_count() == 1 && item.second->code.expired();
  });
  return entries_[key] = std::make_shared<Entry>();
}

void CodeCache::Keep(Entry& entry, const std::shared_ptr<const Code>& code) {
  std::shared_ptr<const Code> evicted;  // it is unloaded outside the lock
  const std::lock_guard lock(mutex_);
  entry.code = code;
  std::erase(recent_, code);
  recent_.push_back(code);
  if (recent_.size() <= kRecentEntries) return;
  evicted = std::move(recent_.front());
  recent_.pop_front();
}

void CodeCache::Clear() {
  const std::lock_guard lock(mutex_);
  recent_.clear();
}

absl::StatusOr<std::string> CodeCache::Image(const std::string& key, const Compiler& compile) {
  if (std::optional<std::string> image = disk_.Read(key)) return *std::move(image);
  ASSIGN_OR_RETURN(std::string image, CompileInTurn(compile));
  disk_.Write(key, image);
  return image;
}

absl::StatusOr<std::string> CodeCache::CompileInTurn(const Compiler& compile) {
  {
    std::unique_lock lock(mutex_);
    while (compiling_ >= options_.max_compiles) {
      if (Abandoned()) return AbandonedError();
      compiler_free_.wait_for(lock, std::chrono::milliseconds(100));
    }
    ++compiling_;
  }
  const absl::Cleanup free_slot = [this] {
    const std::lock_guard lock(mutex_);
    --compiling_;
    compiler_free_.notify_one();
  };
  ++compilations_;
  const NvtxRange range("compile");
  const auto start = std::chrono::steady_clock::now();
  absl::StatusOr<std::string> image = compile();
  const std::chrono::duration<double> time = std::chrono::steady_clock::now() - start;
  if (options_.on_compile) options_.on_compile(time.count());
  return image;
}

}  // namespace reprise

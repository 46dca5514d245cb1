// Keeps compiled code by content: loaded in memory, and as images on disk.
#pragma once

#include <atomic>
#include <deque>
#include <filesystem>
#include <functional>
#include <map>
#include <memory>
#include <string>
#include <string_view>

#include "absl/base/thread_annotations.h"
#include "absl/synchronization/mutex.h"
#include "server/backend/backend.h"
#include "server/backend/cache/disk_cache.h"
#include "server/base/semaphore.h"

namespace reprise {

struct CacheOptions {
  int64_t max_bytes = int64_t{1} << 30;  // on disk
  int max_compiles = 4;                  // at once, and at least 1; more wait
  // Called after each compilation, failed ones too, on its thread. The wait is not counted.
  std::function<void(double seconds)> on_compile;
};

// Code is loaded once, and stays so while it is in use or among the last 64 asked for. Requests for
// the same code wait for one compilation, and if that is Abandoned() the next begins its own.
// Thread-safe.
class CodeCache {
 public:
  using Compiler = std::function<absl::StatusOr<std::string>()>;
  using Loader =
      std::function<absl::StatusOr<std::shared_ptr<const Code>>(const std::string& image)>;

  // With an empty `folder`, or one that is not this user's alone, nothing is kept on disk.
  explicit CodeCache(std::filesystem::path folder, CacheOptions options = {});

  // `toolchain` is a Sha256 of everything but `source` that the image depends on. With an empty
  // `compile`, the source is the image, and stays off the disk.
  absl::StatusOr<std::shared_ptr<const Code>> Get(std::string_view toolchain,
                                                  std::string_view source, const Compiler& compile,
                                                  const Loader& load);
  // Lets go of the code that no executable uses.
  void Clear();

  int64_t compilations() const { return compilations_; }

 private:
  struct Entry {
    // Held while the code is compiled and loaded. The entry stays while anybody has a copy.
    std::shared_ptr<CancellableMutex> loading = std::make_shared<CancellableMutex>();
    std::weak_ptr<const Code> code;
  };

  // Makes it if there is none.
  Entry Find(const std::string& key);
  void Keep(const std::string& key, const std::shared_ptr<const Code>& code);
  absl::StatusOr<std::string> Image(const std::string& key, const Compiler& compile);
  absl::StatusOr<std::string> CompileWhenAdmitted(const Compiler& compile);

  const CacheOptions options_;
  DiskCache disk_;
  std::atomic<int64_t> compilations_ = 0;
  Semaphore compilers_{options_.max_compiles};
  absl::Mutex mutex_;
  std::map<std::string, Entry> entries_ ABSL_GUARDED_BY(mutex_);
  std::deque<std::shared_ptr<const Code>> recent_ ABSL_GUARDED_BY(mutex_);  // the newest is last
};

}  // namespace reprise

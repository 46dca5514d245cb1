// Keeps compiled code by content: loaded in memory, and as images on disk.
#pragma once

#include <atomic>
#include <deque>
#include <filesystem>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>

#include "server/backend/backend.h"

namespace reprise {

// Thread-safe. Requests for the same code wait for one compilation; others run side by side.
class CodeCache {
 public:
  using Compiler = std::function<absl::StatusOr<std::string>()>;
  using Loader =
      std::function<absl::StatusOr<std::shared_ptr<const Code>>(const std::string& image)>;

  // With an empty `folder`, or one that is not this user's alone, nothing is kept on disk.
  explicit CodeCache(std::filesystem::path folder);

  // `toolchain` is a Digest of everything but `source` that the image depends on.
  absl::StatusOr<std::shared_ptr<const Code>> Get(std::string_view toolchain,
                                                  std::string_view source, const Compiler& compile,
                                                  const Loader& load);
  // Lets go of the code that no executable uses.
  void Clear();

  int64_t compilations() const { return compilations_; }

  // SHA-256, in hexadecimal.
  static std::string Digest(std::string_view data);

 private:
  struct Entry {
    std::mutex mutex;
    std::shared_ptr<const Code> code;
  };

  absl::StatusOr<std::string> Image(const std::string& key, const Compiler& compile);

  std::filesystem::path folder_;
  std::atomic<int64_t> compilations_ = 0;
  std::mutex mutex_;
  std::map<std::string, std::shared_ptr<Entry>> entries_;  // guarded by mutex_
  std::deque<std::string> order_;                          // their keys, least recently used first
};

}  // namespace reprise

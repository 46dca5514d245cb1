// Keeps images of compiled code in a folder, which several processes may share.
#pragma once

#include <atomic>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

#include "server/base/file.h"
#include "server/base/sha256.h"

namespace reprise {

// A key is a Sha256. Whatever goes wrong is a miss. Thread-safe.
class DiskCache {
 public:
  // Makes `folder` if need be, with mode 0700. Nothing is kept while it is empty, another user's,
  // or open to others' writes.
  DiskCache(std::filesystem::path folder, int64_t max_bytes);

  std::optional<std::string> Read(const std::string& key) const;
  // Then removes the entries that were used longest ago, until the rest fit.
  void Write(const std::string& key, std::string_view image);
  // Counts as a use.
  void Touch(const std::string& key) const;

 private:
  // Not open unless the folder can be trusted. Every access goes through such a descriptor, so the
  // folder may be deleted or replaced at any time.
  Descriptor Open() const;
  void Trim(const Descriptor& folder) const;

  const std::filesystem::path path_;
  const int64_t max_bytes_;
  std::atomic<int64_t> writes_ = 0;
};

}  // namespace reprise

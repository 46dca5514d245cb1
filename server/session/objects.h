// A session's buffers, graphs and executables, by handle.
#pragma once

#include <atomic>
#include <map>
#include <memory>
#include <utility>
#include <variant>
#include <vector>

#include "server/backend/executable.h"

namespace reprise {

// A checked description.
struct Graph {
  std::shared_ptr<const Plan> plan;
  v1::Signature signature;
};

struct Instantiation {
  Executable executable;
  std::shared_ptr<const Graph> graph;  // the one it runs now
};

// Objects keep what they use alive, so handles may be destroyed in any order. Not thread-safe.
class Objects {
 public:
  explicit Objects(std::atomic<uint64_t>& last_handle) : last_handle_(last_handle) {}

  template <typename T>
  uint64_t Add(std::shared_ptr<T> object) {
    return objects_.emplace(++last_handle_, std::move(object)).first->first;
  }

  // T is Buffer, Graph or Instantiation.
  template <typename T>
  absl::StatusOr<std::shared_ptr<T>> Get(uint64_t handle) const {
    const auto found = objects_.find(handle);
    if (found != objects_.end() && std::holds_alternative<std::shared_ptr<T>>(found->second))
      return std::get<std::shared_ptr<T>>(found->second);
    return Missing(std::is_same_v<T, Buffer>  ? "buffer"
                   : std::is_same_v<T, Graph> ? "graph"
                                              : "executable",
                   handle);
  }

  absl::Status Destroy(uint64_t handle) {
    return objects_.erase(handle) > 0 ? absl::OkStatus() : Missing("object", handle);
  }

  // Oldest first.
  std::vector<uint64_t> Executables() const;
  int64_t DeviceBytes() const;

 private:
  static absl::Status Missing(const char* kind, uint64_t handle);

  std::atomic<uint64_t>& last_handle_;
  std::map<uint64_t, std::variant<std::shared_ptr<Buffer>, std::shared_ptr<Graph>,
                                  std::shared_ptr<Instantiation>>>
      objects_;
};

}  // namespace reprise

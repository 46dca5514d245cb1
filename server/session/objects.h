// A session's buffers, graphs and executables, by handle.
#pragma once

#include <atomic>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

#include "server/compiler/python/script.h"
#include "server/runtime/executable.h"
#include "server/runtime/set_ups.h"
#include "server/runtime/state/identity.h"
#include "server/runtime/state/restoration.h"
#include "server/session/environment.h"
#include "server/session/quota.h"

namespace reprise {

// Of one session. The first three count handles.
struct ObjectLimits {
  explicit ObjectLimits(const SessionOptions& options);

  Quota buffers, graphs, executables, modules, description_bytes;
};

// A checked description, or a program.
struct Graph {
  // A program has these two and no plan. Each of its variants has one.
  std::shared_ptr<const python::Script> script;
  std::vector<std::pair<std::string, std::shared_ptr<const Graph>>>
      variants;  // by key, the last used first

  std::shared_ptr<const Plan> plan;
  v1::Signature signature;
  std::string command;  // the LoadGraph, in binary form; a variant has none
  Quota::Lease modules, description_bytes;
  int64_t text_bytes = 0;  // in binary form
  int64_t plan_bytes = 0;  // of the memory that `charge` stands for
  HostCharge charge;
};

// The arguments with which a run began, which its checkpoints name.
struct Origin {
  Digests arguments;
  // By name, as its last replay ended. A buffer that still has that version counts as unchanged.
  std::map<std::string, std::pair<std::weak_ptr<Buffer>, uint64_t>> versions = {};

  bool HasLeft(const std::string& name, const std::shared_ptr<Buffer>& buffer) const {
    const auto found = versions.find(name);
    return found != versions.end() && arguments.contains(name) &&
           found->second.first.lock() == buffer && found->second.second == buffer->version();
  }
};

struct Instantiation {
  Executable executable;
  std::shared_ptr<Graph> graph = {};          // the one it runs now
  std::shared_ptr<const Graph> variant = {};  // what has its plan: that, or one of its variants
  SetUps set_ups = {};
  HostCharge charge = {};  // for its own plan, which is about as large as the graph's
  // Made when it is first needed, for `variant`.
  std::shared_ptr<const StateMap> state_map = {};
  HostCharge state_map_charge = {};
  std::optional<Origin> origin = {};
  std::optional<Restoration> restoration = {};  // any update or replay ends it
  Digests resumed_with = {};                    // as in v1::Checkpoint, for that restoration
};

// Objects keep what they use alive, so handles may be destroyed in any order. Not thread-safe.
class Objects {
 public:
  explicit Objects(std::atomic<uint64_t>& last_handle) : last_handle_(last_handle) {}

  // The handle has `lease` until it is destroyed.
  template <typename T>
  uint64_t Add(std::shared_ptr<T> object, Quota::Lease lease) {
    const uint64_t handle = ++last_handle_;
    objects_.emplace(handle, Entry{std::move(object), std::move(lease)});
    if (std::is_same_v<T, Instantiation>) executables_.insert(handle);
    return handle;
  }

  // T is Buffer, Graph or Instantiation.
  template <typename T>
  absl::StatusOr<std::shared_ptr<T>> Get(uint64_t handle) const {
    const auto found = objects_.find(handle);
    if (found != objects_.end() && std::holds_alternative<std::shared_ptr<T>>(found->second.object))
      return std::get<std::shared_ptr<T>>(found->second.object);
    return Missing(std::is_same_v<T, Buffer>  ? "buffer"
                   : std::is_same_v<T, Graph> ? "graph"
                                              : "executable",
                   handle);
  }

  absl::Status Destroy(uint64_t handle);
  void Clear() {
    executables_.clear();
    objects_.clear();
  }

  // Oldest first.
  const std::set<uint64_t>& executables() const { return executables_; }
  // The name of the newest executable's graph. It is valid until the next change.
  std::string_view NewestGraph() const;

 private:
  struct Entry {
    std::variant<std::shared_ptr<Buffer>, std::shared_ptr<Graph>, std::shared_ptr<Instantiation>>
        object;
    Quota::Lease lease;
  };

  static absl::Status Missing(const char* kind, uint64_t handle);

  std::atomic<uint64_t>& last_handle_;
  std::map<uint64_t, Entry> objects_;
  std::set<uint64_t> executables_;
};

}  // namespace reprise

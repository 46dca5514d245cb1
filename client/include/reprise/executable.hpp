// Instantiated graphs.
#pragma once

#include <reprise/reprise.h>

#include <cstdint>
#include <memory>
#include <optional>
#include <ostream>
#include <reprise/arguments.hpp>
#include <reprise/buffer.hpp>
#include <reprise/error.hpp>
#include <reprise/handle.hpp>
#include <reprise/replay.hpp>
#include <reprise/result.hpp>
#include <reprise/signature.hpp>
#include <reprise/snapshot.hpp>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

namespace reprise {
inline namespace cxx4 {
namespace detail {

// The base of Graph, which is defined after Executable because it makes one.
using GraphHandle = Handle<reprise_graph, reprise_graph_free>;

}  // namespace detail

enum class UpdatePath : reprise_update_path {
  kInPlace = REPRISE_UPDATE_IN_PLACE,
  kRebuilt = REPRISE_UPDATE_REBUILT,
};

// Such as "IN_PLACE".
inline const char* Name(UpdatePath path) {
  return reprise_update_path_name(static_cast<reprise_update_path>(path));
}
inline std::ostream& operator<<(std::ostream& out, UpdatePath path) { return out << Name(path); }

struct Updated {
  UpdatePath path = UpdatePath::kInPlace;
  std::string cause;  // Why it was rebuilt.
};

struct ExecutableInfo {
  Signature signature;
  int64_t instantiations = 0;
  int64_t updates = 0;  // Those that were patched in place.
  // A replay failed, was cut short or left a program's results unwritten, and none has run to its
  // end since.
  bool interrupted = false;
};

// A graph with its arguments, ready to run. It keeps its buffers alive.
class Executable : public detail::Handle<reprise_executable, reprise_executable_free> {
 public:
  using Handle::Handle;

  // Changes it, atomically, for later replays. What is not given keeps its value. Does not wait.
  void Update(const Arguments& arguments, std::optional<LoopMode> mode = {}) const {
    Send(nullptr, arguments, mode, nullptr);
  }
  // The same from another Graph, of identical topology. Pass {} for no new arguments.
  void Update(const detail::GraphHandle& graph, const Arguments& arguments,
              std::optional<LoopMode> mode = {}) const {
    Send(graph.get(), arguments, mode, nullptr);
  }

  // Like Update, but waits, and tells how it was done.
  Updated UpdateAndWait(const Arguments& arguments, std::optional<LoopMode> mode = {}) const {
    return SendAndWait(nullptr, arguments, mode);
  }
  Updated UpdateAndWait(const detail::GraphHandle& graph, const Arguments& arguments,
                        std::optional<LoopMode> mode = {}) const {
    return SendAndWait(graph.get(), arguments, mode);
  }

  // Runs it and waits. Not converging is a result, not an Error.
  Result Replay(const ReplayOptions& options = {}) const {
    detail::ReplayBridge bridge(options);
    detail::Record<reprise_result> result;
    const reprise_status status = reprise_executable_replay(get(), bridge.options(), result.out());
    return bridge.Finish(status, result);
  }

  // Queues a replay and returns. Writes, updates and more replays may be queued behind it. The
  // arrays of `options.read` belong to the library until it has been awaited or its handle is gone.
  BackgroundReplay Start(const ReplayOptions& options = {}) const {
    auto bridge = std::make_shared<detail::ReplayBridge>(options);
    reprise_replay* replay = nullptr;
    detail::Check(reprise_executable_start(get(), bridge->options(), &replay));
    return BackgroundReplay(replay, std::move(bridge));
  }

  // Replays, then asks `stop(result)` or `stop()`, until the answer is true or a replay is
  // cancelled or timed out. The options apply to each replay. Returns the last result.
  template <typename Predicate>
  Result ReplayUntil(Predicate&& stop, const ReplayOptions& options = {}) const {
    while (true) {
      Result result = Replay(options);
      if (result.reason == Reason::kCancelled || result.reason == Reason::kTimedOut) return result;
      if constexpr (std::is_invocable_v<Predicate&, const Result&>) {
        if (stop(std::as_const(result))) return result;
      } else {
        if (stop()) return result;
      }
    }
  }

  // The buffer that it has under `name` now, whether bound or made by itself.
  Buffer GetBuffer(const std::string& name) const {
    reprise_buffer* buffer = nullptr;
    detail::Check(reprise_executable_buffer(get(), name.c_str(), &buffer));
    return Buffer(buffer);
  }

  // Reads buffers by name, all from one moment. If another client's replay is running, that is
  // between two passes of its outermost loop.
  Snapshot TakeSnapshot(const std::vector<std::string>& names) const {
    const reprise_snapshot* snapshot = nullptr;
    detail::Check(
        reprise_executable_snapshot(get(), detail::ToC(names).data(), names.size(), &snapshot));
    return Snapshot({snapshot, reprise_free});
  }

  ExecutableInfo Describe() const {
    detail::Record<reprise_executable_info> info;
    detail::Check(reprise_executable_describe(get(), info.out()));
    return {detail::FromC(*info->signature), info->instantiations, info->updates,
            info->interrupted != 0};
  }

  // From now on it stays in its session when the handle goes, for a later client of a named session
  // to find with Session::Executables. The handle remains usable.
  void Release() const { detail::Check(reprise_executable_release(get())); }

  // Like Buffer::Destroy, released or not. Replays that are already queued still run.
  void Destroy() const { detail::Check(reprise_executable_destroy(get())); }

 private:
  void Send(reprise_graph* graph, const Arguments& arguments, std::optional<LoopMode> mode,
            const reprise_updated** updated) const {
    detail::Check(
        reprise_executable_update(get(), graph, detail::ToC(arguments, mode).get(), updated));
  }
  Updated SendAndWait(reprise_graph* graph, const Arguments& arguments,
                      std::optional<LoopMode> mode) const {
    detail::Record<reprise_updated> updated;
    Send(graph, arguments, mode, updated.out());
    return {static_cast<UpdatePath>(updated->path), updated->cause};
  }
};

}  // namespace cxx4
}  // namespace reprise

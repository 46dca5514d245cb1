// The options of a replay, and replays in the background.
#pragma once

#include <reprise/reprise.h>

#include <chrono>
#include <cstdint>
#include <exception>
#include <functional>
#include <memory>
#include <reprise/array.hpp>
#include <reprise/buffer.hpp>
#include <reprise/error.hpp>
#include <reprise/handle.hpp>
#include <reprise/result.hpp>
#include <reprise/snapshot.hpp>
#include <string>
#include <utility>
#include <vector>

namespace reprise {
inline namespace cxx4 {

// All of a buffer's values, and where to put them.
struct ReadBack {
  Buffer buffer;
  MutableView values;
};

struct ReplayOptions {
  // Runs on the thread that waits for the replay. If it throws, the replay is cancelled, and the
  // exception comes out in place of the result.
  std::function<void(const Sample&)> on_progress{};
  // Filled after the replay, whatever reason it stopped for, with no further round trip. They are
  // left alone if it is `interrupted`.
  std::vector<ReadBack> read{};
  // Zero for no limit.
  std::chrono::duration<double> timeout{0};

  // Gets those buffers, or variables of a program, after every `snapshot_every` passes of the
  // outermost loop or a named one. It runs like `on_progress`, but the replay waits for it.
  std::function<void(const Snapshot&)> on_snapshot{};
  std::vector<std::string> snapshot{};
  int64_t snapshot_every = 1;
  std::string snapshot_loop{};

  // The file in which to save a replay that is cancelled or timed out, and, unless it is zero, also
  // every `checkpoint_every`.
  std::string checkpoint{};
  std::chrono::duration<double> checkpoint_every{0};
  // The file to go on from. If it is `checkpoint` too, it need not exist, and it also gets a replay
  // that has ended.
  std::string resume{};
};

namespace detail {

// Presents ReplayOptions to the C interface, and carries an exception across it.
class ReplayBridge {
 public:
  explicit ReplayBridge(ReplayOptions options)
      : given_(std::move(options)), names_(ToC(given_.snapshot)) {
    for (const ReadBack& read : given_.read) {
      reads_.push_back({read.buffer.get(), static_cast<reprise_type>(read.values.type()),
                        read.values.data(), read.values.size()});
    }
    options_.struct_size = sizeof(options_);
    options_.on_progress = given_.on_progress ? &DeliverSample : nullptr;
    options_.user_data = this;
    options_.reads = reads_.data();
    options_.read_count = reads_.size();
    options_.timeout_seconds = given_.timeout.count();
    options_.on_snapshot = given_.on_snapshot ? &DeliverSnapshot : nullptr;
    options_.snapshot_names = names_.data();
    options_.snapshot_count = names_.size();
    options_.snapshot_every = given_.snapshot_every;
    options_.snapshot_loop = given_.snapshot_loop.c_str();
    options_.checkpoint = given_.checkpoint.c_str();
    options_.checkpoint_seconds = given_.checkpoint_every.count();
    options_.resume = given_.resume.c_str();
    given_.read.clear();
  }
  ReplayBridge(const ReplayBridge&) = delete;
  ReplayBridge& operator=(const ReplayBridge&) = delete;

  // Valid while the buffers of `read` are.
  const reprise_replay_options* options() const { return &options_; }

  Result Finish(reprise_status status, const Record<reprise_result>& result) const {
    if (thrown_) std::rethrow_exception(thrown_);
    Check(status);
    return Result(*result);
  }

 private:
  template <typename Call>
  static int32_t Deliver(void* user_data, const Call& call) {
    auto& self = *static_cast<ReplayBridge*>(user_data);
    if (self.thrown_) return 1;
    try {
      call(self.given_);
      return 0;
    } catch (...) {
      self.thrown_ = std::current_exception();
      return 1;
    }
  }

  static int32_t DeliverSample(const reprise_sample* from, void* user_data) {
    return Deliver(user_data, [from](const ReplayOptions& given) {
      given.on_progress({from->loop,
                         from->iteration,
                         {from->outer_iterations, from->outer_iterations + from->outer_count},
                         FromC(from->monitors, from->monitor_count),
                         from->dropped});
    });
  }
  static int32_t DeliverSnapshot(const reprise_snapshot* from, void* user_data) {
    return Deliver(user_data, [from](const ReplayOptions& given) {
      given.on_snapshot(Snapshot({from, [](const reprise_snapshot*) {}}));
    });
  }

  ReplayOptions given_;
  std::vector<const char*> names_;
  std::vector<reprise_read> reads_;
  reprise_replay_options options_{};
  std::exception_ptr thrown_;
};

}  // namespace detail

// A replay that Executable::Start has queued. One thread at a time waits for it; any may cancel it.
//
// If the handle goes first, the replay still runs, but its progress, reads and result are dropped.
// A failure that was never awaited is thrown by the session's next call that waits.
class BackgroundReplay : public detail::Handle<reprise_replay, reprise_replay_free> {
 public:
  BackgroundReplay() = default;

  // Delivers progress until the replay has ended. Asking again gives the same outcome.
  Result Await() const {
    detail::Record<reprise_result> result;
    const reprise_status status = reprise_replay_await(get(), result.out());
    return bridge_->Finish(status, result);
  }

  // Delivers progress for up to `time`, and tells whether Await() would now return at once.
  bool WaitFor(std::chrono::duration<double> time) const {
    int32_t done = 0;
    detail::Check(reprise_replay_wait_for(get(), time.count(), &done));
    return done != 0;
  }

  // Asks the replay to stop, whether it runs or is still queued. Harmless once it has ended.
  void Cancel() const { detail::Check(reprise_replay_cancel(get())); }

 private:
  friend class Executable;
  BackgroundReplay(reprise_replay* replay, std::shared_ptr<detail::ReplayBridge> bridge)
      : Handle(replay), bridge_(std::move(bridge)) {}

  std::shared_ptr<detail::ReplayBridge> bridge_;
};

}  // namespace cxx4
}  // namespace reprise

// The C interface: replays.

#include <reprise/reprise.h>

#include <chrono>
#include <cmath>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <utility>

#include "client/c/checkpoints.h"
#include "client/c/guard.h"
#include "client/c/handles.h"
#include "client/c/records.h"
#include "client/c/transfer.h"
#include "client/connection/answer.h"
#include "client/connection/connection.h"
#include "client/connection/transport.h"
#include "client/failure.h"

namespace reprise::client {
namespace {

using Clock = std::chrono::steady_clock;

// Longer waits than this would overflow a Deadline.
constexpr double kForeverSeconds = 1e9;

void AddNames(const char* const* names, size_t count,
              google::protobuf::RepeatedPtrField<std::string>& list) {
  if (count > 0) Required(names, "the list of names");
  for (const char* name : std::span(names, count)) list.Add(std::string(CheckedName(name)));
}

void AskForSnapshots(const reprise_replay_options& options, v1::Replay& replay) {
  if ((options.on_snapshot == nullptr) != (options.snapshot_count == 0))
    Refuse("snapshots need both names and a callback");
  if (options.on_snapshot == nullptr) return;
  v1::Snapshots& snapshots = *replay.mutable_snapshots();
  AddNames(options.snapshot_names, options.snapshot_count, *snapshots.mutable_names());
  snapshots.set_every(options.snapshot_every);
  snapshots.set_loop(CheckedName(OrEmpty(options.snapshot_loop)));
}

std::unique_ptr<CheckpointSink> AskForCheckpoints(const reprise_replay_options& options,
                                                  const RemoteObject& executable,
                                                  v1::Replay& replay) {
  const std::string checkpoint = OrEmpty(options.checkpoint);
  const std::string resume = OrEmpty(options.resume);
  if (!(options.checkpoint_seconds >= 0) || (checkpoint.empty() && options.checkpoint_seconds > 0))
    Refuse("checkpoints as it runs need a file, and a time that is positive");
  if (resume.find("{number}") != resume.npos)
    Refuse(resume + ": name the one checkpoint to resume from, with its number");
  std::unique_ptr<CheckpointSink> sink;
  std::error_code error;
  if (!checkpoint.empty()) {
    sink = SaveCheckpointsIn(checkpoint);
    replay.mutable_checkpoints()->set_every_seconds(options.checkpoint_seconds);
    replay.mutable_checkpoints()->set_at_end(
        !resume.empty() && std::filesystem::absolute(resume).lexically_normal() ==
                               std::filesystem::absolute(checkpoint).lexically_normal());
  }
  if (resume.empty() ||
      (replay.checkpoints().at_end() && !std::filesystem::exists(resume, error) && !error))
    return sink;
  RestoreFrom(resume, executable);
  replay.set_resume(true);
  return sink;
}

// A Replay command that has been sent.
class QueuedReplay {
 public:
  QueuedReplay(const RemoteObject& executable, const reprise_replay_options& options)
      : connection_(executable.connection()),
        on_progress_(options.on_progress),
        on_snapshot_(options.on_snapshot),
        user_data_(options.user_data) {
    const double timeout = options.timeout_seconds;
    if (std::isnan(timeout) || timeout < 0) {
      Refuse("the timeout is ", timeout, " seconds: give a positive one, or 0 for no limit");
    }
    v1::Command command;
    v1::Replay& replay = *command.mutable_replay();
    replay.set_executable(executable.handle());
    replay.set_timeout_seconds(timeout < kForeverSeconds ? timeout : 0);
    replay.set_progress(on_progress_ != nullptr);
    if (options.read_count > 0) Required(options.reads, "the list of reads");
    Targets targets;
    for (const reprise_read& read : std::span(options.reads, options.read_count)) {
      targets.push_back(PrepareRead(*connection_, read, *replay.add_reads()));
    }
    AskForSnapshots(options, replay);
    std::unique_ptr<CheckpointSink> checkpoints = AskForCheckpoints(options, executable, replay);
    replay.set_shared((checkpoints || replay.has_snapshots()) && connection_->window() != nullptr);
    answer_ = connection_->queue().Start(command, std::move(targets), std::move(checkpoints));
  }
  QueuedReplay(const QueuedReplay&) = delete;
  QueuedReplay& operator=(const QueuedReplay&) = delete;
  ~QueuedReplay() { connection_->queue().Abandon(*answer_); }

  // Delivers samples and snapshots until the replay has ended or the deadline has passed, and tells
  // which.
  bool WaitUntil(Deadline deadline) {
    CommandQueue& queue = connection_->queue();
    // A poll delivers more than one sample, or it would never catch up with a quick loop.
    const Deadline stop = deadline == kNever ? kNever : deadline + kOvertime;
    while (std::optional<CommandQueue::Delivery> delivery =
               queue.NextDelivery(*answer_, deadline)) {
      if (Deliver(*delivery) != 0 && !std::exchange(cancelled_by_callback_, true)) Cancel();
      if (Clock::now() > stop) break;
    }
    return queue.Drained(*answer_);
  }

  const reprise_result* Await() {
    WaitUntil(kNever);
    return ToRecord(connection_->queue().Await(*answer_).result()).release();
  }

  void Cancel() const {
    if (!connection_->queue().Drained(*answer_)) connection_->Cancel(answer_->sequence());
  }

 private:
  int32_t Deliver(CommandQueue::Delivery& delivery) const {
    if (const auto* sample = std::get_if<v1::Sample>(&delivery))
      return on_progress_ != nullptr ? on_progress_(ToRecord(*sample).get(), user_data_) : 0;
    if (on_snapshot_ == nullptr) return 0;
    return on_snapshot_(ToRecord(std::get<ReceivedSnapshot>(std::move(delivery))).get(),
                        user_data_);
  }

  const std::shared_ptr<Connection> connection_;
  const reprise_progress_fn on_progress_;
  const reprise_snapshot_fn on_snapshot_;
  void* const user_data_;
  std::shared_ptr<Answer> answer_;
  bool cancelled_by_callback_ = false;
};

Deadline After(double seconds) {
  if (std::isnan(seconds)) Refuse("the time to wait is NaN");
  if (seconds >= kForeverSeconds) return kNever;
  const std::chrono::duration<double> time(seconds > 0 ? seconds : 0);
  return Clock::now() + std::chrono::duration_cast<Clock::duration>(time);
}

}  // namespace
}  // namespace reprise::client

struct reprise_replay {
  reprise::client::QueuedReplay queued;
};

namespace reprise::client {
extern "C" {

reprise_status reprise_executable_replay(reprise_executable* executable,
                                         const reprise_replay_options* options,
                                         const reprise_result** result) {
  return Guard([&] {
    auto& out = Required(result, "the output");
    const RemoteObject& object = Required(executable, "the executable").object;
    object.connection()->queue().Settle();
    out = QueuedReplay(object, CheckedOptions(options)).Await();
  });
}

reprise_status reprise_executable_start(reprise_executable* executable,
                                        const reprise_replay_options* options,
                                        reprise_replay** replay) {
  return Guard([&] {
    auto& out = Required(replay, "the output");
    out = new reprise_replay{
        {Required(executable, "the executable").object, CheckedOptions(options)}};
  });
}

reprise_status reprise_executable_snapshot(reprise_executable* executable, const char* const* names,
                                           size_t count, const reprise_snapshot** snapshot) {
  return Guard([&] {
    auto& out = Required(snapshot, "the output");
    const RemoteObject& object = Required(executable, "the executable").object;
    CommandQueue& queue = object.connection()->queue();
    v1::Command command;
    command.mutable_peek()->set_executable(object.handle());
    command.mutable_peek()->set_shared(object.connection()->window() != nullptr);
    AddNames(names, count, *command.mutable_peek()->mutable_names());
    queue.Settle();
    const std::shared_ptr<Answer> answer = queue.Start(command, {});
    queue.Await(*answer);
    if (!answer->has_snapshots()) Fail(Code::kDataLoss, "the daemon did not send the snapshot");
    out = ToRecord(answer->TakeSnapshot()).release();
  });
}

reprise_status reprise_replay_wait_for(reprise_replay* replay, double seconds, int32_t* done) {
  return Guard([&] {
    auto& out = Required(done, "the output");
    out = Required(replay, "the replay").queued.WaitUntil(After(seconds));
  });
}

reprise_status reprise_replay_await(reprise_replay* replay, const reprise_result** result) {
  return Guard([&] {
    auto& out = Required(result, "the output");
    out = Required(replay, "the replay").queued.Await();
  });
}

reprise_status reprise_replay_cancel(reprise_replay* replay) {
  return Guard([&] { Required(replay, "the replay").queued.Cancel(); });
}

void reprise_replay_free(reprise_replay* replay) { delete replay; }

}  // extern "C"
}  // namespace reprise::client

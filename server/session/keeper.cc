#include "server/session/keeper.h"

#include <google/protobuf/util/json_util.h>

#include <algorithm>
#include <utility>

#include "server/runtime/state/checkpoint.h"
#include "server/session/graph_commands.h"
#include "server/session/state_commands.h"

namespace reprise {
namespace {

constexpr int64_t kLongestPeriod = int64_t{1} << 60;

// A replay stops by itself once its client is gone.
absl::Status UnlessGone(const absl::Status& status) {
  return absl::IsCancelled(status) ? absl::OkStatus() : status;
}

}  // namespace

absl::StatusOr<ReplayStart> Keeper::Prepare() {
  ReplayStart start;
  if (!(command_.checkpoints().every_seconds() >= 0))
    return Invalid("checkpoints cannot come every ", command_.checkpoints().every_seconds(),
                   " seconds");
  if (command_.has_snapshots() || takes_checkpoints()) {
    ASSIGN_OR_RETURN(map_, StateMapOf(sender_.session, instantiation_));
  }
  if (const v1::Snapshots& snapshots = command_.snapshots(); command_.has_snapshots()) {
    RETURN_IF_ERROR(CheckSnapshotNames(snapshots.names()));
    if (snapshots.every() < 1 || snapshots.every() > kLongestPeriod)
      return Invalid("snapshots cannot come every ", snapshots.every(), " passes");
    ASSIGN_OR_RETURN(watched_, map_->Watched(snapshots.loop(),
                                             {snapshots.names().begin(), snapshots.names().end()}));
    start = {watched_, snapshots.every()};
  }
  if (command_.resume()) {
    RETURN_IF_ERROR(ResumeFromRestored(instantiation_, start, header_));
    had_ended_ = start.result.has_value();
  } else {
    instantiation_.restoration.reset();
    instantiation_.origin.reset();
  }
  if (!takes_checkpoints()) return start;
  if (!instantiation_.origin) {
    const Executable& executable = instantiation_.executable;
    ASSIGN_OR_RETURN(Digests arguments,
                     DigestsOf(*sender_.session.queue, executable.program(), executable.binding()));
    instantiation_.origin = {std::move(arguments)};
  }
  const Digests graph = GraphDigestsOf(instantiation_);
  header_.mutable_graph()->insert(graph.begin(), graph.end());
  header_.mutable_arguments()->insert(instantiation_.origin->arguments.begin(),
                                      instantiation_.origin->arguments.end());
  last_checkpoint_ = Clock::now();
  return start;
}

bool Keeper::CheckpointIsDue() const {
  const double every = command_.checkpoints().every_seconds();
  return every > 0 &&
         std::chrono::duration<double>(Clock::now() - last_checkpoint_).count() >= every;
}

absl::Status Keeper::TakeSnapshot(const Pause& pause) {
  const auto found = std::ranges::find(watched_, pause.loop);
  if (found == watched_.end()) return absl::OkStatus();
  progress_.Flush();
  return UnlessGone(SendSnapshot(sender_, *map_, pause, command_.snapshots().names(),
                                 found - watched_.begin() + 1, command_.shared()));
}

absl::StatusOr<bool> Keeper::TakeCheckpoint(const Pause& pause) {
  if (!pause.goes_on) return false;
  ASSIGN_OR_RETURN(const DeviceState state, pause.state());
  if (!CanResume(*map_, pause.loop, state)) return false;
  RETURN_IF_ERROR(Send(pause.loop, state, header_));
  return true;
}

absl::Status Keeper::TakeLastCheckpoint(v1::Result& result) {
  result.set_checkpointed(had_ended_ && command_.checkpoints().at_end());
  if (had_ended_ || !command_.checkpoints().at_end()) return absl::OkStatus();
  v1::Checkpoint header = header_;
  *header.mutable_result() = result;
  result.set_checkpointed(true);
  const Executable& executable = instantiation_.executable;
  // Every buffer is back in its own memory.
  const std::vector<uint64_t> zeros(executable.plan().log_start);
  return Send(kAtEnd, {executable.laid_out(), executable.binding(), zeros}, std::move(header));
}

absl::Status Keeper::Send(int point, const DeviceState& state, v1::Checkpoint header) {
  const std::vector<DeviceArray> arrays = reprise::TakeCheckpoint(*map_, point, state, header);
  progress_.Flush();
  header.set_streamed_values(header.streamed_values() + progress_.values_sent());
  v1::Parcel parcel;
  google::protobuf::util::JsonPrintOptions options;
  options.preserve_proto_field_names = true;
  RETURN_IF_ERROR(
      google::protobuf::util::MessageToJsonString(header, parcel.mutable_header(), options));
  RETURN_IF_ERROR(UnlessGone(sender_.SendParcel(std::move(parcel), arrays, command_.shared())));
  last_checkpoint_ = Clock::now();
  return absl::OkStatus();
}

}  // namespace reprise

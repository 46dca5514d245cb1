#include "server/session/replay_command.h"

#include <optional>
#include <utility>

#include "server/session/buffer_commands.h"
#include "server/session/graph_commands.h"
#include "server/session/replay_control.h"
#include "server/session/state_commands.h"

namespace reprise {
namespace {

absl::Status CheckReplay(Session& session, const v1::Replay& command, uint64_t sequence)
    ABSL_EXCLUSIVE_LOCKS_REQUIRED(session.lock) {
  if (sequence == 0) return Invalid("a replay's sequence number cannot be 0");
  if (!(command.timeout_seconds() >= 0))
    return Invalid("a time limit cannot be ", command.timeout_seconds(), " seconds");
  for (const v1::Read& read : command.reads()) {
    // As for a plain Read, since no replay has failed.
    const absl::Status status = CheckRead(session, read);
    RETURN_IF_ERROR(absl::IsOutOfRange(status) ? Because("OUT_OF_RANGE", status) : status);
  }
  return absl::OkStatus();
}

absl::StatusOr<v1::Result> RunAndKeep(const v1::Replay& command, Instantiation& instantiation,
                                      const Sender& sender, const std::function<bool()>& cancelled,
                                      ProgressStream& progress) {
  Session& session = sender.session;
  Keeper keeper(command, instantiation, sender, progress);
  ASSIGN_OR_RETURN(const ReplayStart start, keeper.Prepare());
  ReplayControl control(sender, instantiation, command.timeout_seconds(), cancelled,
                        command.progress() ? &progress : nullptr, keeper);
  absl::StatusOr<v1::Result> result = instantiation.executable.Replay(start, control);
  control.Interrupted();
  if (instantiation.origin) NoteVersions(instantiation);
  if (result.ok() && result->reason() <= v1::ABORTED) {
    ++session.waits;
    if (absl::Status status = keeper.TakeLastCheckpoint(*result); !status.ok()) result = status;
    ++session.waits;
  } else if (result.ok()) {
    result->set_checkpointed(control.checkpointed());
  }
  ++session.replays;
  const bool overdue = session.overdue.exchange(false);
  if (overdue && result.ok()) return PassTooLong(session.environment.options, *result);
  return result;
}

}  // namespace

absl::Status Replay(Session& session, const v1::Replay& command, const Sender& sender,
                    const std::function<bool()>& cancelled, const std::function<void()>& ended,
                    v1::Result& result) {
  ASSIGN_OR_RETURN(const auto instantiation,
                   session.objects.Get<Instantiation>(command.executable()));
  RETURN_IF_ERROR(CheckReplay(session, command, sender.sequence));
  // Restore has seen to them, while the inputs were as the run began.
  if (absl::Status status =
          command.resume() ? absl::OkStatus() : RenewSetUps(session, *instantiation);
      !status.ok()) {
    if (!absl::IsCancelled(status)) return status;
    result.set_reason(v1::CANCELLED);
    result.set_backend(session.environment.backend.info().backend);
    result.set_interrupted(true);
    return absl::OkStatus();
  }
  ProgressStream progress(instantiation->executable.plan(), sender.sink, sender.sequence);
  absl::StatusOr<v1::Result> outcome =
      RunAndKeep(command, *instantiation, sender, cancelled, progress);
  ended();
  const int64_t dropped = progress.Finish();
  ASSIGN_OR_RETURN(result, std::move(outcome));
  result.set_dropped_samples(dropped);
  result.set_setup_seconds(instantiation->set_ups.TakeSeconds());
  // Unspecified contents must not replace what the client has.
  if (result.interrupted()) return absl::OkStatus();
  for (int index = 0; index < command.reads_size(); ++index)
    RETURN_IF_ERROR(SendRead(session, command.reads(index), index, sender));
  return absl::OkStatus();
}

}  // namespace reprise

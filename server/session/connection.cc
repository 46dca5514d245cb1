#include "server/session/connection.h"

#include <spdlog/spdlog.h>
#include <utf8_validity.h>

#include <utility>

#include "server/session/buffer_commands.h"
#include "server/session/graph_commands.h"
#include "server/session/replay_control.h"

namespace reprise {
namespace {

constexpr size_t kMaxPendingCancels = 1 << 16;

bool Waits(const v1::Command& command) {
  return command.wait() || !(command.has_write() || command.has_copy() || command.has_update() ||
                             command.has_destroy());
}

}  // namespace

v1::Event ErrorEvent(uint64_t sequence, const absl::Status& status) {
  v1::Event event;
  event.set_sequence(sequence);
  v1::Error& error = *event.mutable_reply()->mutable_error();
  error.set_code(status.raw_code());
  // A quotation may have been cut in mid-character, and a proto string must be UTF-8.
  const std::string_view message = status.message();
  error.set_message(utf8_range::IsStructurallyValid(message) ? std::string(message)
                                                             : absl::CHexEscape(message));
  return event;
}

void Connection::Greet(const v1::Command& open) {
  v1::Event event;
  event.set_sequence(open.sequence());
  v1::Reply& reply = *event.mutable_reply();
  absl::Status status;
  {
    const std::lock_guard turn(session_->turn);
    if (session_->worker) status = Forward(open, reply);
    for (uint64_t handle : session_->objects.Executables())
      reply.mutable_opened()->add_executables(handle);
  }
  reply.mutable_opened()->set_session_id(id_);
  reply.mutable_opened()->set_backend(session_->environment.backend.info().backend);
  sink_.Send(status.ok() ? event : ErrorEvent(open.sequence(), status));
}

void Connection::Handle(const v1::Command& command) {
  v1::Event event;
  event.set_sequence(command.sequence());
  // A handle that was let go is never sent again, so skipping its Destroy would leak the object.
  if (deferred_.ok() || command.has_destroy()) {
    const std::lock_guard turn(session_->turn);
    deferred_.Update(session_->closed ? absl::NotFoundError("session " + Quoted(session_->name) +
                                                            " was destroyed")
                                      : Execute(command, *event.mutable_reply()));
    if (!session_->name.empty()) UpdateSummary();
  }
  if (!Waits(command)) return;
  if (!deferred_.ok()) {
    spdlog::debug("command {} failed: {}", command.sequence(), deferred_.ToString());
    event = ErrorEvent(command.sequence(), std::exchange(deferred_, absl::OkStatus()));
  }
  sink_.Send(event);
}

absl::Status Connection::Execute(const v1::Command& command, v1::Reply& reply) {
  Session& session = *session_;
  if (session.worker && !command.has_open()) return Forward(command, reply);
  switch (command.kind_case()) {
    case v1::Command::kCreateBuffer:
      return CreateBuffer(session, command.create_buffer(), *reply.mutable_buffer());
    case v1::Command::kGetBuffer:
      return GetBuffer(session, command.get_buffer(), *reply.mutable_buffer());
    case v1::Command::kWrite:
      return WriteBuffer(session, command.write());
    case v1::Command::kSealPattern:
      return SealPattern(session, command.seal_pattern());
    case v1::Command::kCopy:
      return CopyBuffer(session, command.copy());
    case v1::Command::kRead:
      RETURN_IF_ERROR(CheckRead(session, command.read()));
      return SendRead(session, command.read(), command.sequence(), 0, sink_);
    case v1::Command::kLoadGraph:
      return LoadGraph(session, command.load_graph(), *reply.mutable_graph());
    case v1::Command::kExplain:
      return ExplainGraph(session, command.explain(), *reply.mutable_explanation());
    case v1::Command::kInstantiate:
      return Instantiate(session, command.instantiate(), *reply.mutable_executable());
    case v1::Command::kDescribe:
      return DescribeExecutable(session, command.describe().executable(),
                                *reply.mutable_executable());
    case v1::Command::kUpdate:
      return UpdateExecutable(session, command.update(), *reply.mutable_updated());
    case v1::Command::kReplay:
      return Replay(command.sequence(), command.replay(), *reply.mutable_result());
    case v1::Command::kDestroy:
      return session.objects.Destroy(command.destroy().handle());
    case v1::Command::kSynchronize:
      return session.queue->Synchronize();
    case v1::Command::kOpen:
      return absl::FailedPreconditionError("the stream is already open");
    case v1::Command::KIND_NOT_SET:
      break;
  }
  return absl::UnimplementedError("this daemon does not know the command");
}

absl::Status Connection::Replay(uint64_t sequence, const v1::Replay& command, v1::Result& result) {
  ASSIGN_OR_RETURN(const auto instantiation,
                   session_->objects.Get<Instantiation>(command.executable()));
  if (sequence == 0) return Invalid("a replay's sequence number cannot be 0");
  if (!(command.timeout_seconds() >= 0))
    return Invalid("a time limit cannot be ", command.timeout_seconds(), " seconds");
  for (const v1::Read& read : command.reads()) RETURN_IF_ERROR(CheckRead(*session_, read));

  Executable& executable = instantiation->executable;
  ProgressStream progress(executable.plan(), sink_, sequence);
  running_ = sequence;
  absl::StatusOr<v1::Result> outcome;
  {
    ReplayControl control(
        session_->environment.watchdog, executable, command.timeout_seconds(),
        [this, sequence] { return DemandFor(sequence) == Demand::kUnwanted; },
        command.progress() ? &progress : nullptr);
    outcome = executable.Replay(control);
  }
  EndReplay(sequence);
  {
    const std::lock_guard lock(session_->summary_mutex);
    session_->summary.set_replays(session_->summary.replays() + 1);
  }
  const int64_t dropped = progress.Finish();
  ASSIGN_OR_RETURN(result, std::move(outcome));
  result.set_dropped_samples(dropped);
  spdlog::debug("replay of {}: {} after {} iterations", Quoted(executable.program().name),
                v1::Reason_Name(result.reason()), result.iterations());
  for (int index = 0; index < command.reads_size(); ++index)
    RETURN_IF_ERROR(SendRead(*session_, command.reads(index), sequence, index, sink_));
  return absl::OkStatus();
}

absl::Status Connection::Forward(const v1::Command& command, v1::Reply& reply) {
  const uint64_t sequence = command.sequence();
  if (command.has_replay()) running_ = sequence;
  absl::Status status =
      session_->worker->Run(command, [&] { return DemandFor(sequence); }, sink_, reply);
  if (command.has_replay()) EndReplay(sequence);
  return status;
}

void Connection::EndReplay(uint64_t sequence) {
  running_ = 0;
  const std::lock_guard lock(mutex_);
  cancelled_.erase(cancelled_.begin(), cancelled_.upper_bound(sequence));
}

bool Connection::Cancel(uint64_t sequence) {
  const uint64_t running = running_;
  if (sequence == 0) sequence = running;
  const std::lock_guard lock(mutex_);
  if (sequence != 0) cancelled_.insert(sequence);
  if (cancelled_.size() > kMaxPendingCancels) cancelled_.erase(std::prev(cancelled_.end()));
  return running != 0 && sequence == running;
}

Demand Connection::DemandFor(uint64_t sequence) {
  if (session_->closed || sink_.ClientIsGone()) return Demand::kUnwanted;
  const std::lock_guard lock(mutex_);
  const auto next = cancelled_.lower_bound(sequence);
  if (next == cancelled_.end()) return Demand::kWanted;
  return *next == sequence ? Demand::kUnwanted : Demand::kHoldsUpCancel;
}

void Connection::UpdateSummary() {
  const std::vector<uint64_t> executables = session_->objects.Executables();
  const std::lock_guard lock(session_->summary_mutex);
  session_->last_used = std::chrono::steady_clock::now();
  session_->summary.set_device_bytes(session_->objects.DeviceBytes());
  session_->summary.set_graph(
      executables.empty()
          ? ""
          : (*session_->objects.Get<Instantiation>(executables.back()))->executable.program().name);
}

}  // namespace reprise

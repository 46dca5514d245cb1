#include "server/session/connection.h"

#include <new>
#include <optional>
#include <utility>

#include "absl/cleanup/cleanup.h"
#include "server/base/abandon.h"
#include "server/base/nvtx.h"
#include "server/observe/log.h"
#include "server/session/buffer_commands.h"
#include "server/session/graph_commands.h"
#include "server/session/replay_command.h"
#include "server/session/saved/export.h"
#include "server/session/state_commands.h"

namespace reprise {
namespace {

constexpr size_t kMaxPendingCancels = 1 << 16;

bool Waits(const v1::Command& command) {
  return command.wait() || !(command.has_write() || command.has_copy() || command.has_update() ||
                             command.has_destroy() || command.has_restore());
}

const char* NameOf(const v1::Command& command) {
  const auto* field = v1::Command::descriptor()->FindFieldByNumber(command.kind_case());
  return field != nullptr ? field->name().data() : "unknown";  // The view is of a std::string.
}

uint64_t ArrayBytes(const v1::Command& command) {
  uint64_t bytes = command.write().data().size() + command.read().size();
  for (const v1::Read& read : command.replay().reads()) bytes += read.size();
  return bytes;
}

// What to tell a client that is still there, when a command was given up.
absl::Status WhyUnwanted(const Session& session) {
  if (!session.closed || session.environment.lifecycle.stopping()) return ShuttingDown();
  return Because("SESSION_NOT_FOUND",
                 absl::NotFoundError("session " + Quoted(session.name) + " was destroyed"));
}

void Record(const Session& session, const v1::Command& command, const absl::Status& status,
            const v1::Reply& reply) {
  Metrics& metrics = session.environment.metrics;
  if (!status.ok()) {
    const std::string reason = InfoOf(status).reason();
    metrics.CountError(reason);
    if (command.has_replay()) metrics.CountFailedReplay();
    Log(absl::IsInternal(status) || absl::IsDeadlineExceeded(status) ? Level::kWarn : Level::kDebug,
        "command failed",
        {{"command", NameOf(command)},
         {"owner", session.owner},
         {"reason", reason},
         {"cause", status.message()}});
  } else if (reply.has_updated()) {
    metrics.CountUpdate(reply.updated().path());
  } else if (reply.has_result()) {
    metrics.CountReplay(reply.result());
    Log(Level::kDebug, "replay ended",
        {{"owner", session.owner},
         {"reason", v1::Reason_Name(reply.result().reason())},
         {"iterations", reply.result().iterations()},
         {"seconds", reply.result().seconds()}});
  }
}

}  // namespace

Connection::Connection(std::string id, std::shared_ptr<Session> session, EventSink& client,
                       bool visitor)
    : id_(std::move(id)),
      session_(std::move(session)),
      line_(client),
      visitor_(visitor),
      outbox_(
          line_, session_->name.empty() || id_.empty() ? std::function<bool()>() : [this] {
            return visitor_ || (session_->lock.contended() && !running());
          }) {}

void Connection::Greet(const v1::Command& open, bool local) {
  const Environment& environment = session_->environment;
  v1::Event event;
  event.set_sequence(open.sequence());
  v1::Reply& reply = *event.mutable_reply();
  absl::Status status;
  const auto list = [&]() ABSL_NO_THREAD_SAFETY_ANALYSIS {
    if (session_->worker) status = Forward(open, reply);
    for (uint64_t handle : session_->objects.executables())
      reply.mutable_opened()->add_executables(handle);
  };
  if (!WithSession(open, [this] { return outbox_.ClientIsGone(); }, list)) return;
  v1::Opened& opened = *reply.mutable_opened();
  opened.set_session_id(id_);
  opened.set_backend(environment.backend.info().backend);
  opened.set_batches(true);
  opened.set_shared_memory(local && environment.options.shared_memory && !session_->worker);
  if (open.open().batches() && !environment.is_worker) outbox_.UseBatches();
  if (!status.ok()) event = ErrorEvent(open.sequence(), status);
  outbox_.Finish(event);
}

void Connection::Handle(v1::Command& message) {
  ++activity_;
  for (const v1::Command& command : message.earlier()) Run(command);
  message.clear_earlier();
  Run(message);
  ++activity_;
}

void Connection::Run(const v1::Command& command) {
  v1::Event event;
  event.set_sequence(command.sequence());
  if (!command.earlier().empty()) deferred_.Update(Invalid("a batch cannot hold another"));
  // A handle that was let go is never sent again, so skipping its Destroy would leak the object.
  if (deferred_.ok() || (command.has_destroy() && command.earlier().empty()))
    deferred_.Update(RunLocked(command, *event.mutable_reply()));
  if (const v1::Write& write = command.write(); write.has_shared() && memory_.window() != nullptr)
    memory_.window()->to_daemon().Release(write.shared().position(), write.shared().size());
  if (!Waits(command)) return;
  if (!deferred_.ok())
    event = ErrorEvent(command.sequence(), std::exchange(deferred_, absl::OkStatus()));
  outbox_.Finish(event);
}

bool Connection::WithSession(const v1::Command& command, const std::function<bool()>& give_up,
                             const std::function<void()>& work) {
  if (visitor_) return work(), true;
  const Access access = session_->name.empty() ? Access::kNone : AccessFor(command);
  const bool ran = session_->visits->Run(session_->lock, access, give_up, [&](bool visiting) {
    visitor_ = visiting;
    work();
    visitor_ = false;
  });
  session_->Tidy();
  return ran;
}

absl::Status Connection::RunLocked(const v1::Command& command, v1::Reply& reply) {
  const Lifecycle& lifecycle = session_->environment.lifecycle;
  // A client may well leave once it has sent a command that has no answer.
  const auto give_up = [&] {
    return (Waits(command) && outbox_.ClientIsGone()) ||
           (command.has_replay() && IsCancelled(command.sequence()));
  };
  // A drain waits for it until the checkpoint has gone out.
  std::optional<Lifecycle::Saving> saving;
  if (command.replay().has_checkpoints()) saving.emplace(lifecycle);
  absl::Status status;
  if (!WithSession(command, give_up,
                   [&]() ABSL_NO_THREAD_SAFETY_ANALYSIS { status = RunHeld(command, reply); })) {
    EndReplay(command.sequence());
    return absl::CancelledError("cancelled while another client had the session");
  }
  // Whatever a failed device has given cannot be trusted.
  if (!lifecycle.fault().ok()) status = lifecycle.fault();
  if (!session_->environment.is_worker) Record(*session_, command, status, reply);
  return status;
}

absl::Status Connection::RunHeld(const v1::Command& command, v1::Reply& reply) {
  Session& session = *session_;
  const Lifecycle& lifecycle = session.environment.lifecycle;
  const NvtxRange range(NameOf(command));
  absl::Status status;
  if (session.closed) {
    status = WhyUnwanted(session);
  } else if (lifecycle.fault().ok()) {
    const AbandonWhen unwanted([&] { return DemandFor(command) == Demand::kUnwanted; });
    try {
      status = Execute(command, reply);
    } catch (const std::bad_alloc&) {
      status = absl::ResourceExhaustedError("the daemon's host is out of memory");
    }
    if (absl::Status overflow = outbox_.TakeOverflow(); !overflow.ok()) status = overflow;
    if (absl::IsCancelled(status) && (session.closed || lifecycle.stopping()))
      status = WhyUnwanted(session);
    status = Classified(command, status);
  }
  if (session.name.empty()) return status;
  session.last_used = std::chrono::steady_clock::now();
  session_->NoteNewestGraph();
  if (status.ok() && !session.environment.is_worker) {
    const bool delivered = !command.has_instantiate() || !outbox_.ClientIsGone();
    session.leftovers.Record(id_, command, reply, delivered);
  }
  return status;
}

absl::Status Connection::Execute(const v1::Command& command, v1::Reply& reply) {
  if (session_->worker && !command.has_open()) return Forward(command, reply);
  const Sender sender = {*session_, memory_, outbox_, command.sequence()};
  switch (command.kind_case()) {
    case v1::Command::kCreateBuffer:
      return CreateBuffer(*session_, command.create_buffer(), *reply.mutable_buffer());
    case v1::Command::kGetBuffer:
      return GetBuffer(*session_, command.get_buffer(), *reply.mutable_buffer());
    case v1::Command::kWrite:
      return WriteBuffer(*session_, command.write(), memory_);
    case v1::Command::kSealPattern:
      return SealPattern(*session_, command.seal_pattern());
    case v1::Command::kCopy:
      return CopyBuffer(*session_, command.copy());
    case v1::Command::kRead:
      RETURN_IF_ERROR(CheckRead(*session_, command.read()));
      return SendRead(*session_, command.read(), 0, sender);
    case v1::Command::kLoadGraph:
      return LoadGraph(*session_, command.load_graph(), *reply.mutable_graph());
    case v1::Command::kExplain:
      return ExplainGraph(*session_, command.explain(), *reply.mutable_explanation());
    case v1::Command::kInstantiate:
      return Instantiate(*session_, command.instantiate(), *reply.mutable_executable());
    case v1::Command::kDescribe:
      return DescribeExecutable(*session_, command.describe().executable(),
                                *reply.mutable_executable());
    case v1::Command::kUpdate:
      return UpdateExecutable(*session_, command.update(), *reply.mutable_updated());
    case v1::Command::kReplay:
      return Replay(command, sender, *reply.mutable_result());
    case v1::Command::kPeek:
      return Peek(*session_, command.peek(), sender);
    case v1::Command::kRestore:
      return Restore(*session_, command.restore());
    case v1::Command::kNoteRun:
      return NoteRun(*session_, command.note_run());
    case v1::Command::kExportSession:
      return ExportSession(*session_, sender);
    case v1::Command::kDestroy:
      return session_->objects.Destroy(command.destroy().handle());
    case v1::Command::kSynchronize:
      return session_->queue->Synchronize();
    case v1::Command::kOpen:
      return absl::FailedPreconditionError("the stream is already open");
    case v1::Command::KIND_NOT_SET:
      break;
  }
  return absl::UnimplementedError("this daemon does not know the command");
}

absl::Status Connection::Replay(const v1::Command& command, const Sender& sender,
                                v1::Result& result) {
  running_ = command.sequence();
  const absl::Cleanup end = [&] { EndReplay(command.sequence()); };
  return reprise::Replay(
      *session_, command.replay(), sender, [&] { return DemandFor(command) == Demand::kUnwanted; },
      [&] { EndReplay(command.sequence()); }, result);
}

absl::Status Connection::Forward(const v1::Command& command, v1::Reply& reply) {
  const uint64_t sequence = command.sequence();
  if (command.has_replay()) running_ = sequence;
  absl::Status status = session_->worker->Run(
      command, [&] { return DemandFor(command); }, *session_->visits, outbox_, reply);
  if (command.has_replay()) EndReplay(sequence);
  if (status.ok() && !reply.result().interrupted())
    session_->environment.streamed_bytes += ArrayBytes(command);
  return status;
}

void Connection::EndReplay(uint64_t sequence) {
  running_ = 0;
  const absl::MutexLock lock(mutex_);
  cancelled_.erase(cancelled_.begin(), cancelled_.upper_bound(sequence));
}

bool Connection::Cancel(uint64_t sequence) {
  const uint64_t running = running_;
  if (sequence == 0) sequence = running;
  const absl::MutexLock lock(mutex_);
  if (sequence != 0) cancelled_.insert(sequence);
  if (cancelled_.size() > kMaxPendingCancels) cancelled_.erase(std::prev(cancelled_.end()));
  return running != 0 && sequence == running;
}

bool Connection::IsCancelled(uint64_t sequence) {
  const absl::MutexLock lock(mutex_);
  return cancelled_.contains(sequence);
}

Demand Connection::DemandFor(const v1::Command& command) {
  // A client may well leave once it has sent a named session a command that has no answer.
  const bool needs_client = Waits(command) || session_->name.empty();
  const bool stopping = session_->environment.lifecycle.stopping() && !command.has_export_session();
  if (session_->closed || stopping || (needs_client && outbox_.ClientIsGone()))
    return Demand::kUnwanted;
  const uint64_t sequence = command.sequence();
  const absl::MutexLock lock(mutex_);
  const auto next = cancelled_.lower_bound(sequence);
  if (next == cancelled_.end()) return Demand::kWanted;
  return *next == sequence ? Demand::kUnwanted : Demand::kHoldsUpCancel;
}

}  // namespace reprise

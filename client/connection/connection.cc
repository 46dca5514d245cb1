#include "client/connection/connection.h"

#include <chrono>
#include <cstdint>
#include <exception>
#include <memory>
#include <ranges>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "client/connection/placement.h"
#include "client/connection/shared_memory.h"
#include "client/failure.h"

namespace reprise::client {
namespace {

// In a named session, another client's replay can hold up the last commands for any time.
constexpr std::chrono::seconds kCloseLimit(5);

std::unique_ptr<PrivateDaemon> StartDaemonIfNeeded(const Connection::Options& options) {
  if (!NamedServer(options.address).empty() || !options.open.name().empty()) return nullptr;
  std::vector<std::string> flags;
  if (!options.backend.empty()) flags = {"--backend", options.backend};
  if (options.device) flags.insert(flags.end(), {"--device", std::to_string(*options.device)});
  return std::make_unique<PrivateDaemon>(FindDaemon(), flags);
}

}  // namespace

Connection::Connection(const Options& options)
    : daemon_(StartDaemonIfNeeded(options)),
      channel_(daemon_ ? Target{daemon_->address(), {}}
                       : Place(MakeTarget(options.address, options.tls), options.open)),
      queue_(channel_.OpenStream()),
      named_(!options.open.name().empty()) {
  // Asked first, so that a refusal leaves no named session behind.
  if (!daemon_ && !options.backend.empty() && options.backend != "auto") {
    const std::string backend = channel_.GetStatus().backend();
    if (backend != options.backend) {
      Fail(Code::kFailedPrecondition, "the daemon at ", address(), " runs the ", backend,
           " back end, not ", options.backend);
    }
  }
  v1::Command command;
  *command.mutable_open() = options.open;
  command.mutable_open()->set_batches(true);
  opened_ = Call(command).opened();
  if (opened_.batches()) queue_.UseBatches();
  if (!opened_.shared_memory()) return;
  if (Mailbox::Mapping mailbox = RequestMailbox(address(), opened_.session_id()))
    queue_.UseMailbox(std::move(mailbox));
}

Connection::~Connection() {
  try {
    const std::vector<uint64_t> replays = queue_.Unanswered();
    // Breaking the stream off ends such a session, replays and all.
    if (daemon_ || (!named_ && !replays.empty())) return;
    for (const uint64_t sequence : std::views::reverse(replays)) Cancel(sequence);
    queue_.Close(std::chrono::steady_clock::now() + kCloseLimit);
  } catch (const std::exception&) {
    return;  // The daemon is gone, and the session with it.
  }
}

Window* Connection::window() {
  std::call_once(window_asked_, [this] {
    if (opened_.shared_memory()) window_ = RequestWindow(address(), opened_.session_id());
    if (window_) queue_.UseRing(window_->to_client());
  });
  return window_.get();
}

v1::Reply Connection::Call(v1::Command& command, Targets targets) {
  queue_.Settle();
  return queue_.Await(*queue_.Start(command, std::move(targets)));
}

bool Connection::Cancel(uint64_t sequence) const {
  v1::CancelRequest request;
  request.set_session_id(opened_.session_id());
  request.set_sequence(sequence);
  return channel_.Cancel(request).was_running();
}

RemoteObject::~RemoteObject() {
  if (owned_) Destroy();
}

uint64_t RemoteObject::HandleIn(const Connection& user, std::string_view what) const {
  if (&user != connection_.get()) Fail(Code::kNotFound, what, " belongs to another session");
  return handle_;
}

void RemoteObject::Destroy() {
  Release();
  connection_->queue().PostDestroy(handle_);
}

}  // namespace reprise::client

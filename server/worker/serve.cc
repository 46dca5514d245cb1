#include "server/worker/serve.h"

#include <sys/prctl.h>

#include <chrono>
#include <condition_variable>
#include <csignal>
#include <thread>
#include <utility>

#include "server/base/wait.h"
#include "server/session/connection.h"
#include "server/worker/link.h"

namespace reprise {
namespace {

class LinkSink : public EventSink {
 public:
  explicit LinkSink(const Link& link) : link_(link) {}
  bool Send(const v1::Event& event) override { return link_.Send(event); }
  // The daemon has folded every kind of cancel into this.
  bool ClientIsGone() const override { return link_.board().cancelled; }

 private:
  const Link& link_;
};

void Pulse(const std::stop_token& stop, Session& session, Board& board) {
  do {
    board.replays = session.replays.load();
    board.overdue = session.overdue.load();
    board.waits = session.waits.load();
    ++board.pulse;
  } while (SleepFor(stop, std::chrono::milliseconds(50)));
}

void Answer(const Link& link, Connection& connection, v1::Command& command) {
  command.set_wait(true);
  if (command.has_open()) {
    connection.Greet(command, /*local=*/false);
  } else {
    connection.Handle(command);
  }
  Session& session = *connection.session();
  link.board().compilations = session.environment.cache.compilations();
  link.Send(session.Summary());
}

// They wait in the daemon.
class DaemonsVisits : public Visits {
 public:
  DaemonsVisits(const Link& link, Connection& visitor) : link_(link), visitor_(visitor) {}

  Access wanted() const override { return link_.board().visitors; }
  void Serve(Access offered) override {
    v1::Event offer;
    offer.set_sequence(static_cast<uint64_t>(offered));
    link_.Send(offer);
    for (v1::Command command;
         link_.Receive(command) && command.kind_case() != v1::Command::KIND_NOT_SET;)
      Answer(link_, visitor_, command);
  }

 private:
  const Link& link_;
  Connection& visitor_;
};

// Returns at the end of the link, or before it has read anything.
absl::Status Serve(const Link& link, Environment& environment) {
  ASSIGN_OR_RETURN(std::unique_ptr<Queue> queue,
                   environment.backend.NewQueue(environment.options.max_bytes));
  // It has a name so that its summary is kept.
  const auto session = std::make_shared<Session>(environment, "", "worker", std::move(queue));
  ++link.board().pulse;  // before any answer, however late the thread starts
  const std::jthread pulse(Pulse, std::ref(*session), std::ref(link.board()));
  LinkSink sink(link);
  Connection connection("", session, sink);
  Connection visitor("", session, sink, /*visitor=*/true);
  session->visits = std::make_unique<DaemonsVisits>(link, visitor);
  for (v1::Command command; link.Receive(command);) Answer(link, connection, command);
  return absl::OkStatus();
}

}  // namespace

absl::Status ServeAsWorker(
    const std::string& cache_folder, CacheOptions cache_options, const SessionOptions& options,
    absl::FunctionRef<absl::StatusOr<std::unique_ptr<Backend>>(CodeCache&, std::shared_ptr<Ledger>)>
        new_backend) {
  // A stuck or frozen worker would never see its socket close.
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  prctl(PR_SET_NAME, "reprised-worker");
  ASSIGN_OR_RETURN(const Link link, Link::Inherit());
  ASSIGN_OR_RETURN(const std::shared_ptr<Ledger> ledger, link.InheritLedger());
  cache_options.on_compile = [&link](double seconds) { link.board().compile_seconds += seconds; };
  CodeCache cache(cache_folder, std::move(cache_options));
  const absl::StatusOr<std::unique_ptr<Backend>> backend = new_backend(cache, ledger);
  absl::Status status = backend.status();
  if (backend.ok()) {
    // The daemon does the counting, and decides when to stop.
    Metrics unseen;
    const Lifecycle unchanging;
    Environment environment{.backend = **backend,
                            .ledger = *ledger,
                            .cache = cache,
                            .metrics = unseen,
                            .lifecycle = unchanging,
                            .options = options,
                            .is_worker = true,
                            .last_handle = link.board().last_handle.load()};
    status = Serve(link, environment);
  }
  for (v1::Command open; !status.ok() && link.Receive(open);) {
    link.Send(ErrorEvent(open.sequence(), status));
    link.Send(v1::ListResponse::NamedSession());
  }
  return status;
}

}  // namespace reprise

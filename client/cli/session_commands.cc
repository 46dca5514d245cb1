// The commands that need a lasting daemon.
#include <optional>
#include <stdexcept>
#include <thread>
#include <vector>

#include "absl/synchronization/notification.h"
#include "client/cli/commands.h"
#include "client/cli/interrupt.h"
#include "client/cli/replay.h"
#include "client/cli/report.h"
#include "client/cli/snapshots.h"
#include "client/cli/transfer.h"

namespace reprise::cli {
namespace {

// Makes a command's first call to the daemon, and says what to do if none is there.
template <typename Call>
auto Reach(const Options& options, const Call& call) {
  try {
    return call();
  } catch (const Error& error) {
    // With a reason, a daemon has answered.
    if (error.code() != Code::kUnavailable || !error.reason().empty()) throw;
    if (!options.server.empty() && !options.server.starts_with("unix:")) {
      throw Error(
          error.code(),
          error.message() +
              "\nCheck that the daemon runs, and that --tls-cert, --tls-key and --tls-ca suit it.");
    }
    const std::string listen =
        options.server.empty() ? ""
                               : " --listen " + options.server.substr(0, options.server.find(','));
    throw Error(error.code(), error.message() + "\nStart a daemon with `reprised" + listen +
                                  "`, or name another with --server.");
  }
}

// Says why nothing happens, if it lives for two seconds.
class Notice {
 public:
  explicit Notice(const char* text)
      : thread_([this, text] {
          if (!ended_.WaitForNotificationWithTimeout(absl::Seconds(2))) PrintProblem(text);
        }) {}
  Notice(const Notice&) = delete;
  Notice& operator=(const Notice&) = delete;
  ~Notice() { ended_.Notify(); }

 private:
  absl::Notification ended_;
  const std::jthread thread_;
};

struct Joined {
  Session session;
  Executable executable;
};

Joined Join(const Options& options) {
  const Session session = Reach(options, [&] {
    return Session::Open({.address = options.server, .name = options.session, .tls = options.tls});
  });
  CatchInterrupts();
  const std::vector<Executable> executables = session.Executables();
  if (executables.empty()) {
    throw std::runtime_error("session \"" + options.session + "\" holds no executable");
  }
  return {session, executables.back()};
}

}  // namespace

Exit SubmitCommand(const Options& options) {
  const bool kernels = NeedsKernels(options.graph);
  const Session session = Reach(options, [&] {
    return Session::Open({.address = options.server,
                          .name = options.session,
                          .create = true,
                          .kernels = kernels,
                          .tls = options.tls});
  });
  CatchInterrupts();
  try {
    const Graph graph = Interruptibly([&] { return session.LoadFile(options.graph); });
    const Arguments arguments = MakeArguments(session, graph.signature(), options);
    const Executable executable =
        Interruptibly([&] { return graph.Instantiate(arguments, options.loop_mode); });
    ThrowIfInterrupted();
    executable.Release();
  } catch (const std::exception&) {
    try {
      // Only on its own daemon, since another `submit` may just have taken the name elsewhere.
      for (const Endpoint& daemon : ResolveDaemons(options.server, options.tls)) {
        if (daemon.address == session.address())
          DestroySession(options.session, daemon.address, daemon.tls);
      }
    } catch (const Error& error) {
      PrintProblem("could not remove the unfinished session: " + error.message());
    }
    throw;
  }
  PrintSubmitted(options, session.backend());
  return Exit::kOk;
}

Exit ReplayCommand(const Options& options) {
  const auto [session, executable] = Join(options);
  CheckTargets(executable.Describe().signature, options.targets);
  return ReplayAndReport(executable, options, options.session);
}

Exit UpdateCommand(const Options& options) {
  const auto [session, executable] = Join(options);
  if (options.graph.empty()) {
    const Arguments arguments = MakeArguments(session, executable.Describe().signature, options);
    const Interruptible compiling;
    PrintUpdated(options, executable.UpdateAndWait(arguments, options.loop_mode));
  } else {
    const Graph graph = Interruptibly([&] { return session.LoadFile(options.graph); });
    const Arguments arguments = MakeArguments(session, graph.signature(), options);
    const Interruptible compiling;
    PrintUpdated(options, executable.UpdateAndWait(graph, arguments, options.loop_mode));
  }
  return Exit::kOk;
}

Exit GetCommand(const Options& options) {
  std::optional<Notice> waiting(
      std::in_place,
      "waiting for the session; a replay lets go between two passes of its outermost loop");
  const auto [session, executable] = Join(options);
  Interruptibly([&] { CheckTargets(executable.Describe().signature, options.targets); });
  const SnapshotWriter writer(executable, options.targets.buffers);
  const Snapshot snapshot =
      Interruptibly([&] { return executable.TakeSnapshot(NamesOf(options.targets.buffers)); });
  waiting.reset();
  const bool partial = snapshot.interrupted;
  if (partial) {
    PrintProblem(executable.Describe().interrupted
                     ? "a replay failed or was cut short, so the buffers hold no whole iterate"
                     : "the last replay stopped before the program returned its results");
  }
  if (!writer.Write(snapshot, partial)) return Exit::kError;
  if (partial) return Exit::kStopped;
  PrintWritten(options, snapshot);
  return Exit::kOk;
}

Exit CancelCommand(const Options& options) {
  PrintCancelled(options, Reach(options, [&] {
                   return CancelReplay(options.session, options.server, options.tls);
                 }));
  return Exit::kOk;
}

Exit DestroyCommand(const Options& options) {
  Reach(options, [&] { DestroySession(options.session, options.server, options.tls); });
  PrintDestroyed(options);
  return Exit::kOk;
}

Exit ListCommand(const Options& options) {
  PrintSessions(options, Reach(options, [&] { return ListSessions(options.server, options.tls); }));
  return Exit::kOk;
}

Exit StatusCommand(const Options& options) {
  Exit exit = Exit::kOk;
  for (const Endpoint& daemon : ResolveDaemons(options.server, options.tls)) {
    try {
      PrintStatus(options, Reach(options, [&] { return GetStatus(daemon.address, daemon.tls); }));
    } catch (const Error& error) {
      PrintProblem(error.what());
      exit = Exit::kError;
    }
  }
  return exit;
}

}  // namespace reprise::cli

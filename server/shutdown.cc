#include "server/shutdown.h"

#include <poll.h>
#include <sys/signalfd.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <cstddef>
#include <cstdlib>
#include <thread>

#include "proto/address.h"
#include "server/observe/log.h"

namespace reprise {
namespace {

using Clock = std::chrono::steady_clock;
using std::chrono::milliseconds;

constexpr int kPidfdOpen = 434;  // The C library's headers are older than the system call.

// A client that steps through time is idle between two replays, but not for this long.
constexpr milliseconds kIdle(1000);
// Enough to cut a pass short, or to kill a worker.
constexpr milliseconds kCancelLimit(3500);
constexpr milliseconds kExitLimit(5000);

// A call may never return, as one that waits for a compiler, a hung driver or a full log.
// Saving puts the end off, by up to `save_time`.
void ExitSoonAfter(Clock::time_point start, std::chrono::nanoseconds save_time,
                   std::shared_ptr<const std::atomic<int>> saving, int status) {
  std::thread([start, save_time, saving = std::move(saving), status] {
    for (Clock::time_point since = start; Clock::now() < since + kExitLimit;) {
      if (*saving > 0)
        since = std::clamp<Clock::time_point>(Clock::now(), since, start + save_time);
      std::this_thread::sleep_for(milliseconds(10));
    }
    _exit(status);
  }).detach();
}

}  // namespace

void NotifySupervisor(std::string_view state) {
  const char* variable = std::getenv("NOTIFY_SOCKET");
  std::string name = variable == nullptr ? "" : variable;
  if (name.starts_with('@')) name[0] = '\0';  // The abstract namespace.
  const std::optional<sockaddr_un> address = SocketAddress(name);
  if (!address) return;
  const Descriptor line(socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0));
  if (sendto(line.get(), state.data(), state.size(), 0,
             reinterpret_cast<const sockaddr*>(&*address),
             offsetof(sockaddr_un, sun_path) + name.size()) < 0)
    Log(Level::kWarn, "cannot notify the supervisor", {{"socket", variable}});
}

Shutdown::Shutdown(bool is_private) : is_private_(is_private) {
  sigset_t signals;
  sigemptyset(&signals);
  sigaddset(&signals, SIGINT);
  sigaddset(&signals, SIGTERM);
  // A blocked signal arrives even if it is ignored, as nohup ignores this one.
  struct sigaction hang_up = {};
  sigaction(SIGHUP, nullptr, &hang_up);
  if (hang_up.sa_handler != SIG_IGN) sigaddset(&signals, SIGHUP);
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);
  // The call that fails tells of these.
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
  signals_ = Descriptor(signalfd(-1, &signals, SFD_CLOEXEC | SFD_NONBLOCK));
  // A forked copy of the client would keep standard input open.
  if (is_private) parent_ = Descriptor(static_cast<int>(syscall(kPidfdOpen, getppid(), 0)));
}

int Shutdown::TakeSignal() const {
  signalfd_siginfo signal = {};
  return read(signals_.get(), &signal, sizeof(signal)) > 0 ? static_cast<int>(signal.ssi_signo) : 0;
}

bool Shutdown::ClientIsGone() const {
  std::array<pollfd, 2> watched = {{{parent_.get(), POLLIN, 0}, {STDIN_FILENO, POLLIN, 0}}};
  char byte = 0;
  return is_private_ && poll(watched.data(), watched.size(), 0) > 0 &&
         (watched[0].revents != 0 || read(STDIN_FILENO, &byte, 1) <= 0);
}

void Shutdown::Await(Lifecycle& lifecycle, Registry& registry, std::chrono::nanoseconds grace,
                     std::chrono::nanoseconds save_time) const {
  std::array<pollfd, 4> watched = {{{signals_.get(), POLLIN, 0},
                                    {lifecycle.alarm(), POLLIN, 0},
                                    {parent_.get(), POLLIN, 0},
                                    {is_private_ ? STDIN_FILENO : -1, POLLIN, 0}}};
  const auto cannot_go_on = [&] { return !lifecycle.fault().ok() || ClientIsGone(); };
  while (!cannot_go_on() && TakeSignal() == 0) poll(watched.data(), watched.size(), -1);

  lifecycle.Drain();
  const Clock::time_point end_of_grace = Clock::now() + grace;
  ExitSoonAfter(end_of_grace, save_time, lifecycle.saving(), lifecycle.fault().ok() ? 0 : 1);
  NotifySupervisor("STOPPING=1");
  if (!cannot_go_on()) {
    Log(Level::kInfo, "draining",
        {{"grace_seconds", std::chrono::duration<double>(grace).count()}});
    registry.AwaitQuiet(kIdle, [&] {
      // A terminal that closes, and its shell, each send a SIGHUP.
      const int signal = TakeSignal();
      return Clock::now() >= end_of_grace || cannot_go_on() || (signal != 0 && signal != SIGHUP);
    });
  }

  const absl::Status fault = lifecycle.fault();
  const Clock::time_point stopped = Clock::now();
  ExitSoonAfter(stopped, fault.ok() ? save_time : milliseconds(0), lifecycle.saving(),
                fault.ok() ? 0 : 1);
  const bool replaying = registry.GetStatus({}).running_replays() > 0;
  lifecycle.Stop();
  Log(fault.ok() ? Level::kInfo : Level::kError, "stopping",
      {{"cause", fault.ok() ? "asked to" : fault.message()}});
  // A client may well read its buffers once it hears that its replay was cancelled.
  registry.AwaitQuiet(milliseconds(replaying ? 100 : 0),
                      [&] { return Clock::now() >= stopped + kCancelLimit; });
  const Clock::time_point deadline =
      stopped + std::max<Clock::duration>(save_time, kCancelLimit + milliseconds(1000));
  registry.SaveNamedSessions(deadline);
  if (*lifecycle.saving() == 0 || cannot_go_on()) return;
  registry.AwaitQuiet(milliseconds(100), [&] { return Clock::now() >= deadline; });
}

}  // namespace reprise

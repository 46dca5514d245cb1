#include "server/rpc/tcp_watch.h"

#include <fcntl.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/socket.h>

#include <chrono>
#include <filesystem>

#include "absl/strings/numbers.h"
#include "server/base/file.h"
#include "server/base/wait.h"

namespace reprise {
namespace {

constexpr std::chrono::seconds kBetweenRounds(5);
constexpr int kProbeSeconds = 5;
constexpr uint32_t kLongestTcpSilenceMs = 20'000;

void Examine(int socket) {
  tcp_info state = {};
  socklen_t size = sizeof(state);
  if (getsockopt(socket, IPPROTO_TCP, TCP_INFO, &state, &size) != 0) return;
  if (state.tcpi_state == TCP_LISTEN) {
    // The connections that it accepts inherit this, so an idle one has something to answer.
    constexpr int kOn = 1;
    setsockopt(socket, SOL_SOCKET, SO_KEEPALIVE, &kOn, sizeof(kOn));
    for (const int option : {TCP_KEEPIDLE, TCP_KEEPINTVL})
      setsockopt(socket, IPPROTO_TCP, option, &kProbeSeconds, sizeof(kProbeSeconds));
    return;
  }
  // A peer that does not read is asked ever more seldom, so silence alone proves nothing.
  const bool ignored = state.tcpi_probes >= 2 || state.tcpi_retransmits >= 2;
  if (ignored && state.tcpi_last_ack_recv >= kLongestTcpSilenceMs) shutdown(socket, SHUT_RDWR);
}

// gRPC does not give its sockets out. Each is held by a copy, since its number may be reused.
void ExamineAll() {
  std::error_code ignored;
  for (const auto& entry : std::filesystem::directory_iterator("/proc/self/fd", ignored)) {
    int file = -1;
    if (absl::SimpleAtoi(entry.path().filename().native(), &file))
      Examine(Descriptor(fcntl(file, F_DUPFD_CLOEXEC, 0)).get());
  }
}

}  // namespace

std::jthread WatchTcpPeers() {
  ExamineAll();
  return std::jthread([](const std::stop_token& stop) {
    while (SleepFor(stop, kBetweenRounds)) ExamineAll();
  });
}

}  // namespace reprise

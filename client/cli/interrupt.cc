#include "client/cli/interrupt.h"

#include <unistd.h>

#include <atomic>
#include <chrono>
#include <csignal>
#include <stdexcept>
#include <string_view>
#include <tuple>

namespace reprise::cli {
namespace {

// timeout(1) signals its child, and at once the child's group. That is one request.
constexpr std::chrono::milliseconds kEcho(50);

std::atomic<int> first_signal = 0;
std::atomic repeats_from = std::chrono::steady_clock::time_point::max();
std::atomic<bool> interrupted = false;
std::atomic<int> interruptible = 0;
std::atomic<int> undisturbed = 0;

// Safe in a signal handler.
void QuitIfDue() {
  if (!interrupted || interruptible == 0 || undisturbed > 0) return;
  constexpr std::string_view kMessage = "reprise: interrupted\n";
  std::ignore = write(STDERR_FILENO, kMessage.data(), kMessage.size());
  _exit(1);
}

void OnSignal(int number) {
  const auto now = std::chrono::steady_clock::now();
  if (int none = 0; first_signal.compare_exchange_strong(none, number)) {
    repeats_from = now + kEcho;
    interrupted = true;
    QuitIfDue();
    return;
  }
  if (number == SIGHUP || (number == first_signal && now < repeats_from.load())) return;
  std::signal(number, SIG_DFL);
  std::raise(number);
}

}  // namespace

void CatchInterrupts() {
  std::signal(SIGINT, OnSignal);
  std::signal(SIGTERM, OnSignal);
  if (std::signal(SIGHUP, OnSignal) == SIG_IGN) std::signal(SIGHUP, SIG_IGN);  // under nohup
}

bool Interrupted() { return interrupted; }

void ThrowIfInterrupted() {
  if (Interrupted()) throw std::runtime_error("interrupted");
}

Interruptible::Interruptible() {
  ++interruptible;
  QuitIfDue();
}

Interruptible::~Interruptible() { --interruptible; }

Undisturbed::Undisturbed() { ++undisturbed; }

Undisturbed::~Undisturbed() {
  --undisturbed;
  QuitIfDue();
}

}  // namespace reprise::cli

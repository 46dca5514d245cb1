#include "client/cli/interrupt.h"

#include <unistd.h>

#include <atomic>
#include <csignal>
#include <stdexcept>
#include <string_view>
#include <tuple>

namespace reprise::cli {
namespace {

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
  if (!interrupted.exchange(true)) {
    QuitIfDue();
    return;
  }
  std::signal(number, SIG_DFL);
  std::raise(number);
}

}  // namespace

void CatchInterrupts() {
  std::signal(SIGINT, OnSignal);
  std::signal(SIGTERM, OnSignal);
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

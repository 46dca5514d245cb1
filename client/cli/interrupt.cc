#include "client/cli/interrupt.h"

#include <atomic>
#include <csignal>
#include <stdexcept>

namespace reprise::cli {
namespace {

std::atomic<bool> interrupted = false;

void OnSignal(int number) {
  if (!interrupted.exchange(true)) return;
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

}  // namespace reprise::cli

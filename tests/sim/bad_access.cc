#include "tests/sim/bad_access.h"

#include <ucontext.h>

#include <csignal>
#include <initializer_list>

#include "absl/log/check.h"

namespace reprise::sim {
namespace {

thread_local void (*escape_of_thread)() = nullptr;
struct sigaction earlier[NSIG];

// It returns instead of jumping out, so that the system restores the thread's signal mask and
// protection keys.
void Handle(int signal, siginfo_t* /*info*/, void* context) {
  if (escape_of_thread == nullptr) {
    sigaction(signal, &earlier[signal], nullptr);  // The instruction then faults again.
    return;
  }
  greg_t* registers = static_cast<ucontext_t*>(context)->uc_mcontext.gregs;
  registers[REG_RSP] = (registers[REG_RSP] & ~greg_t{15}) - 8;  // As after a call.
  registers[REG_RIP] = reinterpret_cast<greg_t>(escape_of_thread);
}

bool Install() {
  struct sigaction action = {};
  action.sa_sigaction = Handle;
  action.sa_flags = SA_SIGINFO | SA_ONSTACK;
  for (const int signal : {SIGSEGV, SIGBUS})
    PCHECK(sigaction(signal, &action, &earlier[signal]) == 0);
  return true;
}

}  // namespace

BadAccessTrap::BadAccessTrap(void (*escape)()) {
  [[maybe_unused]] static const bool installed = Install();
  escape_of_thread = escape;
}

BadAccessTrap::~BadAccessTrap() { escape_of_thread = nullptr; }

}  // namespace reprise::sim

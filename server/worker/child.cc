#include "server/worker/child.h"

#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstring>
#include <utility>

#include "os/spawn.h"
#include "server/base/status.h"
#include "server/base/wait.h"
#include "server/observe/log.h"

namespace reprise {

Child::Child(const std::vector<std::string>& arguments, const std::vector<int>& files,
             std::function<void()> on_gone) {
  parent_ = std::jthread([this, arguments, files, on_gone = std::move(on_gone)] {
    const auto [pid, error] = os::Spawn(arguments, {.files = files});
    const absl::MutexLock lock(mutex_);
    pid_ = pid;
    changed_.SignalAll();
    const std::string end =
        error ? absl::StrCat("cannot run ", Quoted(arguments[0]), ": ", error.message()) : Reap();
    if (cause_.empty()) cause_ = end;
    on_gone();
    gone_ = true;
    changed_.SignalAll();
  });
  const absl::MutexLock lock(mutex_);
  while (pid_ == 0 && !gone_) changed_.Wait(&mutex_);
}

std::string Child::Reap() {
  const pid_t pid = pid_;
  // The id stays taken until the lock is held, so Kill never reaches another process.
  siginfo_t end{};
  WithoutLock(mutex_, [&] { TEMP_FAILURE_RETRY(waitid(P_PID, pid, &end, WEXITED | WNOWAIT)); });
  waitpid(pid, nullptr, WNOHANG);
  const bool exited = end.si_code == CLD_EXITED;
  std::string how = exited ? absl::StrCat("its worker process exited with status ", end.si_status)
                           : absl::StrCat("its worker process was killed by signal ", end.si_status,
                                          " (", strsignal(end.si_status), ")");
  Log(exited && end.si_status == 0 ? Level::kDebug : Level::kInfo, "worker ended",
      {{"pid", int64_t{pid}}, {"cause", cause_.empty() ? how : cause_}});
  return how;
}

void Child::Kill(const std::string& cause) {
  const absl::MutexLock lock(mutex_);
  if (cause_.empty()) cause_ = cause;
  if (!gone_) kill(pid_, SIGKILL);
}

bool Child::AwaitExit() {
  const absl::MutexLock lock(mutex_);
  const auto deadline = std::chrono::steady_clock::now() + kGrace;
  while (!gone_ && WaitUntil(changed_, mutex_, deadline)) continue;
  return gone_;
}

std::string Child::cause() const {
  const absl::MutexLock lock(mutex_);
  return cause_;
}

}  // namespace reprise

#include "client/doctor/tasks.h"

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <map>
#include <optional>
#include <span>
#include <sstream>
#include <stdexcept>
#include <system_error>
#include <thread>
#include <utility>

#include "absl/strings/numbers.h"

namespace reprise::doctor {
namespace {

using Clock = std::chrono::steady_clock;

constexpr std::chrono::milliseconds kPollEvery(5);
// A process that is stuck in a driver may never die.
constexpr std::chrono::milliseconds kKillLimit(250);

// Empty if it cannot be read.
std::string Contents(const std::filesystem::path& path) {
  std::ostringstream text;
  text << std::ifstream(path).rdbuf();
  return text.str();
}

// Tells whether any was still alive. Daemons, workers and compilers each have a process group of
// their own, but all stay in the Unix session of the task that started them.
bool KillUnixSession(pid_t leader) {
  bool alive = false;
  std::error_code error;
  for (std::filesystem::directory_iterator entry("/proc", error), end; entry != end;
       entry.increment(error)) {
    pid_t pid = 0;
    if (!absl::SimpleAtoi(entry->path().filename().string(), &pid) || getsid(pid) != leader)
      continue;
    kill(pid, SIGKILL);
    // The state follows the program's name, which is in brackets.
    const std::string stat = Contents(entry->path() / "stat");
    alive |= !stat.empty() && !stat.substr(stat.rfind(')')).starts_with(") Z");
  }
  return alive;
}

// A task under way. Its output goes to files, which never fill up as a pipe does.
class Child {
 public:
  Child(const Task& task, const std::filesystem::path& stem, Seconds limit)
      : output_(stem.string() + ".out"), log_(stem.string() + ".log"), limit_(limit) {
    std::fflush(nullptr);
    pid_ = fork();
    if (pid_ < 0) throw std::system_error(errno, std::generic_category(), "cannot start a check");
    if (pid_ == 0) Become(task);
  }
  Child(const Child&) = delete;
  Child& operator=(const Child&) = delete;
  ~Child() { Finish(); }

  // Empty while it runs and has time left.
  std::optional<TaskEnd> Poll() {
    siginfo_t info = {};
    // It is reaped last, so that its number is not given out while it stands for the session.
    waitid(P_PID, pid_, &info, WEXITED | WNOHANG | WNOWAIT);
    const Seconds taken = Clock::now() - start_;
    const bool running = info.si_pid == 0;
    if (running && taken < limit_) return std::nullopt;
    const int status = Finish();
    return TaskEnd{running, status, taken.count(), Contents(output_), Contents(log_)};
  }

 private:
  [[noreturn]] void Become(const Task& task) const noexcept {
    setsid();
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    for (const int number : {SIGINT, SIGTERM}) std::signal(number, SIG_DFL);
    const auto redirect = [](int stream, const char* path, int flags) {
      if (dup2(open(path, flags, 0600), stream) < 0) _exit(EXIT_FAILURE);
    };
    redirect(STDIN_FILENO, "/dev/null", O_RDONLY);
    redirect(STDOUT_FILENO, output_.c_str(), O_WRONLY | O_CREAT | O_TRUNC);
    redirect(STDERR_FILENO, log_.c_str(), O_WRONLY | O_CREAT | O_TRUNC);
    setenv("TMPDIR", log_.parent_path().c_str(), 1);
    _exit(task.body());
  }

  // Returns the wait status.
  int Finish() {
    if (pid_ == 0) return 0;
    kill(pid_, SIGKILL);  // It may not have its session yet.
    const Clock::time_point deadline = Clock::now() + kKillLimit;
    while (KillUnixSession(pid_) && Clock::now() < deadline)
      std::this_thread::sleep_for(kPollEvery);
    int status = 0;
    return waitpid(std::exchange(pid_, 0), &status, WNOHANG) > 0 ? status : SIGKILL;
  }

  const std::filesystem::path output_;
  const std::filesystem::path log_;
  const Seconds limit_;
  const Clock::time_point start_ = Clock::now();
  pid_t pid_ = 0;
};

// How many rounds the tasks take if all last equally long.
int Rounds(std::span<const Task> tasks, int lanes) {
  const auto alone = std::ranges::count_if(tasks, &Task::alone);
  const auto all = std::ranges::count_if(tasks, [](const Task& task) { return bool{task.body}; });
  return alone + (all - alone + lanes - 1) / lanes;
}

}  // namespace

TaskRunner::TaskRunner(Seconds limit, std::function<bool()> interrupted)
    : limit_(limit), interrupted_(std::move(interrupted)) {
  std::signal(SIGCHLD, SIG_DFL);  // If it came ignored, no exit status would be kept.
}

void TaskRunner::Run(const std::vector<Task>& tasks, int lanes) const {
  std::map<size_t, Child> running;
  std::vector<std::optional<TaskEnd>> ends(tasks.size());
  const auto has_room_for = [&](const Task& task) {
    return running.empty() ||
           (std::ssize(running) < lanes && !task.alone && !tasks[running.begin()->first].alone);
  };
  for (size_t started = 0, reported = 0; reported < tasks.size();) {
    if (interrupted_()) throw std::runtime_error("interrupted");
    for (; started < tasks.size() && has_room_for(tasks[started]); ++started) {
      if (!tasks[started].body) {
        ends[started].emplace();
        continue;
      }
      const Seconds kept = limit_ / 24 * Rounds(std::span(tasks).subspan(started + 1), lanes);
      const Seconds left = limit_ - (Clock::now() - start_);
      running.try_emplace(started, tasks[started], folder() / std::to_string(started),
                          std::min(limit_ / 3, left - kept));
    }
    std::this_thread::sleep_for(kPollEvery);
    for (auto each = running.begin(); each != running.end();) {
      ends[each->first] = each->second.Poll();
      each = ends[each->first] ? running.erase(each) : std::next(each);
    }
    for (; reported < tasks.size() && ends[reported]; ++reported)
      tasks[reported].on_end(*ends[reported]);
  }
}

}  // namespace reprise::doctor

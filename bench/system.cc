#include "bench/system.h"

#include <sched.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <exception>
#include <fstream>
#include <system_error>
#include <thread>
#include <utility>

#include "os/spawn.h"

namespace reprise::bench {

Process::Process(const std::vector<std::string>& command) {
  // In this program's group, so that Ctrl-C ends both.
  const auto [pid, error] =
      os::Spawn(command, {.files = {STDIN_FILENO, STDERR_FILENO}, .own_group = false});
  if (error == std::errc::no_such_file_or_directory) throw Missing("needs " + command[0]);
  if (error) throw std::system_error(error, "cannot start " + command[0]);
  pid_ = pid;
}

Process::~Process() {
  if (pid_ == 0) return;
  kill(pid_, SIGKILL);
  Wait();
}

bool Process::Wait() {
  int status = 0;
  return waitpid(std::exchange(pid_, 0), &status, 0) > 0 && status == 0;
}

void OnThreads(int threads, const std::function<void(int)>& work) {
  std::vector<std::exception_ptr> thrown(threads);
  std::vector<std::jthread> running(threads);
  for (int i = 0; i < threads; ++i) {
    running[i] = std::jthread([&, i] {
      try {
        work(i);
      } catch (...) {
        thrown[i] = std::current_exception();
      }
    });
  }
  running.clear();
  for (const std::exception_ptr& each : thrown) {
    if (each) std::rethrow_exception(each);
  }
}

int Processors() {
  cpu_set_t allowed;
  if (sched_getaffinity(0, sizeof allowed, &allowed) != 0) {
    throw std::system_error(errno, std::generic_category(), "cannot count the processors");
  }
  return CPU_COUNT(&allowed);
}

std::string ProcessorName() {
  std::ifstream info("/proc/cpuinfo");
  for (std::string line; std::getline(info, line);) {
    if (line.starts_with("model name")) return line.substr(line.find(':') + 2);
  }
  return "an unknown processor";
}

}  // namespace reprise::bench

// Runs functions in processes of their own, so that one which hangs or crashes harms no other.
#pragma once

#include <chrono>
#include <filesystem>
#include <functional>
#include <string>
#include <vector>

#include "os/scoped_folder.h"

namespace reprise::doctor {

using Seconds = std::chrono::duration<double>;

struct TaskEnd {
  bool succeeded() const { return !timed_out && status == 0; }

  bool timed_out = false;
  int status = 0;  // As waitpid gives it.
  double seconds = 0;
  std::string output;
  std::string log;  // Its standard error.
};

struct Task {
  // Runs in a fork, and returns the exit status. Without it, the task only holds a place in line.
  std::function<int()> body = {};
  // Runs in the caller's process, in the order of the tasks.
  std::function<void(const TaskEnd&)> on_end;
  // No other task runs beside it.
  bool alone = false;
};

// Shares one time limit among tasks. None gets over a third of it, and some is kept for each that
// waits, so that all get their turn however many hang.
class TaskRunner {
 public:
  // The clock starts now. Throws if there is no room for temporary files.
  TaskRunner(Seconds limit, std::function<bool()> interrupted);

  // The tasks' $TMPDIR, which goes with this object.
  const std::filesystem::path& folder() const { return folder_.path(); }

  // Starts the tasks in order, up to `lanes` at once. When a task ends, so does every process that
  // it has started, at any depth. Throws std::runtime_error if it is interrupted.
  void Run(const std::vector<Task>& tasks, int lanes) const;

 private:
  const Seconds limit_;
  const std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
  const std::function<bool()> interrupted_;
  const os::ScopedFolder folder_{"reprise-doctor"};
};

}  // namespace reprise::doctor

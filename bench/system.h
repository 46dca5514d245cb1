// What the benchmarks ask of the operating system. Failures throw.
#pragma once

#include <sys/types.h>

#include <functional>
#include <stdexcept>
#include <string>
#include <vector>

namespace reprise::bench {

// This machine lacks something that a baseline needs. Its rows are not measured, and do not fail.
class Missing : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// A running program, whose output goes to standard error. It is killed unless it is waited for.
class Process {
 public:
  // Throws Missing if there is no such program.
  explicit Process(const std::vector<std::string>& command);
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;
  ~Process();

  // Tells whether it ended with status 0.
  bool Wait();

 private:
  pid_t pid_ = 0;
};

// Calls `work(0)` to `work(threads - 1)`, each on a thread of its own, and rethrows an exception.
void OnThreads(int threads, const std::function<void(int)>& work);

// How many this process may use.
int Processors();
std::string ProcessorName();

}  // namespace reprise::bench

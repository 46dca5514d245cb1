// Runs the blocks of a kernel side by side, with little delay between one kernel and the next.
#pragma once

#include <atomic>
#include <cstdint>
#include <thread>
#include <vector>

#include "absl/functional/function_ref.h"
#include "server/backend/operation.h"

namespace reprise {

// Workers spin briefly after a kernel, and then sleep. Thread-safe.
class ThreadPool : public CpuThreads {
 public:
  // The caller of Run counts as one of `threads`.
  explicit ThreadPool(int threads);
  ~ThreadPool() override;

  int count() const override { return slots_.size(); }
  // Of the calling thread, for kernels::Place. Only the pages that get used take memory.
  static double* Workspace();

  // While the pool serves another caller, this one runs them all itself.
  void Run(int blocks, absl::FunctionRef<void(int)> task) override;

 private:
  // Takes blocks of kernel number `round` that nobody has taken, starting with `own`. So a thread
  // keeps its range of the data in its cache, and one that the system has put aside delays nothing.
  void Help(uint32_t round, int own);
  void Work(int index);

  struct alignas(64) Slot {
    std::atomic<uint32_t> open = 0;  // the round for which this block is to be had, or 0
  };

  std::atomic<bool> busy_ = false;  // with a caller
  std::vector<Slot> slots_;
  const absl::FunctionRef<void(int)>* task_ = nullptr;  // valid while a block is open or running
  alignas(64) std::atomic<uint32_t> round_ = 0;
  alignas(64) std::atomic<int> unfinished_ = 0;
  std::atomic<bool> stopping_ = false;
  std::vector<std::jthread> workers_;
};

}  // namespace reprise

#include "server/backend/cpu/thread_pool.h"

#include <immintrin.h>

#include <array>
#include <chrono>
#include <memory>

#include "absl/cleanup/cleanup.h"
#include "kernels/common/control.h"

namespace reprise {
namespace {

// Waits for `atomic` to differ from `old`, and returns it.
template <typename T>
T AwaitChange(const std::atomic<T>& atomic, T old) {
  // Longer than the serial work between two kernels, and shorter than waking a thread.
  constexpr std::chrono::microseconds kSpin(50);
  const auto start = std::chrono::steady_clock::now();
  while (atomic.load() == old && std::chrono::steady_clock::now() - start < kSpin) _mm_pause();
  atomic.wait(old);
  return atomic.load();
}

}  // namespace

ThreadPool::ThreadPool(int threads) : slots_(threads) {
  for (int index = 1; index < threads; ++index)
    workers_.emplace_back([this, index] { Work(index); });
}

ThreadPool::~ThreadPool() {
  stopping_ = true;
  ++round_;
  round_.notify_all();
}

double* ThreadPool::Workspace() {
  struct alignas(64) Words {
    std::array<double, kernels::kWorkspaceWords> at;
  };
  thread_local const auto kWords = std::make_unique_for_overwrite<Words>();
  return kWords->at.data();
}

void ThreadPool::Run(int blocks, absl::FunctionRef<void(int)> task) {
  if (blocks == 1 || busy_.exchange(true, std::memory_order_acquire)) {
    for (int block = 0; block < blocks; ++block) task(block);
    return;
  }
  const absl::Cleanup done = [this] { busy_.store(false, std::memory_order_release); };
  task_ = &task;
  unfinished_ = blocks;
  const uint32_t round = round_ + 1 == 0 ? 1 : round_ + 1;
  for (int block = 0; block < blocks; ++block) slots_[block].open = round;
  round_ = round;
  round_.notify_all();
  Help(round, 0);
  for (int left = unfinished_; left > 0;) left = AwaitChange(unfinished_, left);
}

void ThreadPool::Help(uint32_t round, int own) {
  for (size_t k = 0; k < slots_.size(); ++k) {
    const int block = (own + k) % slots_.size();
    uint32_t expected = round;
    if (slots_[block].open != round || !slots_[block].open.compare_exchange_strong(expected, 0))
      continue;
    (*task_)(block);
    --unfinished_;
    unfinished_.notify_one();
  }
}

void ThreadPool::Work(int index) {
  Workspace();  // Later, nobody could be told that it is not to be had.
  for (uint32_t round = 0;;) {
    round = AwaitChange(round_, round);
    if (stopping_) return;
    Help(round, index);
  }
}

}  // namespace reprise

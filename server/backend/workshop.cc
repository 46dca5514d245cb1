#include "server/backend/workshop.h"

#include <sys/mman.h>

#include <algorithm>
#include <atomic>
#include <cstdlib>
#include <exception>
#include <new>
#include <thread>
#include <utility>

#include "server/base/abandon.h"

namespace reprise {

void Workshop::ThrowIfAbandoned() {
  if (Abandoned()) throw WorkFailure{AbandonedError()};
}

void Workshop::ForEachPart(int64_t count,
                           absl::FunctionRef<void(int64_t, int64_t, int)> work) const {
  constexpr int64_t kPartsOfThread = 4;
  const int threads = std::clamp<int64_t>(PartsOf(count) / kPartsOfThread, 1, threads_);
  std::atomic<int64_t> next = 0;
  std::vector<std::exception_ptr> failures(threads);
  const auto take_parts = [&](int thread) {
    try {
      for (int64_t begin = 0; (begin = next.fetch_add(kPartLength)) < count;) {
        ThrowIfAbandoned();
        work(begin, std::min(begin + kPartLength, count), thread);
      }
    } catch (...) {
      failures[thread] = std::current_exception();
      next = count;
    }
  };
  {
    std::vector<std::jthread> helpers;
    for (int thread = 1; thread < threads; ++thread) helpers.emplace_back(take_parts, thread);
    take_parts(0);
  }
  for (const std::exception_ptr& failure : failures) {
    if (failure) std::rethrow_exception(failure);
  }
}

void* Workshop::do_allocate(size_t bytes, size_t) {
  constexpr size_t kHugePage = 2 << 20;
  const absl::MutexLock lock(mutex_);
  absl::StatusOr<HostCharge> charge = queue_.Charge(bytes);
  if (!charge.ok()) throw WorkFailure{charge.status()};
  const bool huge = bytes >= 2 * kHugePage;
  void* memory = nullptr;
  if (posix_memalign(&memory, huge ? kHugePage : alignof(std::max_align_t),
                     std::max<size_t>(bytes, 1)) != 0)
    throw std::bad_alloc();
  // Faults of small pages would take longer than the work.
  if (huge) madvise(memory, bytes / kHugePage * kHugePage, MADV_HUGEPAGE);
  charges_[memory] = *std::move(charge);
  return memory;
}

void Workshop::do_deallocate(void* memory, size_t, size_t) {
  const absl::MutexLock lock(mutex_);
  charges_.erase(memory);
  std::free(memory);
}

}  // namespace reprise

#include "tests/sim/fiber.h"

#include <pthread.h>
#include <sanitizer/asan_interface.h>
#include <sanitizer/tsan_interface.h>
#include <sys/mman.h>

#include <bit>
#include <cstdint>

#include "absl/log/check.h"

// This file is never instrumented for ThreadSanitizer, so it looks for the runtime instead.
#pragma weak __tsan_acquire
#pragma weak __tsan_create_fiber
#pragma weak __tsan_destroy_fiber
#pragma weak __tsan_get_current_fiber
#pragma weak __tsan_release
#pragma weak __tsan_switch_to_fiber

// Saves the callee-saved registers on this stack and takes them from the one at `to`. `argument`
// is what a fiber's first function receives.
extern "C" void RepriseSimSwitch(void* argument, void** from, void* to);
asm(R"(
  .pushsection .text
  .type RepriseSimSwitch, @function
RepriseSimSwitch:
  .irp name, rbp, rbx, r12, r13, r14, r15
  push %\name
  .endr
  mov %rsp, (%rsi)
  mov %rdx, %rsp
  .irp name, r15, r14, r13, r12, rbx, rbp
  pop %\name
  .endr
  ret
  .size RepriseSimSwitch, . - RepriseSimSwitch
  .popsection
)");

namespace reprise::sim {
namespace {

constexpr size_t kGuardBytes = 4 << 10;
// An odd number of pages, so that neighbouring stacks do not share a set of the TLB.
constexpr size_t kStackBytes = 260 << 10;
constexpr int kSavedRegisters = 6;

bool UnderTsan() { return &__tsan_switch_to_fiber != nullptr; }

// Stacks that all began at a page boundary would fight over a few cache sets.
size_t NextStagger() {
  thread_local size_t count = 0;
  return ++count * 5 % 64 * 64;
}

}  // namespace

Fiber::Fiber() {
  pthread_attr_t attributes;
  CHECK_EQ(pthread_getattr_np(pthread_self(), &attributes), 0);
  CHECK_EQ(pthread_attr_getstack(&attributes, &stack_, &stack_size_), 0);
  pthread_attr_destroy(&attributes);
  if (UnderTsan()) tsan_fiber_ = __tsan_get_current_fiber();
}

Fiber::Fiber(void (*body)()) : body_(body), stack_size_(kStackBytes) {
  stack_ = mmap(nullptr, stack_size_, PROT_READ | PROT_WRITE,
                MAP_PRIVATE | MAP_ANONYMOUS | MAP_STACK, -1, 0);
  PCHECK(stack_ != MAP_FAILED);
  PCHECK(mprotect(stack_, kGuardBytes, PROT_NONE) == 0);

  // As RepriseSimSwitch would have left it: registers, where to go, and a null return address.
  auto* top =
      reinterpret_cast<uintptr_t*>(static_cast<char*>(stack_) + stack_size_ - NextStagger());
  top[-2] = std::bit_cast<uintptr_t>(&Start);
  stack_pointer_ = top - 2 - kSavedRegisters;
  if (UnderTsan()) tsan_fiber_ = __tsan_create_fiber(0);
}

Fiber::~Fiber() {
  if (body_ == nullptr) return;
  if (UnderTsan()) {
    // Like a join: whatever the fiber did happens before what the caller does next.
    void* caller = __tsan_get_current_fiber();
    __tsan_switch_to_fiber(tsan_fiber_, 0);
    __tsan_switch_to_fiber(caller, 0);
    __tsan_destroy_fiber(tsan_fiber_);
  }
  ASAN_UNPOISON_MEMORY_REGION(stack_, stack_size_);
  munmap(stack_, stack_size_);
}

void Fiber::Start(Fiber* fiber) {
#ifdef __SANITIZE_ADDRESS__
  __sanitizer_finish_switch_fiber(nullptr, nullptr, nullptr);
#endif
  fiber->body_();
}

void Fiber::SwitchTo(Fiber& next) {
  if (tsan_fiber_ != nullptr) {
    __tsan_switch_to_fiber(next.tsan_fiber_, __tsan_switch_to_fiber_no_sync);
  }
#ifdef __SANITIZE_ADDRESS__
  void* fake_stack = nullptr;
  __sanitizer_start_switch_fiber(&fake_stack, next.stack_, next.stack_size_);
#endif
  RepriseSimSwitch(&next, &stack_pointer_, next.stack_pointer_);
#ifdef __SANITIZE_ADDRESS__
  __sanitizer_finish_switch_fiber(fake_stack, nullptr, nullptr);
#endif
}

void Release(void* object) {
  if (UnderTsan()) __tsan_release(object);
}

void Acquire(void* object) {
  if (UnderTsan()) __tsan_acquire(object);
}

}  // namespace reprise::sim

// Stacks that take turns on one thread. swapcontext costs a system call a switch, and a kernel
// switches thousands of times, so the switch is written out here (x86-64, like the toolchain).
#pragma once

#include <cstddef>

namespace reprise::sim {

// To ThreadSanitizer each fiber is a thread, and a switch orders nothing. All calls must come from
// the thread that made the fiber.
class Fiber {
 public:
  // Stands for the calling thread's own stack.
  Fiber();
  // Calls `body`, which must not return, when first switched to.
  explicit Fiber(void (*body)());
  // Drops a suspended fiber's frames without unwinding them.
  ~Fiber();
  Fiber(const Fiber&) = delete;
  Fiber& operator=(const Fiber&) = delete;

  // Suspends this fiber, which must be the running one, until another switches back to it.
  void SwitchTo(Fiber& next);

 private:
  static void Start(Fiber* fiber);

  void* stack_pointer_ = nullptr;
  void* tsan_fiber_ = nullptr;
  void (*body_)() = nullptr;
  void* stack_ = nullptr;
  size_t stack_size_ = 0;
};

// For ThreadSanitizer: what came before a Release of `object` happens before what follows a later
// Acquire of it.
void Release(void* object);
void Acquire(void* object);

}  // namespace reprise::sim

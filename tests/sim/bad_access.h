// Turns a kernel's segmentation fault into a call, so that it kills the context and not the
// process.
#pragma once

namespace reprise::sim {

// While one lives, its thread calls `escape` in place of an instruction that touches a bad address.
// Other threads' faults go to the handler that the process had before. They do not nest.
class BadAccessTrap {
 public:
  // `escape` runs on the stack that faulted, and must not return.
  explicit BadAccessTrap(void (*escape)());
  ~BadAccessTrap();
  BadAccessTrap(const BadAccessTrap&) = delete;
  BadAccessTrap& operator=(const BadAccessTrap&) = delete;
};

}  // namespace reprise::sim

// A node that is not generated code. The compiler orders it by what it reads and writes, and
// leaves the rest to its operation, in server/ops.
#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace reprise {

// An operation with the settings that one node gives it. Immutable.
class Callee {
 public:
  virtual ~Callee() = default;

  // The same for every call of the operation.
  virtual std::string_view Name() const = 0;
  // What `explain` says that this call does.
  virtual std::string Describe() const = 0;
};

struct LibraryCall {
  std::string place;
  std::shared_ptr<const Callee> callee = {};
  // Symbols, which need an address that stays the same. What it writes, it may also read.
  std::vector<int> reads = {};
  std::vector<int> writes = {};
  bool needs_scratch = false;
  // Its code has no bounds checks, so it must never run after a failure.
  bool unchecked = false;
};

}  // namespace reprise

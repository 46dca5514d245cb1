// An executable's arrays and scalars, as they are on the device between two time slices.
#pragma once

#include <cstdint>
#include <cstring>
#include <span>
#include <string>
#include <vector>

#include "kernels/common/control.h"
#include "server/compiler/state/state_map.h"
#include "server/runtime/instantiate/lay_out.h"

namespace reprise {

struct DeviceArray {
  std::string name;
  ElementType type;
  std::vector<int64_t> shape;
  int64_t bytes = 0;
  // 0 if this plan has found that it does not matter. It then reads as zeros.
  uint64_t address = 0;
  uint64_t imaginary = 0;  // if its parts are two arrays
};

DeviceArray ArrayOf(std::string name, const Buffer& buffer);
// `offset` and the size are multiples of an element's.
absl::Status ReadArray(Queue& queue, const DeviceArray& array, int64_t offset,
                       std::span<std::byte> data);

// Valid until the executable changes or runs.
struct DeviceState {
  const LaidOut& laid_out;
  const Binding& binding;
  // A copy of the plan's state, up to its log.
  std::span<const uint64_t> words;

  const Plan& plan() const { return *laid_out.job.plan; }
  template <typename T>
  T At(int word) const {
    T value;
    std::memcpy(&value, &words[word], sizeof(value));
    return value;
  }
  kernels::Control control() const { return At<kernels::Control>(0); }
  // Of a scalar temporary. It is 0 if the plan keeps it nowhere.
  int64_t IntegerIn(int symbol) const;

  // The plan's.
  int SymbolOf(const Held& held) const;
  // With swapped and rotating arrays where they are now.
  DeviceArray Locate(const Held& held) const;
};

}  // namespace reprise

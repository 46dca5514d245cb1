// The layouts in which a graph's products read their matrices.
#pragma once

#include <map>
#include <memory>

#include "server/runtime/instantiate/binding.h"

namespace reprise {

// A Repacking on the device. The entries' values are the executable's to copy.
struct DeviceLayout {
  Layout layout;
  Memory starts;
  Memory columns;
  int64_t steps = 0;
  int64_t widest = 0;  // the most steps of one row group
  Memory pieces;
  Memory long_rows;
};

struct Layouts {
  std::map<int, std::shared_ptr<const DeviceLayout>> repacked;  // by the symbol of the row offsets
  Variant variant;                                              // its `layouts` and `wide`
};

// For the matrices that `binding` has. `general` is the plan for any arguments. Executables that
// are alive together share a matrix's layouts.
absl::StatusOr<Layouts> ChooseLayouts(const DeviceInfo& device, Queue& queue, const Plan& general,
                                      const Binding& binding);

}  // namespace reprise

// The first step of instantiation: matches a graph's names with arguments, and with what an
// executable had before an update.
#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "server/compiler/ir/sizes.h"
#include "server/runtime/buffer.h"

namespace reprise {

struct Argument {
  std::string name;
  std::variant<Number, std::shared_ptr<Buffer>> value;
  bool set_up = false;  // it is a set-up's result, which a program may have no use for
};

struct BoundBuffer {
  std::shared_ptr<Buffer> buffer;  // null for one that is still to be made
  bool own = false;                // the executable made it
  std::optional<Number> fill;      // what it was last told to hold
  bool refill = false;             // it is still to be filled
};

struct Binding {
  std::map<std::string, Number, std::less<>> numbers;  // those that differ from the description
  std::map<std::string, BoundBuffer, std::less<>> buffers;
  Sizes sizes;
};

// Checks everything, and touches no device. With `partial`, inputs and extents may be missing, and
// only `sizes` is of use.
absl::StatusOr<Binding> Bind(const Plan& plan, const Binding& before,
                             const std::vector<Argument>& arguments, bool partial);

// With what set-ups have given left out.
Binding WithoutSetUps(const Program& program, Binding binding);

// Whether the sizes are the same, and all parameters but those that may differ.
bool SameSizes(const Program& program, const Sizes& a, const Sizes& b,
               bool (*may_differ)(const Symbol& input));

}  // namespace reprise

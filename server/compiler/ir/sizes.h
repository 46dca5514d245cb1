// Works out a program's extents from the arguments, and checks that the shapes agree.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <vector>

#include "server/base/status.h"
#include "server/compiler/ir/array/program.h"
#include "server/compiler/ir/host_eval.h"

namespace reprise {

struct BoundShape {
  std::vector<int64_t> shape;
  int64_t nonzeros = 0;
};

// All by symbol.
struct SizeSources {
  std::map<int, Number> given;     // parameters and extents; they must agree with the buffers
  std::map<int, Number> defaults;  // the same, but they give way; before the description's own
  std::map<int, BoundShape> buffers;
};

struct Sizes {
  HostValues values;
  std::vector<std::optional<int64_t>> dims;

  bool known() const;
  // Both need the dims to be known.
  std::vector<int64_t> Of(const Shape& shape) const;
  int64_t Elements(const Shape& shape) const;
};

// Unless `partial`, every extent gets a value. If all have, no array of `symbols` has a size that
// can overflow. ABORTED if a guard does not hold.
absl::StatusOr<Sizes> ResolveSizes(const Program& program, const std::vector<Symbol>& symbols,
                                   const SizeSources& sources, bool partial);

// The bytes of an array, if it has no negative size and stays within a limit that no device
// reaches.
absl::StatusOr<int64_t> CheckedBytes(const std::vector<int64_t>& shape, Type type);

}  // namespace reprise

// Writes out a statement of the array IR for one element of its domain.
#pragma once

#include <optional>
#include <vector>

#include "server/compiler/ir/array/program.h"
#include "server/compiler/ir/element/op.h"

namespace reprise {

// Its expressions still hold their reductions and all their index checks.
struct Expanded {
  enum Kind {
    kAssign,  // target = value; the target is a kScalar or a kLoad
    kBlock,   // `value` is what an item does
    kScan,    // target = the scan of value
  };
  Kind kind = kAssign;
  std::vector<Range> domain = {};  // of the axis variables
  ExprPtr target = {};
  ExprPtr value = {};
  Prefixes prefixes = {};
  std::optional<Segments> segments = {};
};

// It takes new variables from `variables`.
Expanded Expand(const Statement& statement, const std::vector<Symbol>& symbols,
                const std::vector<Dim>& dims, int& variables);

}  // namespace reprise

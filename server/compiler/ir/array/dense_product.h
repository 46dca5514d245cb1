// The one library call that the compiler writes itself, for a device that has a library for it.
#pragma once

#include <string>
#include <string_view>

#include "server/compiler/ir/array/library_call.h"

namespace reprise {

// writes[0] = reads[0] @ reads[1], all F64 and no two the same but for the factors.
struct DenseProduct : Callee {
  std::string_view Name() const override { return "product"; }
  std::string Describe() const override { return "dense product in cuBLAS: " + text; }

  // Dims, none of length 0.
  int rows = 0;
  int columns = 0;
  int terms = 0;
  // Whether a factor's array holds its transpose.
  bool left_transposed = false;
  bool right_transposed = false;
  std::string text;
};

}  // namespace reprise

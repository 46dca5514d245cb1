// The nodes that are not generated code.
#pragma once

#include <array>
#include <string>
#include <variant>
#include <vector>

#include "server/base/status.h"
#include "server/compiler/ir/expr.h"

namespace reprise {

// Its columns are the External's `writes`.
struct Sort {
  struct Key {
    int column;
    Type type;
    int64_t byte_offset;
    bool descending;

    absl::Status CheckInside(std::string_view name, int64_t row_bytes) const {
      if (byte_offset + SizeOf(type) <= row_bytes) return absl::OkStatus();
      return Invalid("the ", NameOf(type), " field at byte_offset ", byte_offset,
                     " is outside the ", row_bytes, " bytes of a row of ", Quoted(name));
    }
  };
  std::vector<Key> keys;
  int begin_bit = 0;
  int end_bit = 0;
};

struct Module {
  std::string code;
  bool is_source;  // else an image that the driver loads: PTX or a cubin
};

// Its expressions are evaluated on the host.
struct Kernel {
  struct Arg {
    int symbol = kNone;  // passed by address; else `value` as a `type`
    ExprPtr value;
    Type type = Type::kU64;
  };
  std::string module;
  std::string entry;
  std::array<ExprPtr, 3> grid = {};
  std::array<ExprPtr, 3> block = {};
  ExprPtr shared_bytes = {};
  std::vector<Arg> args = {};
};

struct External {
  std::string place;
  std::variant<Sort, Kernel> what = {};
  // Symbols. What it writes, it may also read.
  std::vector<int> reads = {};
  std::vector<int> writes = {};
};

}  // namespace reprise

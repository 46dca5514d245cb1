// What a graph takes.
#pragma once

#include <reprise/reprise.h>

#include <cstddef>
#include <cstdint>
#include <reprise/array.hpp>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

namespace reprise {
inline namespace cxx4 {

struct Param {
  std::string name;
  std::variant<double, int64_t> default_value;
};

// A buffer as the description declares it.
struct Declaration {
  std::string name;
  Type type = Type::kF64;
  std::vector<std::string> shape;  // One expression an axis, so its size is the rank.
  bool sparse = false;
  bool required = false;
  bool written = false;  // Some node writes it.
};

struct Signature {
  std::string name;
  std::vector<Param> params;
  std::vector<Declaration> buffers;
  std::vector<std::string> warnings;  // What is legal, but almost surely a slip.
  // Of a program: the parameters that take their type from their argument, a number or a buffer.
  std::vector<std::string> open = {};
  std::string returns =
      {};                // Of a program's executable: how its value is made of buffers, as JSON.
  bool program = false;  // Its results are among the buffers of its executables only.

  // Null if there is none of that name.
  const Param* FindParam(std::string_view key) const {
    for (const Param& param : params) {
      if (param.name == key) return &param;
    }
    return nullptr;
  }
  const Declaration* FindBuffer(std::string_view key) const {
    for (const Declaration& buffer : buffers) {
      if (buffer.name == key) return &buffer;
    }
    return nullptr;
  }
};

namespace detail {

inline Signature FromC(const reprise_signature& from) {
  Signature signature{from.name,
                      {},
                      {},
                      {from.warnings, from.warnings + from.warning_count},
                      {from.open, from.open + from.open_count},
                      from.returns,
                      from.program != 0};
  for (size_t i = 0; i < from.param_count; ++i) {
    const reprise_param& param = *from.params[i];
    signature.params.push_back(param.type == REPRISE_F64 ? Param{param.name, param.f64}
                                                         : Param{param.name, param.i64});
  }
  for (size_t i = 0; i < from.buffer_count; ++i) {
    const reprise_declaration& buffer = *from.buffers[i];
    signature.buffers.push_back({buffer.name, static_cast<Type>(buffer.type),
                                 std::vector<std::string>(buffer.shape, buffer.shape + buffer.rank),
                                 buffer.sparse != 0, buffer.required != 0, buffer.written != 0});
  }
  return signature;
}

}  // namespace detail
}  // namespace cxx4
}  // namespace reprise

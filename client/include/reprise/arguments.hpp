// What a graph is instantiated or updated with.
#pragma once

#include <reprise/reprise.h>

#include <cstdint>
#include <optional>
#include <ostream>
#include <reprise/buffer.hpp>
#include <reprise/error.hpp>
#include <reprise/handle.hpp>
#include <string>
#include <type_traits>
#include <utility>
#include <variant>
#include <vector>

namespace reprise {
inline namespace cxx4 {

// How loops are lowered. All modes mean the same.
enum class LoopMode : reprise_loop_mode {
  kAuto = REPRISE_LOOP_AUTO,
  kWhile = REPRISE_LOOP_WHILE,
  kResident = REPRISE_LOOP_RESIDENT,
  kHost = REPRISE_LOOP_HOST,
};

// Such as "while".
inline const char* Name(LoopMode mode) {
  return reprise_loop_mode_name(static_cast<reprise_loop_mode>(mode));
}
inline std::ostream& operator<<(std::ostream& out, LoopMode mode) { return out << Name(mode); }

// {"x", buffer} binds a buffer. {"rtol", 1e-8} sets a parameter or an extent, or fills a buffer
// that the executable makes.
struct Argument {
  Argument(std::string key, Buffer buffer) : name(std::move(key)), value(std::move(buffer)) {}

  template <typename T, typename = std::enable_if_t<std::is_arithmetic_v<T>>>
  Argument(std::string key, T number) : name(std::move(key)) {
    if constexpr (std::is_floating_point_v<T>) {
      value = static_cast<double>(number);
    } else if constexpr (std::is_signed_v<T> || sizeof(T) < sizeof(int64_t)) {
      value = static_cast<int64_t>(number);
    } else {
      value = static_cast<uint64_t>(number);
    }
  }

  std::string name;
  std::variant<double, int64_t, uint64_t, Buffer> value;
};

using Arguments = std::vector<Argument>;

namespace detail {

using ArgumentList = Handle<reprise_arguments, reprise_arguments_free>;

inline ArgumentList ToC(const Arguments& arguments, std::optional<LoopMode> mode) {
  reprise_arguments* list = nullptr;
  Check(reprise_arguments_create(&list));
  ArgumentList owner(list);
  for (const Argument& argument : arguments) {
    const char* name = argument.name.c_str();
    if (const auto* f64 = std::get_if<double>(&argument.value)) {
      Check(reprise_arguments_add_f64(list, name, *f64));
    } else if (const auto* i64 = std::get_if<int64_t>(&argument.value)) {
      Check(reprise_arguments_add_i64(list, name, *i64));
    } else if (const auto* u64 = std::get_if<uint64_t>(&argument.value)) {
      Check(reprise_arguments_add_u64(list, name, *u64));
    } else {
      Check(reprise_arguments_add_buffer(list, name, std::get<Buffer>(argument.value).get()));
    }
  }
  if (mode) Check(reprise_arguments_set_loop_mode(list, static_cast<reprise_loop_mode>(*mode)));
  return owner;
}

}  // namespace detail
}  // namespace cxx4
}  // namespace reprise

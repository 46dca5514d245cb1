// Inside the library a failure is a thrown reprise::Error. c/guard.h turns it into a status.
#pragma once

#include <cerrno>
#include <reprise/error.hpp>
#include <string>
#include <system_error>

#include "absl/strings/str_cat.h"

namespace reprise::client {

template <typename... Parts>
[[noreturn]] void Fail(Code code, const Parts&... parts) {
  throw Error(code, absl::StrCat(parts...));
}

// The caller's input is wrong.
template <typename... Parts>
[[noreturn]] void Refuse(const Parts&... parts) {
  Fail(Code::kInvalidArgument, parts...);
}

inline std::string ErrnoText(int number = errno) { return std::generic_category().message(number); }

}  // namespace reprise::client

// How the C++ interface reports failure.
#pragma once

#include <reprise/reprise.h>

#include <ostream>
#include <stdexcept>
#include <string>

// The inline namespace is renamed whenever a class in it changes layout, so that libraries built
// against different releases can meet in one program.
namespace reprise {
inline namespace cxx4 {

enum class Code : reprise_status {
  kOk = REPRISE_OK,
  kCancelled = REPRISE_CANCELLED,
  kUnknown = REPRISE_UNKNOWN,
  kInvalidArgument = REPRISE_INVALID_ARGUMENT,
  kDeadlineExceeded = REPRISE_DEADLINE_EXCEEDED,
  kNotFound = REPRISE_NOT_FOUND,
  kAlreadyExists = REPRISE_ALREADY_EXISTS,
  kPermissionDenied = REPRISE_PERMISSION_DENIED,
  kResourceExhausted = REPRISE_RESOURCE_EXHAUSTED,
  kFailedPrecondition = REPRISE_FAILED_PRECONDITION,
  kAborted = REPRISE_ABORTED,
  kOutOfRange = REPRISE_OUT_OF_RANGE,
  kUnimplemented = REPRISE_UNIMPLEMENTED,
  kInternal = REPRISE_INTERNAL,
  kUnavailable = REPRISE_UNAVAILABLE,
  kDataLoss = REPRISE_DATA_LOSS,
  kUnauthenticated = REPRISE_UNAUTHENTICATED,
};

// Such as "NOT_FOUND".
inline const char* Name(Code code) {
  return reprise_status_name(static_cast<reprise_status>(code));
}
inline std::ostream& operator<<(std::ostream& out, Code code) { return out << Name(code); }

class Error : public std::runtime_error {
 public:
  Error(Code code, const std::string& message, const std::string& reason = {})
      : std::runtime_error(message), code_(code), reason_(reason) {}

  Code code() const { return code_; }
  // The same text as what().
  std::string message() const { return what(); }
  // The daemon's name for the failure, such as "TOO_MANY_SESSIONS"; empty if it gave none.
  std::string reason() const { return reason_.what(); }

 private:
  Code code_;
  std::runtime_error reason_;  // A string whose copies cannot throw.
};

namespace detail {

inline void Check(reprise_status status) {
  if (status != REPRISE_OK) {
    throw Error(static_cast<Code>(status), reprise_last_error(), reprise_last_error_reason());
  }
}

}  // namespace detail
}  // namespace cxx4
}  // namespace reprise

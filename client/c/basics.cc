// The C interface: the version, the last error, and the names of constants.

#include <reprise/reprise.h>

#include <array>
#include <cstddef>
#include <cstdint>
#include <new>
#include <string>

#include "client/c/guard.h"
#include "proto/protocol.h"

namespace {

thread_local std::string last_error;
thread_local std::string last_reason;

template <typename T, size_t N>
T At(const std::array<T, N>& table, int32_t index, T otherwise) {
  return index >= 0 && static_cast<size_t>(index) < N ? table[index] : otherwise;
}

}  // namespace

reprise_status reprise::client::Report(Code code, const char* message) noexcept {
  last_reason.clear();
  try {
    last_error = message;
  } catch (const std::bad_alloc&) {
    last_error.clear();
  }
  return static_cast<reprise_status>(code);
}

reprise_status reprise::client::Report(const Error& error) noexcept {
  const reprise_status status = Report(error.code(), error.what());
  try {
    last_reason = error.reason();
  } catch (const std::bad_alloc&) {
    last_reason.clear();
  }
  return status;
}

const char* reprise_version() { return reprise::kVersion; }

const char* reprise_last_error() { return last_error.c_str(); }

const char* reprise_last_error_reason() { return last_reason.c_str(); }

const char* reprise_status_name(reprise_status status) {
  static constexpr std::array kNames = {"OK",
                                        "CANCELLED",
                                        "UNKNOWN",
                                        "INVALID_ARGUMENT",
                                        "DEADLINE_EXCEEDED",
                                        "NOT_FOUND",
                                        "ALREADY_EXISTS",
                                        "PERMISSION_DENIED",
                                        "RESOURCE_EXHAUSTED",
                                        "FAILED_PRECONDITION",
                                        "ABORTED",
                                        "OUT_OF_RANGE",
                                        "UNIMPLEMENTED",
                                        "INTERNAL",
                                        "UNAVAILABLE",
                                        "DATA_LOSS",
                                        "UNAUTHENTICATED"};
  return At(kNames, status, "?");
}

const char* reprise_type_name(reprise_type type) {
  return At(std::array{"F64", "F32", "I32", "I64", "U32", "U64", "U8", "BOOL", "I8", "I16", "U16",
                       "C128", "C64"},
            type, "?");
}

size_t reprise_type_size(reprise_type type) {
  return At(std::array{8, 4, 4, 8, 4, 8, 1, 1, 1, 2, 2, 16, 8}, type, 0);
}

const char* reprise_reason_name(reprise_reason reason) {
  static constexpr std::array kNames = {"UNFINISHED", "CONVERGED", "COMPLETED", "MAX_ITERATIONS",
                                        "NON_FINITE", "ABORTED",   "CANCELLED", "TIMED_OUT"};
  return At(kNames, reason, "?");
}

const char* reprise_loop_mode_name(reprise_loop_mode mode) {
  return At(std::array{"auto", "while", "resident", "host"}, mode, "?");
}

const char* reprise_update_path_name(reprise_update_path path) {
  return At(std::array{"IN_PLACE", "REBUILT"}, path, "?");
}

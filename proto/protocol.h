// What both ends of the protocol agree on, beyond the messages.
#pragma once

#include <unistd.h>

#include <cstddef>
#include <cstdlib>
#include <string>

namespace reprise {

inline constexpr char kVersion[] = "0.1.0";

// Arrays are sent in chunks of this size.
inline constexpr size_t kChunkBytes = size_t{1} << 20;

// The largest message either end accepts, and so the largest description.
inline constexpr int kMaxMessageBytes = 64 << 20;

// Where `reprised` listens, and the CLI looks for it, when no address is given.
inline std::string DefaultAddress() {
  const char* runtime = std::getenv("XDG_RUNTIME_DIR");
  if (runtime != nullptr && *runtime != '\0') {
    return "unix:" + std::string(runtime) + "/reprise.sock";
  }
  return "unix:/tmp/reprise-" + std::to_string(getuid()) + ".sock";
}

}  // namespace reprise

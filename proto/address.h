// Unix sockets in gRPC's addresses, and the one that is used when none is given.
#pragma once

#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

#include <cstdlib>
#include <optional>
#include <string>
#include <string_view>

#include "absl/strings/escaping.h"
#include "absl/strings/strip.h"

namespace reprise {

// The path in "unix:path" or "unix:///path". An address is a URI, so "%20" is a space.
inline std::optional<std::string> SocketPath(std::string_view address) {
  if (!absl::ConsumePrefix(&address, "unix://") && !absl::ConsumePrefix(&address, "unix:"))
    return std::nullopt;
  std::string path;
  for (std::string byte; !address.empty(); path += byte) {
    const bool escaped = address.size() >= 3 && address[0] == '%' &&
                         absl::HexStringToBytes(address.substr(1, 2), &byte);
    if (!escaped) byte = address[0];
    address.remove_prefix(escaped ? 3 : 1);
  }
  return path;
}

// Nothing if the path is empty or too long.
inline std::optional<sockaddr_un> SocketAddress(const std::string& path) {
  sockaddr_un address{};
  address.sun_family = AF_UNIX;
  if (path.empty() || path.size() >= sizeof(address.sun_path)) return std::nullopt;
  path.copy(address.sun_path, path.size());
  return address;
}

// Whether `path` is a folder, and no link to one, that this user owns and no other may enter.
inline bool IsPrivateFolder(const std::string& path) {
  struct stat found = {};
  return lstat(path.c_str(), &found) == 0 && S_ISDIR(found.st_mode) && found.st_uid == geteuid() &&
         (found.st_mode & (S_IRWXG | S_IRWXO)) == 0;
}

// Where `reprised` listens, and clients look for it, when no address is given. Anyone can take a
// name in a shared folder first, so both ends check that the socket's folder is private.
inline std::string DefaultAddress() {
  const char* runtime = std::getenv("XDG_RUNTIME_DIR");
  // A batch job inherits the variable from a machine on which that folder exists.
  std::string folder = runtime != nullptr && access(runtime, W_OK) == 0 ? runtime : "/tmp";
  if (!IsPrivateFolder(folder)) folder += "/reprise-" + std::to_string(geteuid());
  return "unix:" + folder + "/reprise.sock";
}

inline bool IsDefaultSocket(const std::string& path) {
  return path == SocketPath(DefaultAddress());
}

// Why the default socket's folder cannot be used.
inline std::string NotPrivate(const std::string& folder) {
  return folder +
         " is not a folder of this user with mode 0700, so another user could have put a socket "
         "there; remove it, or set XDG_RUNTIME_DIR to a folder of your own";
}

}  // namespace reprise

#include "client/connection/local_socket.h"

#include <sys/socket.h>
#include <unistd.h>

#include <filesystem>
#include <optional>
#include <utility>

#include "absl/cleanup/cleanup.h"
#include "client/failure.h"
#include "proto/address.h"

namespace reprise::client {
namespace {

void RequireOwnDaemon(int line, const std::string& path) {
  ucred peer = {};
  socklen_t size = sizeof(peer);
  if (getsockopt(line, SOL_SOCKET, SO_PEERCRED, &peer, &size) != 0 || peer.uid != geteuid()) {
    Fail(Code::kPermissionDenied, "the default socket ", path, " is served by uid ", peer.uid,
         ", not by this user, so nothing was sent to it");
  }
}

}  // namespace

int ConnectLocally(const std::string& path) {
  const bool is_default = IsDefaultSocket(path);
  const std::string folder = std::filesystem::path(path).parent_path();
  if (is_default && access(folder.c_str(), F_OK) == 0 && !IsPrivateFolder(folder))
    Fail(Code::kPermissionDenied, NotPrivate(folder));
  const auto unreachable = [&](int cause) {
    Fail(Code::kUnavailable, "cannot reach a daemon at unix:", path, ": ", ErrnoText(cause));
  };
  const std::optional<sockaddr_un> place = SocketAddress(path);
  if (!place) unreachable(ENAMETOOLONG);
  const int line = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
  if (line < 0) unreachable(errno);
  absl::Cleanup hang_up = [line] { close(line); };
  constexpr timeval kLimit = {5, 0};
  for (const int option : {SO_SNDTIMEO, SO_RCVTIMEO})
    setsockopt(line, SOL_SOCKET, option, &kLimit, sizeof(kLimit));
  if (connect(line, reinterpret_cast<const sockaddr*>(&*place), sizeof(*place)) != 0)
    unreachable(errno);
  if (is_default) RequireOwnDaemon(line, path);
  std::move(hang_up).Cancel();
  return line;
}

}  // namespace reprise::client

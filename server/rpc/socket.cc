#include "server/rpc/socket.h"

#include <sys/socket.h>
#include <sys/un.h>

#include "absl/strings/strip.h"
#include "server/base/file.h"

namespace reprise {

std::optional<std::string> SocketPath(std::string_view address) {
  if (!absl::ConsumePrefix(&address, "unix://") && !absl::ConsumePrefix(&address, "unix:"))
    return std::nullopt;
  return std::string(address);
}

absl::Status RequireUnusedSocket(const std::string& path) {
  sockaddr_un address{};
  address.sun_family = AF_UNIX;
  if (path.size() >= sizeof(address.sun_path)) {
    return Invalid("the socket's path has ", path.size(), " bytes, and the limit is ",
                   sizeof(address.sun_path) - 1);
  }
  path.copy(address.sun_path, path.size());
  const Descriptor probe(socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0));
  if (connect(probe.get(), reinterpret_cast<const sockaddr*>(&address), sizeof(address)) != 0 &&
      errno != EAGAIN)
    return absl::OkStatus();
  return absl::AlreadyExistsError("another daemon is listening on " + Quoted(path));
}

}  // namespace reprise

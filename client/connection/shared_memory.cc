#include "client/connection/shared_memory.h"

#include <sys/socket.h>
#include <unistd.h>

#include <cstdlib>
#include <optional>
#include <string_view>

#include "absl/cleanup/cleanup.h"
#include "client/connection/local_socket.h"
#include "client/failure.h"
#include "proto/address.h"

namespace reprise::client {
namespace {

// -1 if there is none.
int RequestFile(const std::string& address, const std::string& session_id) {
  const char* wanted = std::getenv("REPRISE_SHARED_MEMORY");
  const std::optional<std::string> path = SocketPath(address);
  if (!path || (wanted != nullptr && std::string_view(wanted) == "0")) return -1;
  try {
    const int line = ConnectLocally(*path);
    const absl::Cleanup hang_up = [line] { close(line); };
    const std::string request = WindowRequest(session_id);
    if (send(line, request.data(), request.size(), MSG_NOSIGNAL) != std::ssize(request)) return -1;
    return ReceiveFile(line);
  } catch (const Error&) {
    return -1;
  }
}

}  // namespace

std::unique_ptr<Window> RequestWindow(const std::string& address, const std::string& session_id) {
  const int file = RequestFile(address, session_id);
  if (file < 0) return nullptr;
  std::unique_ptr<Window> window = Window::Map(file);
  close(file);
  return window;
}

Mailbox::Mapping RequestMailbox(const std::string& address, const std::string& session_id) {
  const int file = RequestFile(address, session_id + std::string(kMailboxSuffix));
  if (file < 0) return nullptr;
  Mailbox::Mapping mailbox = Mailbox::Map(file);
  close(file);
  return mailbox;
}

bool CanShareMemory(const std::string& address) {
  const int file = RequestFile(address, "");
  return file >= 0 && close(file) == 0;
}

}  // namespace reprise::client

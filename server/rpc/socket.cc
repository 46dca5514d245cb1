#include "server/rpc/socket.h"

#include <fcntl.h>
#include <grp.h>
#include <sys/file.h>
#include <sys/stat.h>

#include <chrono>
#include <filesystem>
#include <thread>

#include "absl/strings/numbers.h"
#include "proto/address.h"
#include "server/observe/log.h"

namespace reprise {
namespace {

Descriptor NewSocket() {
  return Descriptor(socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0));
}

// Keeps two daemons that start together from both replacing one stale socket. Anyone can lock a
// folder such as /tmp, so this waits only for as long as a daemon would hold it.
Descriptor LockFolderOf(const std::string& path) {
  const std::filesystem::path folder = std::filesystem::absolute(path).parent_path();
  Descriptor lock(open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
  for (int tries = 0;
       tries < 200 && flock(lock.get(), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK; ++tries)
    std::this_thread::sleep_for(std::chrono::milliseconds(5));
  return lock;
}

absl::Status RemoveIfStale(const sockaddr_un& address) {
  const char* path = address.sun_path;
  struct stat found = {};
  if (lstat(path, &found) != 0) return absl::OkStatus();
  if (!S_ISSOCK(found.st_mode))
    return absl::AlreadyExistsError(Quoted(path) + " exists, and is no socket");
  const Descriptor probe = NewSocket();
  if (connect(probe.get(), reinterpret_cast<const sockaddr*>(&address), sizeof(address)) == 0 ||
      errno == EAGAIN)
    return absl::AlreadyExistsError("another daemon is listening on " + Quoted(path));
  if (errno == ECONNREFUSED && unlink(path) == 0) return absl::OkStatus();
  return absl::ErrnoToStatus(errno, "cannot replace the socket " + Quoted(path));
}

absl::Status MakePrivateFolderFor(const std::string& path, const SocketAccess& access) {
  const std::string folder = std::filesystem::path(path).parent_path();
  if (mkdir(folder.c_str(), S_IRWXU) != 0 && errno != EEXIST)
    return absl::ErrnoToStatus(errno, "cannot make " + Quoted(folder));
  if (!IsPrivateFolder(folder)) return absl::PermissionDeniedError(NotPrivate(folder));
  if ((access.mode & (S_IRWXG | S_IRWXO)) != 0)
    Log(Level::kWarn, "no other user can reach the default socket; give --listen to share one");
  return absl::OkStatus();
}

absl::StatusOr<gid_t> GroupId(const std::string& name) {
  gid_t id = -1;
  if (name.empty() || absl::SimpleAtoi(name, &id)) return id;
  if (const group* found = getgrnam(name.c_str())) return found->gr_gid;
  return Invalid("there is no group ", Quoted(name));
}

}  // namespace

absl::StatusOr<std::unique_ptr<ListeningSocket>> ListeningSocket::Bind(const std::string& path,
                                                                       const SocketAccess& access) {
  const std::optional<sockaddr_un> address = SocketAddress(path);
  if (!address) {
    return Invalid("the socket's path has ", path.size(), " bytes, and the limit is ",
                   sizeof(address->sun_path) - 1);
  }
  ASSIGN_OR_RETURN(const gid_t group, GroupId(access.group));
  if (IsDefaultSocket(path)) {
    RETURN_IF_ERROR(MakePrivateFolderFor(path, access));
  }
  const Descriptor lock = LockFolderOf(path);
  RETURN_IF_ERROR(RemoveIfStale(*address));
  const std::string failure = "cannot listen on " + Quoted(path);
  auto made = std::make_unique<ListeningSocket>();
  made->socket_ = NewSocket();
  struct stat bound = {};
  // The file takes the socket's mode, less the umask.
  if (fchmod(made->get(), 0600) != 0 ||
      bind(made->get(), reinterpret_cast<const sockaddr*>(&*address), sizeof(*address)) != 0 ||
      lstat(path.c_str(), &bound) != 0)
    return absl::ErrnoToStatus(errno, failure);
  made->path_ = path;
  made->inode_ = bound.st_ino;
  if (lchown(path.c_str(), -1, group) != 0 || chmod(path.c_str(), access.mode) != 0 ||
      listen(made->get(), 4096) != 0)
    return absl::ErrnoToStatus(errno, failure);
  return made;
}

ListeningSocket::~ListeningSocket() {
  struct stat found = {};
  if (lstat(path_.c_str(), &found) == 0 && found.st_ino == inode_) unlink(path_.c_str());
}

}  // namespace reprise

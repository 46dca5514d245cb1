#include "server/worker/link.h"

#include <sys/mman.h>
#include <sys/socket.h>

#include <array>
#include <string>

#include "proto/protocol.h"

namespace reprise {
namespace {

bool ReceiveAll(int socket, char* data, size_t size) {
  while (size > 0) {
    const ssize_t got = TEMP_FAILURE_RETRY(recv(socket, data, size, MSG_WAITALL));
    if (got <= 0) return false;
    data += got;
    size -= got;
  }
  return true;
}

}  // namespace

absl::StatusOr<std::pair<Link, Link::Far>> Link::Create(const Ledger& ledger) {
  ASSIGN_OR_RETURN(Descriptor board, MemoryFile(std::string(sizeof(Board), '\0')));
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0)
    return absl::ErrnoToStatus(errno, "socketpair");
  Far far = {std::move(board), Descriptor(ends[1]), ledger.file()};
  ASSIGN_OR_RETURN(Link near, Join(far.board, Descriptor(ends[0])));
  return std::pair(std::move(near), std::move(far));
}

absl::StatusOr<Link> Link::Inherit() {
  // A copy, so that descriptor 0 stays taken.
  return Join(Descriptor(dup(STDIN_FILENO)), Descriptor(3));
}

absl::StatusOr<std::shared_ptr<Ledger>> Link::InheritLedger() const {
  return Ledger::Join(Descriptor(4), board_->account);
}

absl::StatusOr<Link> Link::Join(const Descriptor& board, Descriptor socket) {
  void* page = mmap(nullptr, sizeof(Board), PROT_READ | PROT_WRITE, MAP_SHARED, board.get(), 0);
  if (page == MAP_FAILED) return absl::ErrnoToStatus(errno, "cannot map a worker's shared page");
  Link link;
  link.socket_ = std::move(socket);
  link.board_.reset(static_cast<Board*>(page), [](Board* gone) { munmap(gone, sizeof(Board)); });
  return link;
}

// A message travels as its size in 32 bits, then its bytes.
bool Link::Send(const google::protobuf::MessageLite& message) const {
  const uint32_t size = message.ByteSizeLong();
  std::string frame(reinterpret_cast<const char*>(&size), sizeof(size));
  if (!message.AppendToString(&frame)) return false;
  for (std::string_view rest = frame; !rest.empty();) {
    const ssize_t sent =
        TEMP_FAILURE_RETRY(send(socket_.get(), rest.data(), rest.size(), MSG_NOSIGNAL));
    if (sent < 0) return false;
    rest.remove_prefix(sent);
  }
  return true;
}

bool Link::Receive(google::protobuf::MessageLite& message) const {
  uint32_t size = 0;
  if (!ReceiveAll(socket_.get(), reinterpret_cast<char*>(&size), sizeof(size)) ||
      size > kMaxMessageBytes)
    return false;
  std::string bytes(size, '\0');
  return ReceiveAll(socket_.get(), bytes.data(), size) && message.ParseFromString(bytes);
}

void Link::EndSending() const { shutdown(socket_.get(), SHUT_WR); }

void Link::Break() const { shutdown(socket_.get(), SHUT_RDWR); }

}  // namespace reprise

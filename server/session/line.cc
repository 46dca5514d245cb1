#include "server/session/line.h"

#include <cerrno>
#include <utility>

#include "proto/window.h"

namespace reprise {

absl::StatusOr<Descriptor> Line::CreateMailbox() {
  const absl::MutexLock lock(mutex_);
  if (mailbox_) return absl::AlreadyExistsError("the stream has its mailbox");
  Descriptor file(MakeSharedFile("reprise-mailbox", sizeof(Mailbox)));
  if (file.get() >= 0) mailbox_ = Mailbox::Map(file.get());
  if (!mailbox_) return absl::ErrnoToStatus(errno, "cannot make shared memory");
  return file;
}

bool Line::Receive(v1::Command& command, const std::function<bool(v1::Command&)>& from_stream) {
  const std::string* message = nullptr;
  if (receiver_) {
    const std::atomic<bool> never = false;
    receiver_->Listen(std::chrono::steady_clock::now() + kLongestListen, never);
    message = receiver_->Take();
  }
  if (message != nullptr ? !command.ParseFromString(*message) : !from_stream(command)) return false;
  if (!std::exchange(started_, true)) {
    const absl::MutexLock lock(mutex_);
    if (mailbox_ && mailbox_->to_daemon.announced != 0) {
      receiver_.emplace(mailbox_->to_daemon);
      sender_.emplace(mailbox_->to_client);
    }
  }
  // Or a busy client would never hear that the daemon has ended its stream.
  if (receiver_ && !stream_.ClientIsGone()) receiver_->OpenForNext();
  return true;
}

}  // namespace reprise

#include "client/connection/local_stream.h"

#include <algorithm>
#include <atomic>
#include <optional>
#include <string>
#include <utility>

namespace reprise::client {
namespace {

class LocalStream final : public Stream {
 public:
  LocalStream(std::unique_ptr<Stream> stream, Mailbox::Mapping mailbox)
      : stream_(std::move(stream)),
        mailbox_(std::move(mailbox)),
        sender_(mailbox_->to_daemon),
        receiver_(mailbox_->to_client) {}

  bool StartWrite(const v1::Command& command) override {
    if (sender_.Send(&command)) return true;
    AttendToStream();
    return stream_->StartWrite(command);
  }
  void StartClose() override {
    sender_.Send(nullptr);
    AttendToStream();
    stream_->StartClose();
  }
  void StartRead(v1::Event* event) override {
    receiver_.OpenForNext();
    event_ = event;
    silent_until_.reset();
  }
  void StartFinish() override { stream_->StartFinish(); }
  void Abort() override {
    sender_.Send(nullptr);
    AttendToStream();
    stream_->Abort();
  }

  std::optional<Completion> Next(Deadline deadline) override {
    if (event_ != nullptr) {
      if (!silent_until_) silent_until_ = std::chrono::steady_clock::now() + kLongestListen;
      if (!receiver_.Listen(std::min(deadline, *silent_until_), stream_is_busy_) &&
          std::chrono::steady_clock::now() < *silent_until_)
        return std::nullopt;
      v1::Event* const event = std::exchange(event_, nullptr);
      const std::string* message = receiver_.Take();
      if (message != nullptr && event->ParseFromString(*message))
        return Completion{Operation::kRead, true};
      if (message != nullptr) stream_->Abort();
      stream_->StartRead(event);
    }
    const std::optional<Completion> completion = stream_->Next(deadline);
    if (completion && completion->operation == Operation::kWrite && completion->ok)
      stream_is_busy_ = false;
    return completion;
  }

  Error Ending() const override { return stream_->Ending(); }

 private:
  void AttendToStream() {
    stream_is_busy_ = true;
    receiver_.Wake();
  }

  const std::unique_ptr<Stream> stream_;
  const Mailbox::Mapping mailbox_;
  BoxSender sender_;
  BoxReceiver receiver_;
  std::atomic<bool> stream_is_busy_ = false;  // it has more to complete than a read
  v1::Event* event_ = nullptr;                // of a read that is not yet left to the stream
  std::optional<Deadline> silent_until_;
};

}  // namespace

std::unique_ptr<Stream> WithMailbox(std::unique_ptr<Stream> stream, Mailbox::Mapping mailbox) {
  return std::make_unique<LocalStream>(std::move(stream), std::move(mailbox));
}

}  // namespace reprise::client

// The way to and from one client: its stream, and beside that its mailbox, if it has asked for one.
#pragma once

#include <atomic>
#include <functional>
#include <optional>

#include "absl/base/thread_annotations.h"
#include "absl/synchronization/mutex.h"
#include "proto/mailbox.h"
#include "server/base/file.h"
#include "server/session/event_sink.h"

namespace reprise {

// What the client has put in the mailbox is copied before it is parsed.
class Line : public EventSink {
 public:
  explicit Line(EventSink& stream) : stream_(stream) {}

  // Any thread may call it; only one succeeds.
  absl::StatusOr<Descriptor> CreateMailbox();

  // The next command after Open, between commands. `from_stream` reads one, and fails at the end.
  bool Receive(v1::Command& command, const std::function<bool(v1::Command&)>& from_stream);

  bool Send(const v1::Event& event) override {
    return (sender_ && sender_->Send(&event)) || stream_.Send(event);
  }
  bool ClientIsGone() const override { return stream_.ClientIsGone(); }

 private:
  EventSink& stream_;
  absl::Mutex mutex_;
  Mailbox::Mapping mailbox_ ABSL_GUARDED_BY(mutex_);
  bool started_ = false;
  std::optional<BoxReceiver> receiver_;
  std::optional<BoxSender> sender_;
};

}  // namespace reprise

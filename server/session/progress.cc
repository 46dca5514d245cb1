#include "server/session/progress.h"

#include <utility>

#include "server/base/wait.h"

namespace reprise {
namespace {

constexpr size_t kQueuedWords = size_t{128} * 1024;
constexpr size_t kWordsInOneEvent = size_t{4} * 1024;

}  // namespace

void ProgressStream::Push(SampleLog log) {
  const absl::MutexLock lock(mutex_);
  words_ += log.size();
  if (!queue_.empty() && queue_.back().size() + log.size() <= kWordsInOneEvent) {
    queue_.back().insert(queue_.back().end(), log.begin(), log.end());
  } else {
    queue_.push_back(std::move(log));
  }
  for (; words_ > kQueuedWords; queue_.pop_front()) {
    const int64_t lost = CountSamples(plan_, queue_.front());
    gap_ += lost;
    dropped_ += lost;
    words_ -= queue_.front().size();
  }
  changed_.Signal();
}

void ProgressStream::SendInBackground() {
  if (sender_.joinable()) return;
  sender_ = std::thread([this] {
    const absl::MutexLock lock(mutex_);
    while (!finishing_) {
      while (!finishing_ && queue_.empty()) changed_.Wait(&mutex_);
      Drain();
    }
  });
}

void ProgressStream::Flush() {
  const absl::MutexLock lock(mutex_);
  finishing_ = true;
  changed_.Signal();
  if (sender_.joinable()) WithoutLock(mutex_, [this] { sender_.join(); });
  Drain();
  finishing_ = false;
}

int64_t ProgressStream::Finish() {
  Flush();
  const absl::MutexLock lock(mutex_);
  return dropped_;
}

void ProgressStream::Drain() {
  while (!queue_.empty()) {
    const SampleLog log = std::move(queue_.front());
    queue_.pop_front();
    words_ -= log.size();
    const int64_t gap = std::exchange(gap_, 0);
    const bool more_follows = finishing_;
    WithoutLock(mutex_, [&] {
      google::protobuf::Arena arena;
      v1::Event& event = *google::protobuf::Arena::Create<v1::Event>(&arena);
      event.set_sequence(sequence_);
      DecodeSamples(plan_, log, *event.mutable_progress());
      event.mutable_progress()->mutable_samples(0)->set_dropped(gap);
      for (const v1::Sample& sample : event.progress().samples())
        values_sent_ += sample.monitors_size();
      more_follows ? sink_.SendSoon(event) : sink_.Send(event);
    });
  }
}

}  // namespace reprise

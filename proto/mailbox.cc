#include "proto/mailbox.h"

#include <linux/futex.h>
#include <sched.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <tuple>

#include "proto/window.h"

namespace reprise {
namespace {

// About what it takes to wake a thread.
constexpr std::chrono::microseconds kSpin(50);

uint32_t OpenFor(uint32_t number) { return number << 2 | 1; }
uint32_t FullWith(uint32_t number) { return number << 2 | 2; }

void WakeReceiver(Box& box) {
  if (box.asleep.exchange(0) != 0) syscall(SYS_futex, &box.asleep, FUTEX_WAKE, 1);
}

}  // namespace

bool BoxSender::Send(const google::protobuf::MessageLite* message) {
  uint32_t open = OpenFor(++sent_);
  bool delivered = false;
  if (const size_t size =
          message != nullptr && box_.state == open ? message->ByteSizeLong() : SIZE_MAX;
      size <= Box::kBytes) {
    std::ignore = message->SerializeWithCachedSizesToArray(reinterpret_cast<uint8_t*>(box_.bytes));
    box_.size.store(size, std::memory_order_relaxed);
    delivered = box_.state.compare_exchange_strong(open, FullWith(sent_));
  }
  box_.announced = sent_;
  WakeReceiver(box_);
  return delivered;
}

bool BoxReceiver::Listen(std::chrono::steady_clock::time_point deadline,
                         const std::atomic<bool>& leave) {
  using Clock = std::chrono::steady_clock;
  const Clock::time_point start = Clock::now();
  for (Clock::time_point now = start;; now = Clock::now()) {
    // A message can be taken just before it is announced.
    const uint32_t announced = box_.announced;
    if (static_cast<int32_t>(announced - received_) > 0 || leave) return true;
    if (now >= deadline) return false;
    if (now - start < kSpin) {
      sched_yield();  // The sender may be in need of this processor.
      continue;
    }
    const timespec limit = {
        0, std::min<std::chrono::nanoseconds>(deadline - now, kLongestListen).count()};
    box_.asleep = 1;
    if (!leave && box_.announced == announced)
      syscall(SYS_futex, &box_.asleep, FUTEX_WAIT, 1, &limit);
  }
}

void BoxReceiver::Wake() { WakeReceiver(box_); }

const std::string* BoxReceiver::Take() {
  if (box_.state.exchange(0) != FullWith(received_ + 1)) return nullptr;
  copy_.assign(reinterpret_cast<const char*>(box_.bytes),
               std::min<size_t>(box_.size.load(), Box::kBytes));
  return &copy_;
}

void BoxReceiver::OpenForNext() { box_.state = OpenFor(++received_ + 1); }

Mailbox::Mapping Mailbox::Map(int file) {
  return Mapping(static_cast<Mailbox*>(MapSharedFile(file, sizeof(Mailbox))));
}

void Mailbox::Unmap::operator()(Mailbox* mailbox) const { munmap(mailbox, sizeof(Mailbox)); }

}  // namespace reprise

#include "server/session/shared_memory.h"

#include <algorithm>
#include <cerrno>
#include <utility>

namespace reprise {

absl::StatusOr<Descriptor> SharedMemory::Create(Environment& environment) {
  const absl::MutexLock lock(mutex_);
  if (window_) return absl::AlreadyExistsError("the stream has its shared memory");
  constexpr int64_t kBytes = kWindowBytes;
  constexpr Ledger::Place kHost = Ledger::Place::kHost;
  Ledger& ledger = environment.ledger;
  // The stream is only slower, so shared memory must not crowd arrays out.
  const int64_t windows = ++environment.windows;
  HostCharge place(this, [&environment](const void*) { --environment.windows; });
  if (windows * kBytes > ledger.limit(kHost) / 8)
    return absl::ResourceExhaustedError("an eighth of the daemon's memory is shared already");
  RETURN_IF_ERROR(ledger.Add(kBytes, kHost));
  HostCharge charge(this, [&ledger](const void*) { ledger.Subtract(kBytes, kHost); });
  Descriptor file(MakeSharedFile("reprise-window", kWindowBytes));
  if (file.get() >= 0) window_ = Window::Map(file.get());
  if (!window_) return absl::ErrnoToStatus(errno, "cannot make shared memory");
  place_ = std::move(place);
  charge_ = std::move(charge);
  made_ = window_.get();
  return file;
}

Window* SharedMemory::Use(Session& session, uint64_t bytes) {
  Window* window = made_;
  if (window == nullptr || moved_ == kWindowBytes) return window;
  // Pinning takes about as long as staging as many bytes.
  moved_ += std::min(bytes, kWindowBytes - moved_);
  if (moved_ < kWindowBytes) return window;
  // A pin counts against the limit, and must not crowd the session's own arrays out of a small one.
  // Without it the bytes are staged, which is only slower.
  const int64_t limit = session.environment.options.max_bytes;
  if (limit == 0 || limit >= int64_t{16 * kWindowBytes})
    pin_ = session.queue->Pin(window->bytes()).value_or(nullptr);
  const absl::MutexLock lock(mutex_);
  if (pin_) charge_.reset();
  return window;
}

}  // namespace reprise

#include "server/session/leftovers.h"

#include <utility>

namespace reprise {

void Leftovers::Record(const std::string& stream, const v1::Command& command,
                       const v1::Reply& reply, bool delivered) {
  const absl::MutexLock lock(mutex_);
  if (reply.has_buffer()) makers_[reply.buffer().handle()] = stream;
  if (reply.has_graph()) makers_[reply.graph().handle()] = stream;
  if (command.has_destroy()) makers_.erase(command.destroy().handle());
  if (!command.has_instantiate()) return;
  meant_to_stay_ |= delivered;
  if (!delivered) orphans_.push_back(reply.executable().handle());
}

void Leftovers::Leave(const std::string& stream, bool broke_off, bool made_the_session) {
  const absl::MutexLock lock(mutex_);
  meant_to_stay_ |= made_the_session && !broke_off;
  std::erase_if(makers_, [&](const auto& entry) ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_) {
    if (entry.second == stream && broke_off) orphans_.push_back(entry.first);
    return entry.second == stream;
  });
}

bool Leftovers::any() const {
  const absl::MutexLock lock(mutex_);
  return !orphans_.empty();
}

std::vector<uint64_t> Leftovers::Take() {
  const absl::MutexLock lock(mutex_);
  return std::exchange(orphans_, {});
}

bool Leftovers::session_is_meant_to_stay() const {
  const absl::MutexLock lock(mutex_);
  return meant_to_stay_;
}

}  // namespace reprise

#include "server/session/visits.h"

#include <algorithm>

namespace reprise {

Access AccessFor(const v1::Command& command) {
  if (command.has_peek()) return Access::kWholeIterate;
  const bool looks = command.has_open() || command.has_describe() || command.has_get_buffer() ||
                     (command.has_read() && command.read().part() != v1::VALUES);
  // A replay keeps what it uses alive.
  return looks || command.has_destroy() ? Access::kAnyPause : Access::kNone;
}

bool Visits::Run(CancellableMutex& lock, Access access, const std::function<bool()>& give_up,
                 const std::function<void(bool)>& work) ABSL_NO_THREAD_SAFETY_ANALYSIS {
  bool locked = access == Access::kNone ? lock.Lock(give_up) : lock.TryLock();
  if (!locked && access != Access::kNone) {
    Visitor visitor = {access, work};
    {
      const absl::MutexLock held(mutex_);
      waiting_.push_back(&visitor);
      Recount();
    }
    locked = lock.Lock([&] { return visitor.taken || give_up(); });
    const absl::MutexLock held(mutex_);
    waiting_.remove(&visitor);
    Recount();
    if (visitor.taken) {
      mutex_.Await(absl::Condition(&visitor.done));
      if (locked) const CancellableMutex::Held needless(lock);
      return true;
    }
  }
  if (!locked) return false;
  const CancellableMutex::Held held(lock);
  work(/*visiting=*/false);
  return true;
}

void Visits::Serve(Access offered) {
  std::list<Visitor*> served;
  {
    const absl::MutexLock held(mutex_);
    waiting_.remove_if([&](Visitor* visitor) {
      if (visitor->access <= offered) served.push_back(visitor);
      return visitor->taken = visitor->access <= offered;
    });
    Recount();
  }
  for (Visitor* visitor : served) {
    visitor->work(/*visiting=*/true);
    const absl::MutexLock held(mutex_);
    visitor->done = true;
  }
}

void Visits::Recount() {
  Access most = Access::kNone;
  for (const Visitor* visitor : waiting_) most = std::max(most, visitor->access);
  wanted_ = most;
}

}  // namespace reprise

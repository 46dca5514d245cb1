// What a client that is killed would leave in a named session, where nobody could reach it.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "absl/base/thread_annotations.h"
#include "absl/synchronization/mutex.h"
#include "proto/session.pb.h"

namespace reprise {

// A client that joins finds only executables, and those keep what they use alive. So the other
// handles of a stream that breaks off can go. Streams are named by their ids. Thread-safe.
class Leftovers {
 public:
  // After a command that has succeeded. An executable that is not `delivered` can go too.
  void Record(const std::string& stream, const v1::Command& command, const v1::Reply& reply,
              bool delivered);
  void Leave(const std::string& stream, bool broke_off, bool made_the_session);

  // The handles to destroy.
  bool any() const;
  std::vector<uint64_t> Take();

  // It has held an executable, or its maker has left it in good order. If not, it is one itself.
  bool session_is_meant_to_stay() const;

 private:
  mutable absl::Mutex mutex_;
  std::map<uint64_t, std::string> makers_ ABSL_GUARDED_BY(mutex_);
  std::vector<uint64_t> orphans_ ABSL_GUARDED_BY(mutex_);
  bool meant_to_stay_ ABSL_GUARDED_BY(mutex_) = false;
};

}  // namespace reprise

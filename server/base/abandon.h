// Lets long work, deep in a call, learn that nobody waits for it any more.
#pragma once

#include <functional>
#include <utility>

#include "absl/status/status.h"

namespace reprise {

// While it lives, the work on its thread is given up once `unwanted` holds.
class AbandonWhen {
 public:
  explicit AbandonWhen(std::function<bool()> unwanted)
      : unwanted_(std::move(unwanted)), outer_(std::exchange(innermost_, this)) {}
  AbandonWhen(const AbandonWhen&) = delete;
  AbandonWhen& operator=(const AbandonWhen&) = delete;
  ~AbandonWhen() { innermost_ = outer_; }

 private:
  friend bool Abandoned();

  static inline thread_local const AbandonWhen* innermost_ = nullptr;
  const std::function<bool()> unwanted_;
  const AbandonWhen* const outer_;
};

// To be asked some times a second by whatever may take long.
inline bool Abandoned() {
  return AbandonWhen::innermost_ != nullptr && AbandonWhen::innermost_->unwanted_();
}

inline absl::Status AbandonedError() { return absl::CancelledError("the work was given up"); }

}  // namespace reprise

// A limit on how many of something there may be.
#pragma once

#include <atomic>
#include <cstdint>
#include <memory>

#include "server/base/status.h"
#include "server/session/errors.h"

namespace reprise {

// Thread-safe. It outlives its leases.
class Quota {
  struct GiveBack {
    int64_t amount;
    void operator()(Quota* quota) const { quota->used_ -= amount; }
  };

 public:
  // Counts until it is destroyed.
  using Lease = std::unique_ptr<Quota, GiveBack>;

  // A refusal has `reason`, and says "the limit is LIMIT `what`".
  Quota(int64_t limit, const char* reason, const char* what)
      : limit_(limit), reason_(reason), what_(what) {}

  absl::StatusOr<Lease> Take(int64_t amount = 1) {
    int64_t used = used_;
    do {
      if (amount > limit_ - used) {
        return Because(reason_, absl::ResourceExhaustedError(
                                    absl::StrCat("the limit is ", limit_, " ", what_)));
      }
    } while (!used_.compare_exchange_weak(used, used + amount));
    return Lease(this, {amount});
  }

 private:
  const int64_t limit_;
  const char* const reason_;
  const char* const what_;
  std::atomic<int64_t> used_ = 0;
};

}  // namespace reprise

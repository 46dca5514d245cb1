#include "server/compiler/ir/budget.h"

#include <algorithm>
#include <utility>

namespace reprise {
namespace {

// docs/description.md lists these for users.
struct Allowance {
  int64_t least;
  int64_t for_each_byte;
  int64_t most;

  int64_t For(int64_t bytes) const { return std::min(least + for_each_byte * bytes, most); }
};
constexpr Allowance kMemory = {int64_t{32} << 20, 1 << 10, int64_t{1} << 30};
constexpr Allowance kSteps = {100'000'000, 4000, 2'000'000'000};

constexpr int64_t kStepsBetweenReviews = 1'000'000;
constexpr int64_t kBytesBetweenReviews = 1 << 20;

struct Overspent {
  absl::Status status;
};

}  // namespace

Budget::Budget(int64_t description_bytes, int plans, Poll poll)
    : outer_(std::exchange(current_, this)),
      poll_(std::move(poll)),
      most_steps_(plans * kSteps.For(description_bytes)),
      most_bytes_(plans * kMemory.For(description_bytes)),
      next_steps_(kStepsBetweenReviews),
      next_bytes_(kBytesBetweenReviews) {}

Budget::~Budget() { current_ = outer_; }

absl::Status Budget::Guard(absl::FunctionRef<absl::Status()> work) {
  try {
    return work();
  } catch (const Overspent& overspent) {
    return overspent.status;
  }
}

void Budget::Review() {
  if (steps_ > most_steps_ || bytes_ > most_bytes_) {
    throw Overspent{
        Invalid("checking and planning the graph takes more than the limit of ",
                bytes_ > most_bytes_ ? absl::StrCat(most_bytes_ >> 20, " MiB")
                                     : absl::StrCat(most_steps_ / 1'000'000, " million steps"),
                " for a description of its size; assign the parts of deeply nested expressions to "
                "temporaries, and write repeated statements as a loop")};
  }
  next_steps_ = steps_ + kStepsBetweenReviews;
  next_bytes_ = bytes_ + kBytesBetweenReviews;
  if (absl::Status status = poll_(bytes_); !status.ok()) throw Overspent{std::move(status)};
}

}  // namespace reprise

// Bounds the time and the memory that one graph takes to check and plan, in proportion to its text.
//
// Making and walking trees counts by itself. Other code counts only what can outgrow those. All of
// it is far below whoever set the budget, so the budget belongs to the thread, and running out
// throws. On a thread without one, nothing is counted.
#pragma once

#include <cstdint>
#include <functional>

#include "absl/functional/function_ref.h"
#include "server/base/status.h"

namespace reprise {

class Budget {
 public:
  // Asked now and then, with the bytes that are held, whether the work may go on.
  using Poll = std::function<absl::Status(int64_t bytes)>;

  // It is the thread's while it lives. `plans` multiplies it, for work that weighs several.
  Budget(int64_t description_bytes, int plans, Poll poll);
  Budget(const Budget&) = delete;
  Budget& operator=(const Budget&) = delete;
  ~Budget();

  // What `work` returns, unless the budget ends it first.
  static absl::Status Guard(absl::FunctionRef<absl::Status()> work);

  // A step is about as long as a visit to one node of a tree.
  static void Spend(int64_t steps) {
    if (current_ == nullptr) return;
    current_->steps_ += steps;
    if (current_->steps_ > current_->next_steps_) current_->Review();
  }
  // Memory that is about to be allocated, and is held until it is released.
  static void Hold(int64_t bytes) {
    if (current_ == nullptr) return;
    current_->bytes_ += bytes;
    if (current_->bytes_ > current_->next_bytes_) current_->Review();
  }
  static void Release(int64_t bytes) {
    if (current_ != nullptr) current_->bytes_ -= bytes;
  }
  static int64_t held() { return current_ == nullptr ? 0 : current_->bytes_; }

  // Memory that goes with its owner.
  class Loan {
   public:
    explicit Loan(int64_t bytes = 0) { Add(bytes); }
    Loan(const Loan&) = delete;
    Loan& operator=(const Loan&) = delete;
    ~Loan() { Release(bytes_); }

    void Add(int64_t bytes) {
      Hold(bytes);
      bytes_ += bytes;
    }

   private:
    int64_t bytes_ = 0;
  };

 private:
  void Review();

  static inline thread_local Budget* current_ = nullptr;
  Budget* const outer_;
  const Poll poll_;
  const int64_t most_steps_;
  const int64_t most_bytes_;
  int64_t steps_ = 0;
  int64_t bytes_ = 0;
  // Past either, it is reviewed.
  int64_t next_steps_;
  int64_t next_bytes_;
};

}  // namespace reprise

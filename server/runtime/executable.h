// A graph instantiated with arguments.
#pragma once

#include <chrono>
#include <memory>
#include <optional>
#include <string_view>
#include <vector>

#include "proto/session.pb.h"
#include "server/runtime/instantiate/allocate.h"
#include "server/runtime/instantiate/binding.h"
#include "server/runtime/instantiate/choose.h"
#include "server/runtime/instantiate/compile.h"
#include "server/runtime/instantiate/lay_out.h"
#include "server/runtime/replay.h"

namespace reprise {

// What an executable with these arguments would run. Any of them may be missing.
absl::StatusOr<Chosen> Preview(const DeviceInfo& device, Queue& queue,
                               const std::shared_ptr<const Plan>& plan,
                               const std::vector<Argument>& arguments, v1::LoopMode wanted);

// For one thread at a time, but for Interrupt. It keeps its plan and buffers alive.
class Executable {
 public:
  // It is empty until the first Update has succeeded. `backend` and `queue` outlive it.
  Executable(Backend& backend, Queue& queue, std::chrono::nanoseconds time_slice)
      : backend_(backend), queue_(queue), time_slice_(time_slice) {}

  // Instantiates, or updates with another plan, arguments or mode. On failure
  // nothing has changed.
  absl::StatusOr<v1::Updated> Update(const std::shared_ptr<const Plan>& plan,
                                     const std::vector<Argument>& arguments,
                                     std::optional<v1::LoopMode> wanted);

  absl::StatusOr<v1::Result> Replay(const ReplayStart& start, ReplayObserver& observer);
  // Says that the written buffers hold no whole iterate, until a replay has put that right.
  void MarkInterrupted();
  // Cuts the running pass short. Any thread may call it, while Replay runs.
  absl::Status Interrupt() const;

  const Plan& plan() const { return steps_.chosen.plan(); }
  const Program& program() const { return *plan().program; }
  const Binding& binding() const { return steps_.allocated.binding; }
  const LaidOut& laid_out() const { return steps_.laid_out; }
  v1::LoopMode wanted_mode() const { return wanted_mode_; }
  int64_t instantiations() const { return instantiations_; }
  int64_t updates() const { return updates_; }
  // See v1::ExecutableInfo.
  bool interrupted() const { return interrupted_; }
  // The last replay stopped early, so a program's results are those of an earlier one.
  bool unreturned() const { return unreturned_; }
  void MarkUnreturned() { unreturned_ = true; }

 private:
  // What the steps gave. That of Bind goes on in `allocated`.
  struct Steps {
    Chosen chosen;
    Allocated allocated;
    Compiled compiled;
    LaidOut laid_out;
  };

  // Runs the steps, each of which takes what still fits from `steps_`.
  absl::StatusOr<Steps> RunSteps(const std::shared_ptr<const Plan>& general,
                                 const std::vector<Argument>& arguments, LoopMode mode) const;
  // Patches or replaces the instance.
  absl::StatusOr<v1::Updated> Install(const Job& job);

  Backend& backend_;
  Queue& queue_;
  const std::chrono::nanoseconds time_slice_;

  v1::LoopMode wanted_mode_ = v1::AUTO;
  bool resident_refused_ = false;  // by the device, so that `auto` means `while`
  Steps steps_;
  std::unique_ptr<Instance> instance_;
  int64_t instantiations_ = 0;
  int64_t updates_ = 0;
  int64_t revision_ = 0;
  bool interrupted_ = false;
  bool unreturned_ = false;
};

}  // namespace reprise

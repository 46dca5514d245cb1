#include "server/runtime/executable.h"

#include <spdlog/spdlog.h>

#include <algorithm>
#include <cstddef>
#include <utility>

#include "kernels/common/control.h"

namespace reprise {

namespace {

absl::StatusOr<LoopMode> ModeFromProto(v1::LoopMode mode) {
  switch (mode) {
    case v1::AUTO:
      return LoopMode::kAuto;
    case v1::WHILE:
      return LoopMode::kWhile;
    case v1::RESIDENT:
      return LoopMode::kResident;
    case v1::HOST:
      return LoopMode::kHost;
    default:
      return Invalid("there is no loop mode number ", static_cast<int>(mode));
  }
}

}  // namespace

absl::StatusOr<Chosen> Preview(const DeviceInfo& device, Queue& queue,
                               const std::shared_ptr<const Plan>& plan,
                               const std::vector<Argument>& arguments, v1::LoopMode wanted) {
  ASSIGN_OR_RETURN(const LoopMode mode, ModeFromProto(wanted));
  ASSIGN_OR_RETURN(const Binding binding, Bind(*plan, {}, arguments, /*partial=*/true));
  return Choose(device, queue, plan, binding, mode, {});
}

absl::StatusOr<v1::Updated> Executable::Update(const std::shared_ptr<const Plan>& plan,
                                               const std::vector<Argument>& arguments,
                                               std::optional<v1::LoopMode> wanted) {
  ASSIGN_OR_RETURN(const LoopMode mode, ModeFromProto(wanted.value_or(wanted_mode_)));
  const bool automatic = mode == LoopMode::kAuto;
  bool refused = resident_refused_;
  ASSIGN_OR_RETURN(Steps next,
                   RunSteps(plan, arguments, automatic && refused ? LoopMode::kWhile : mode));
  absl::StatusOr<v1::Updated> updated = Install(next.laid_out.job);
  if (absl::IsInternal(updated.status()) && automatic && next.chosen.choice.device_loops &&
      next.chosen.plan().variant.resident) {
    spdlog::warn("CUDA refused the resident plan of graph {}, so it runs in `while` mode: {}",
                 Quoted(plan->program->name), std::string(updated.status().message()));
    refused = true;
    next = {};  // The second try may need its memory.
    ASSIGN_OR_RETURN(next, RunSteps(plan, arguments, LoopMode::kWhile));
    updated = Install(next.laid_out.job);
  }
  RETURN_IF_ERROR(updated.status());

  const auto is_new = [&](const auto& entry) {
    const auto old = binding().buffers.find(entry.first);
    return entry.second.own &&
           (old == binding().buffers.end() || old->second.buffer != entry.second.buffer);
  };
  revision_ +=
      steps_.chosen.general && (plan != steps_.chosen.general ||
                                std::ranges::any_of(next.allocated.binding.buffers, is_new));
  wanted_mode_ = wanted.value_or(wanted_mode_);
  resident_refused_ = refused;
  steps_ = std::move(next);
  // Last, since a fill overwrites a buffer that a refused update must leave alone. It fails only
  // if the device does.
  for (auto& [name, bound] : steps_.allocated.binding.buffers) {
    if (std::exchange(bound.refill, false)) {
      RETURN_IF_ERROR(bound.buffer->Fill(queue_, *Encode(*bound.fill, bound.buffer->type().type)));
    }
  }
  return updated;
}

absl::StatusOr<Executable::Steps> Executable::RunSteps(const std::shared_ptr<const Plan>& general,
                                                       const std::vector<Argument>& arguments,
                                                       LoopMode mode) const {
  const DeviceInfo& device = backend_.info();
  ASSIGN_OR_RETURN(Binding given, Bind(*general, binding(), arguments, /*partial=*/false));
  ASSIGN_OR_RETURN(Chosen chosen, Choose(device, queue_, general, given, mode, steps_.chosen));
  ASSIGN_OR_RETURN(Allocated allocated, Allocate(queue_, chosen, std::move(given)));
  ASSIGN_OR_RETURN(Compiled compiled, Compile(backend_, chosen, steps_.compiled));
  ASSIGN_OR_RETURN(LaidOut laid_out, LayOut(device.limits, queue_, time_slice_, chosen, allocated,
                                            compiled, steps_.laid_out));
  return Steps{std::move(chosen), std::move(allocated), std::move(compiled), std::move(laid_out)};
}

absl::StatusOr<v1::Updated> Executable::Install(const Job& job) {
  std::optional<std::string> refusal = "the loop mode changed";
  if (instance_ && job.device_loops == steps_.laid_out.job.device_loops) {
    ASSIGN_OR_RETURN(refusal, instance_->Update(job));
  }
  v1::Updated updated;
  if (refusal) {
    ASSIGN_OR_RETURN(instance_, backend_.Instantiate(job));
    updated.set_path(v1::Updated::REBUILT);
    updated.set_cause(*refusal);
  }
  ++(refusal ? instantiations_ : updates_);
  return updated;
}

void Executable::MarkInterrupted() {
  interrupted_ = true;
  for (const auto& [name, bound] : binding().buffers) {
    if (program().symbols[program().inputs.at(name)].written) bound.buffer->Touch();
  }
}

absl::StatusOr<v1::Result> Executable::Replay(const ReplayStart& start, ReplayObserver& observer) {
  const bool was_interrupted = interrupted_ && start.words.empty();
  MarkInterrupted();
  ASSIGN_OR_RETURN(v1::Result result,
                   RunReplay(steps_.laid_out, binding(), *instance_, queue_, start, observer));
  if (start.result) {
    result = *start.result;
    result.clear_seconds();
  }
  const bool stopped = result.reason() == v1::CANCELLED || result.reason() == v1::TIMED_OUT;
  interrupted_ = result.interrupted() || (was_interrupted && stopped);
  unreturned_ = result.reason() != v1::CONVERGED && result.reason() != v1::COMPLETED;
  result.set_backend(backend_.info().backend);
  result.set_instantiations(instantiations_);
  result.set_updates(updates_);
  result.set_revision(revision_);
  return result;
}

absl::Status Executable::Interrupt() const {
  return backend_.Signal(steps_.laid_out.state->address + offsetof(kernels::Control, stop));
}

}  // namespace reprise

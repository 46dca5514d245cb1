#include "server/runtime/executable.h"

#include <spdlog/spdlog.h>

#include <cstddef>
#include <utility>

#include "kernels/common/control.h"
#include "server/compiler/ir/array/topology.h"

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

absl::StatusOr<Explanation> Explain(const DeviceInfo& device, Queue& queue,
                                    const std::shared_ptr<const Plan>& plan,
                                    const std::vector<Argument>& arguments, v1::LoopMode wanted) {
  ASSIGN_OR_RETURN(const LoopMode mode, ModeFromProto(wanted));
  ASSIGN_OR_RETURN(const Binding binding, Bind(*plan, {}, arguments, /*partial=*/true));
  ASSIGN_OR_RETURN(const Layouts layouts, ChooseLayouts(device, queue, *plan, binding));
  ASSIGN_OR_RETURN(const Choice choice,
                   ChoosePlan(plan, layouts.variant, mode, binding.sizes, device.limits));
  return Explain(choice, binding.sizes, device.backend, device.limits);
}

absl::StatusOr<v1::Updated> Executable::Update(std::shared_ptr<const Plan> plan,
                                               const std::vector<Argument>& arguments,
                                               std::optional<v1::LoopMode> mode) {
  if (instance_ && plan != prepared_.general) {
    RETURN_IF_ERROR(RequireSameTopology(program(), *plan->program));
  }
  PreparedJob next;
  ASSIGN_OR_RETURN(next.mode, mode ? ModeFromProto(*mode) : prepared_.mode);
  ASSIGN_OR_RETURN(next.binding, Bind(*plan, prepared_.binding, arguments, /*partial=*/false));
  next.general = std::move(plan);
  next.resident_refused = prepared_.resident_refused;
  RETURN_IF_ERROR(PrepareJob(backend_, queue_, time_slice_, prepared_, next));
  absl::StatusOr<v1::Updated> updated = Install(next.job);
  if (absl::IsInternal(updated.status()) && next.mode == LoopMode::kAuto && next.job.device_loops &&
      next.job.plan->variant.resident) {
    spdlog::warn("CUDA refused the resident plan of graph {}, so it runs in `while` mode: {}",
                 Quoted(next.general->program->name), std::string(updated.status().message()));
    PreparedJob staged;
    staged.general = next.general;
    staged.resident_refused = true;
    staged.binding = std::move(next.binding);
    next = std::move(staged);
    RETURN_IF_ERROR(PrepareJob(backend_, queue_, time_slice_, prepared_, next));
    updated = Install(next.job);
  }
  RETURN_IF_ERROR(updated.status());

  prepared_ = std::move(next);
  // Last, since a fill overwrites a buffer that a refused update must leave alone. It fails only
  // if the device does.
  for (auto& [name, bound] : prepared_.binding.buffers) {
    if (std::exchange(bound.refill, false)) {
      RETURN_IF_ERROR(bound.buffer->Fill(queue_, *Encode(*bound.fill, bound.buffer->type())));
    }
  }
  return updated;
}

absl::StatusOr<v1::Updated> Executable::Install(const Job& job) {
  std::optional<std::string> refusal = "the loop mode changed";
  if (instance_ && job.device_loops == prepared_.job.device_loops) {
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

absl::StatusOr<v1::Result> Executable::Replay(ReplayObserver& observer) {
  const bool was_interrupted = std::exchange(interrupted_, true);
  ASSIGN_OR_RETURN(v1::Result result, RunReplay(prepared_, *instance_, queue_, observer));
  const bool stopped = result.reason() == v1::CANCELLED || result.reason() == v1::TIMED_OUT;
  interrupted_ = result.interrupted() || (was_interrupted && stopped);
  result.set_backend(backend_.info().backend);
  result.set_instantiations(instantiations_);
  result.set_updates(updates_);
  return result;
}

absl::Status Executable::Interrupt() const {
  return backend_.Signal(prepared_.state->address + offsetof(kernels::Control, stop));
}

}  // namespace reprise

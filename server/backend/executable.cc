#include "server/backend/executable.h"

#include <cstddef>
#include <utility>

#include "kernels/control.h"
#include "server/compiler/topology.h"

namespace reprise {

absl::StatusOr<v1::LoopMode> ChooseLoopMode(const DeviceInfo& device, v1::LoopMode wanted) {
  const bool gpu = device.target == Target::kCuda;
  if (wanted == v1::AUTO) return gpu ? v1::WHILE : v1::HOST;
  if (wanted == v1::HOST || (wanted == v1::WHILE && gpu)) return wanted;
  if (wanted == v1::RESIDENT)
    return absl::UnimplementedError("this release has no `resident` loop mode; use auto");
  if (wanted == v1::WHILE)
    return Invalid("the `while` loop mode needs the CUDA back end; use auto or host");
  return Invalid("there is no loop mode number ", static_cast<int>(wanted));
}

absl::StatusOr<v1::Updated> Executable::Update(std::shared_ptr<const Plan> plan,
                                               const std::vector<Argument>& arguments,
                                               std::optional<v1::LoopMode> mode) {
  if (instance_ && plan != prepared_.job.plan) {
    RETURN_IF_ERROR(RequireSameTopology(program(), *plan->program));
  }
  const v1::LoopMode wanted = mode.value_or(wanted_mode_);
  ASSIGN_OR_RETURN(const v1::LoopMode chosen, ChooseLoopMode(backend_.info(), wanted));
  ASSIGN_OR_RETURN(Binding binding, Bind(*plan, prepared_.binding, arguments, /*partial=*/false));
  ASSIGN_OR_RETURN(PreparedJob next,
                   PrepareJob(backend_, queue_, std::move(plan), std::move(binding),
                              {chosen == v1::WHILE, slice_}, prepared_));

  std::optional<std::string> refusal = "the loop mode changed";
  if (instance_ && next.job.device_loops == prepared_.job.device_loops) {
    ASSIGN_OR_RETURN(refusal, instance_->Update(next.job));
  }
  v1::Updated updated;
  if (refusal) {
    ASSIGN_OR_RETURN(instance_, backend_.Instantiate(next.job));
    updated.set_path(v1::Updated::REBUILT);
    updated.set_cause(*refusal);
  }
  ++(refusal ? instantiations_ : updates_);
  wanted_mode_ = wanted;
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

absl::StatusOr<v1::Result> Executable::Replay(ReplayObserver& observer) {
  ASSIGN_OR_RETURN(v1::Result result, RunReplay(prepared_, *instance_, queue_, observer));
  result.set_backend(backend_.info().backend);
  result.set_instantiations(instantiations_);
  result.set_updates(updates_);
  return result;
}

absl::Status Executable::Interrupt() const {
  return backend_.Signal(prepared_.state->address + offsetof(kernels::Control, stop));
}

}  // namespace reprise

#include "server/runtime/instantiate/choose.h"

#include <utility>

namespace reprise {

absl::StatusOr<Chosen> Choose(const DeviceInfo& device, Queue& queue,
                              const std::shared_ptr<const Plan>& general, const Binding& binding,
                              LoopMode mode, const Chosen& before) {
  ASSIGN_OR_RETURN(Layouts layouts, ChooseLayouts(device, queue, *general, binding));
  const bool same_graph = general == before.general;
  const auto is_no_extent = [](const Symbol& input) { return !input.extent; };
  if (same_graph && mode == before.mode && layouts.variant == before.layouts.variant &&
      binding.sizes.dims == before.sizes.dims &&
      SameSizes(*general->program, binding.sizes, before.sizes, is_no_extent)) {
    return Chosen{general, mode, binding.sizes, std::move(layouts), before.choice};
  }
  ASSIGN_OR_RETURN(Choice choice,
                   ChoosePlan(general, layouts.variant, mode, binding.sizes, device.limits));
  if (same_graph && choice.plan->variant == before.plan().variant) choice.plan = before.choice.plan;
  return Chosen{general, mode, binding.sizes, std::move(layouts), std::move(choice)};
}

}  // namespace reprise

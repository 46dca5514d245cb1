// The step after Bind: chooses the variant of a graph's plan that suits the arguments.
#pragma once

#include <memory>

#include "server/backend/backend.h"
#include "server/compiler/tune/choose.h"
#include "server/runtime/instantiate/binding.h"
#include "server/runtime/layouts.h"

namespace reprise {

struct Chosen {
  // What it was chosen for.
  std::shared_ptr<const Plan> general;  // the plan for any arguments
  LoopMode mode = LoopMode::kAuto;
  Sizes sizes;

  Layouts layouts;
  Choice choice;

  const Plan& plan() const { return *choice.plan; }
};

// If the graph and the variant are those of `before`, so is the pointer to the plan.
absl::StatusOr<Chosen> Choose(const DeviceInfo& device, Queue& queue,
                              const std::shared_ptr<const Plan>& general, const Binding& binding,
                              LoopMode mode, const Chosen& before);

}  // namespace reprise

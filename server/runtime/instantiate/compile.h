// The step after Allocate: turns the chosen plan into code for the device.
#pragma once

#include <map>
#include <memory>

#include "server/backend/backend.h"
#include "server/runtime/instantiate/choose.h"

namespace reprise {

struct Compiled {
  std::shared_ptr<const Plan> plan;
  std::shared_ptr<const Source> source;
  std::shared_ptr<const Code> code;
  std::map<const Member*, std::shared_ptr<const Task>> tasks;  // of the library calls
};

// The source and code are those of `before` if the plan is.
absl::StatusOr<Compiled> Compile(Backend& backend, const Chosen& chosen, const Compiled& before);

}  // namespace reprise

// Runs an executable's set-ups whenever their inputs have changed, and keeps their results.
#pragma once

#include <map>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "server/backend/backend.h"
#include "server/compiler/ir/array/program.h"
#include "server/runtime/instantiate/binding.h"

namespace reprise {

// For one thread at a time, and one queue.
class SetUps {
 public:
  // Adds the results of each set-up whose inputs are among `arguments`, or else in `before`. It
  // forgets those that the program lacks.
  absl::Status AddResults(Queue& queue, const DeviceInfo& device, const Program& program,
                          const Binding& before, std::vector<Argument>& arguments);
  // What they have taken since this was last asked.
  double TakeSeconds() { return std::exchange(seconds_, 0); }

 private:
  class State;
  std::map<std::string, std::shared_ptr<State>> states_;
  double seconds_ = 0;
};

}  // namespace reprise

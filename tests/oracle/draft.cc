#include "tests/oracle/draft.h"

#include "tests/oracle/inputs.h"

namespace reprise::oracle {

Draft::Draft(uint64_t seed) {
  program_.seed = seed;
  for (const Setting& setting : kSettings) settled_.emplace_back(program_, setting);
}

bool Draft::Attempt(const std::function<void()>& edit,
                    const std::function<bool(const Runs&)>& wanted) const {
  try {
    edit();
    const Runs runs = Run();
    return !wanted || wanted(runs);
  } catch (const Fault&) {
    return false;
  } catch (const Unsuitable&) {
    return false;
  }
}

void Draft::Settle() {
  settled_ = Run();
  settled_nodes_ = program_.nodes.size();
}

Draft::Runs Draft::Run() const {
  Runs runs;
  for (const Interpreter& start : settled_) {
    runs.push_back(start);
    for (size_t i = settled_nodes_; i < program_.nodes.size(); ++i) {
      runs.back().Run(program_.nodes[i]);
    }
  }
  return runs;
}

}  // namespace reprise::oracle

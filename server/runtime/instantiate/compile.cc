#include "server/runtime/instantiate/compile.h"

#include <utility>

namespace reprise {

absl::StatusOr<Compiled> Compile(Backend& backend, const Chosen& chosen, const Compiled& before) {
  Compiled out = {chosen.choice.plan, before.source, before.code, {}};
  for (const BasicBlock& basic_block : out.plan->basic_blocks) {
    for (const Member& member : basic_block.group) {
      const LibraryCall& call = member.call();
      auto task = backend.Prepare(*call.callee, chosen.sizes);
      RETURN_IF_ERROR(Within(call.place, task.status()));
      out.tasks[&member] = *std::move(task);
    }
  }
  if (out.plan == before.plan) return out;
  ASSIGN_OR_RETURN(Source source, Emit(*out.plan, backend.info().target));
  ASSIGN_OR_RETURN(out.code, backend.Compile(source));
  out.source = std::make_shared<const Source>(std::move(source));
  return out;
}

}  // namespace reprise

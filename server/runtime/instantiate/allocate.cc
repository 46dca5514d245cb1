#include "server/runtime/instantiate/allocate.h"

#include <memory>
#include <utility>

namespace reprise {

absl::StatusOr<Allocated> Allocate(Queue& queue, const Chosen& chosen, Binding binding) {
  const Plan& plan = chosen.plan();
  Allocated out = {std::move(binding), {}};
  for (auto& [name, bound] : out.binding.buffers) {
    if (bound.buffer) continue;
    const Symbol& symbol = plan.symbols[plan.program->inputs.at(name)];
    std::vector<int64_t> shape = chosen.sizes.Of(symbol.shape);
    if (symbol.complex) shape.pop_back();
    absl::StatusOr<std::shared_ptr<Buffer>> made =
        Buffer::Create(queue, symbol.element(), std::move(shape));
    RETURN_IF_ERROR(Within("buffer " + Quoted(name), made.status()));
    bound.buffer = *std::move(made);
  }
  for (int id : plan.parts) {
    const Symbol& part = plan.symbols[id];
    SparsePattern& pattern = *out.BufferOf(plan.symbols[part.matrix]).pattern();
    ASSIGN_OR_RETURN(out.rows[id], pattern.Rows(queue, IsOfTranspose(part.part)));
  }
  return out;
}

}  // namespace reprise

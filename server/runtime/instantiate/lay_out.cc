#include "server/runtime/instantiate/lay_out.h"

#include <map>
#include <utility>

#include "server/compiler/tune/cost.h"
#include "server/runtime/instantiate/kernel_arguments.h"
#include "server/runtime/instantiate/scratch.h"

namespace reprise {
namespace {

// By unit, with no shared memory yet.
std::vector<Launch> ShapeLaunches(const DeviceLimits& limits, const Sizes& sizes,
                                  const Compiled& compiled, const LaidOut& before) {
  const Plan& plan = *compiled.plan;
  std::vector<Launch> launches;
  if (compiled.plan == before.job.plan &&
      SameSizes(*plan.program, sizes, before.sizes,
                [](const Symbol& input) { return IsFloat(input.type); })) {
    launches = before.job.launches;
    for (Launch& launch : launches) launch.shared_bytes = 0;
    return launches;
  }
  for (const Unit& unit : plan.units) {
    const auto resident = [&](int threads) {
      return compiled.code->ResidentBlocks(launches.size(), threads);
    };
    launches.push_back(plan.variant.resident ? PlanRegionLaunch(plan, unit, sizes, limits)
                                             : PlanLaunch(plan, plan.stages[unit.first_stage],
                                                          sizes, limits, resident));
  }
  return launches;
}

// Neither the state nor the scratch holds anything from one replay to the next.
absl::StatusOr<Memory> Reuse(Queue& queue, const Memory& old, int64_t bytes) {
  return old && old->bytes == bytes ? old : queue.Allocate(bytes);
}

// By unit.
std::vector<std::vector<uint64_t>> ArgumentsOf(const Source& source, const JobArguments& values) {
  std::vector<std::vector<uint64_t>> arguments(values.launches.size());
  for (size_t unit = 0; unit < arguments.size(); ++unit) {
    arguments[unit].reserve(source.arguments[unit].size());
    for (const KernelArgument& argument : source.arguments[unit])
      arguments[unit].push_back(values.ValueOf(argument, values.launches[unit]));
  }
  return arguments;
}

std::map<const Member*, PlacedTask> PlaceTasks(const Compiled& compiled,
                                               const JobArguments& values) {
  std::map<const Member*, PlacedTask> placed;
  for (const auto& [member, task] : compiled.tasks) {
    CallAddresses addresses;
    for (int id : member->call().reads) addresses.reads.push_back(values.AddressOf(id));
    for (int id : member->call().writes) addresses.writes.push_back(values.AddressOf(id));
    if (member->scratch != kNone)
      addresses.scratch = values.scratch_address + values.scratch.calls.at(member);
    placed[member] = {task, std::move(addresses)};
  }
  return placed;
}

std::vector<LaidOut::Return> ReturnsOf(const Plan& plan, const JobArguments& values) {
  std::vector<LaidOut::Return> returns;
  for (const auto& [id, swap] : plan.swaps) {
    if (plan.symbols[id].role != Symbol::kBuffer) continue;
    returns.push_back({plan.homes.at(swap.parity), values.AddressOf(swap.partner),
                       values.allocated.BufferOf(plan.symbols[id]).values()});
  }
  return returns;
}

}  // namespace

absl::StatusOr<LaidOut> LayOut(const DeviceLimits& limits, Queue& queue,
                               std::chrono::nanoseconds time_slice, const Chosen& chosen,
                               const Allocated& allocated, const Compiled& compiled,
                               const LaidOut& before) {
  const Plan& plan = chosen.plan();
  std::vector<Launch> launches = ShapeLaunches(limits, chosen.sizes, compiled, before);
  const auto kept = LayOutShared(chosen, *compiled.code, launches);
  ASSIGN_OR_RETURN(const Memory state,
                   Reuse(queue, before.state, plan.state_words * sizeof(uint64_t)));
  ASSIGN_OR_RETURN(ScratchLayout layout, LayOutScratch(chosen, compiled, launches));
  ASSIGN_OR_RETURN(const Memory scratch, Reuse(queue, before.scratch, layout.bytes));
  const JobArguments values = {chosen, allocated,      launches,        layout,
                               kept,   state->address, scratch->address};
  Job job = {.plan = compiled.plan,
             .source = compiled.source,
             .code = compiled.code,
             .device_loops = chosen.choice.device_loops,
             .begin_arguments = {state->address, static_cast<uint64_t>(time_slice.count()),
                                 scratch->address + layout.slots,
                                 static_cast<uint64_t>(layout.slot_words)},
             .launches = launches,
             .arguments = ArgumentsOf(*compiled.source, values),
             .tasks = PlaceTasks(compiled, values)};
  std::vector<LaidOut::Return> returns = ReturnsOf(plan, values);
  return LaidOut{chosen.sizes,      std::move(job), state, scratch, std::move(layout.temporaries),
                 std::move(returns)};
}

}  // namespace reprise

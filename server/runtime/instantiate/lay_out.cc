#include "server/runtime/instantiate/lay_out.h"

#include <algorithm>
#include <map>
#include <numeric>
#include <utility>

#include "server/compiler/tune/cost.h"
#include "server/runtime/calls.h"
#include "server/runtime/instantiate/kernel_arguments.h"

namespace reprise {
namespace {

// Whether the sizes are the same, and all parameters but those that may differ.
template <typename Allowed>
bool SameSizes(const Program& program, const Sizes& a, const Sizes& b, Allowed may_differ) {
  for (const auto& [name, id] : program.inputs) {
    if (a.values[id] != b.values[id] && !may_differ(program.symbols[id])) return false;
  }
  return a.dims == b.dims;
}

absl::Status Choose(const DeviceInfo& device, Queue& queue, const PreparedJob& before,
                    PreparedJob& next) {
  ASSIGN_OR_RETURN(next.layouts, ChooseLayouts(device, queue, *next.general, next.binding));
  const bool same_graph = next.general == before.general;
  if (same_graph && next.mode == before.mode && next.resident_refused == before.resident_refused &&
      next.layouts.variant == before.layouts.variant &&
      SameSizes(
          *next.general->program, next.binding.sizes, before.binding.sizes,
          [](const Symbol& input) { return input.role == Symbol::kParam && !input.extent; })) {
    next.choice = before.choice;
    return absl::OkStatus();
  }
  const LoopMode mode =
      next.mode == LoopMode::kAuto && next.resident_refused ? LoopMode::kWhile : next.mode;
  ASSIGN_OR_RETURN(next.choice, ChoosePlan(next.general, next.layouts.variant, mode,
                                           next.binding.sizes, device.limits));
  if (same_graph && next.choice.plan->variant == before.choice.plan->variant)
    next.choice.plan = before.choice.plan;
  return absl::OkStatus();
}

class JobBuilder {
 public:
  JobBuilder(Backend& backend, Queue& queue, PreparedJob& out)
      : backend_(backend),
        queue_(queue),
        out_(out),
        plan_(*out.job.plan),
        sizes_(out.binding.sizes) {}

  absl::Status Run(std::chrono::nanoseconds time_slice, const PreparedJob& before) {
    RETURN_IF_ERROR(PrepareBuffers());
    RETURN_IF_ERROR(PrepareExternals());
    RETURN_IF_ERROR(PrepareCode(before));
    PrepareLaunches(before);
    const auto kept = LayOutShared(out_);
    ASSIGN_OR_RETURN(out_.state, Reuse(before.state, plan_.state_words * sizeof(uint64_t)));
    ASSIGN_OR_RETURN(const ScratchLayout scratch, LayOutScratch(out_, sort_bytes_));
    ASSIGN_OR_RETURN(out_.scratch, Reuse(before.scratch, scratch.bytes));
    const JobArguments values = {out_, rows_, scratch, kept};
    Job& job = out_.job;
    job.begin_arguments = {out_.state->address, static_cast<uint64_t>(time_slice.count()),
                           out_.scratch->address + scratch.slots,
                           static_cast<uint64_t>(scratch.slot_words)};
    for (size_t unit = 0; unit < plan_.units.size(); ++unit) {
      std::vector<uint64_t>& arguments = job.arguments.emplace_back();
      for (const KernelArgument& argument : job.source->arguments[unit])
        arguments.push_back(values.ValueOf(argument, job.launches[unit]));
    }
    for (auto& [member, external] : job.externals) {
      PlaceExternal(
          member->external(), [&](int id) { return values.AddressOf(id); },
          out_.scratch->address + sort_places_[member], external);
    }
    for (const auto& [id, swap] : plan_.swaps) {
      if (plan_.symbols[id].role == Symbol::kBuffer)
        out_.returns.push_back({plan_.homes.at(swap.parity), values.AddressOf(swap.partner),
                                out_.BufferOf(id).values()});
    }
    return absl::OkStatus();
  }

 private:
  // Neither the state nor the scratch holds anything between replays.
  absl::StatusOr<Memory> Reuse(const Memory& old, int64_t bytes) {
    return old && old->bytes == bytes ? old : queue_.Allocate(bytes);
  }

  absl::Status PrepareBuffers() {
    for (auto& [name, bound] : out_.binding.buffers) {
      const int id = plan_.program->inputs.at(name);
      const Symbol& symbol = plan_.symbols[id];

      if (bound.buffer) continue;
      absl::StatusOr<std::shared_ptr<Buffer>> made =
          Buffer::Create(queue_, symbol.type, sizes_.Of(symbol.shape));
      RETURN_IF_ERROR(Within("buffer " + Quoted(name), made.status()));
      bound.buffer = *std::move(made);
    }
    for (int id : plan_.parts) {
      const Symbol& part = plan_.symbols[id];
      ASSIGN_OR_RETURN(rows_[id], out_.BufferOf(part.matrix)
                                      .pattern()
                                      ->Rows(queue_, part.part >= Part::kTransposedOffsets));
    }
    return absl::OkStatus();
  }

  absl::Status PrepareExternals() {
    constexpr int64_t kAlignment = 256;
    for (const BasicBlock& basic_block : plan_.basic_blocks) {
      std::vector<int64_t> starts(basic_block.group.size() +
                                  1);  // by Member::scratch; sizes at first
      for (const Member& member : basic_block.group) {
        ExternalJob& job = out_.job.externals[&member];
        ASSIGN_OR_RETURN(job, PrepareExternal(backend_, plan_, member.external(), sizes_));
        if (member.scratch == kNone) continue;
        const absl::StatusOr<int64_t> bytes = backend_.SortScratchBytes(std::get<SortJob>(job));
        RETURN_IF_ERROR(Within(member.external().place, bytes.status()));
        starts[member.scratch] =
            std::max(starts[member.scratch], (*bytes + kAlignment - 1) / kAlignment * kAlignment);
      }
      std::exclusive_scan(starts.begin(), starts.end(), starts.begin(), int64_t{0});
      sort_bytes_ = std::max(sort_bytes_, starts.back());
      for (const Member& member : basic_block.group) {
        if (member.scratch != kNone) sort_places_[&member] = starts[member.scratch];
      }
    }
    return absl::OkStatus();
  }

  absl::Status PrepareCode(const PreparedJob& before) {
    Job& job = out_.job;
    if (job.plan == before.job.plan) {
      job.source = before.job.source;
      job.code = before.job.code;
      return absl::OkStatus();
    }
    ASSIGN_OR_RETURN(Source source, Emit(plan_, backend_.info().target));
    ASSIGN_OR_RETURN(job.code, backend_.Compile(source));
    job.source = std::make_shared<const Source>(std::move(source));
    return absl::OkStatus();
  }

  void PrepareLaunches(const PreparedJob& before) {
    Job& job = out_.job;
    if (job.plan == before.job.plan &&
        SameSizes(*plan_.program, sizes_, before.binding.sizes,
                  [](const Symbol& input) { return IsFloat(input.type); })) {
      job.launches = before.job.launches;
      for (Launch& launch : job.launches) launch.shared_bytes = 0;
      return;
    }
    const DeviceLimits& limits = backend_.info().limits;
    for (const Unit& unit : plan_.units) {
      const auto resident = [&](int threads) {
        return job.code->ResidentBlocks(job.launches.size(), threads);
      };
      job.launches.push_back(
          plan_.variant.resident
              ? PlanRegionLaunch(plan_, unit, sizes_, limits)
              : PlanLaunch(plan_, plan_.stages[unit.first_stage], sizes_, limits, resident));
    }
  }

  Backend& backend_;
  Queue& queue_;
  PreparedJob& out_;
  const Plan& plan_;
  const Sizes& sizes_;
  int64_t sort_bytes_ = 0;
  std::map<const Member*, int64_t> sort_places_;  // in the scratch
  std::map<int, const DeviceRows*> rows_;         // by part
};

}  // namespace

absl::Status PrepareJob(Backend& backend, Queue& queue, std::chrono::nanoseconds time_slice,
                        const PreparedJob& before, PreparedJob& next) {
  RETURN_IF_ERROR(Choose(backend.info(), queue, before, next));
  next.job.plan = next.choice.plan;
  next.job.device_loops = next.choice.device_loops;
  return JobBuilder(backend, queue, next).Run(time_slice, before);
}

}  // namespace reprise

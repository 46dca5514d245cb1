#include "server/backend/job.h"

#include <algorithm>
#include <map>
#include <utility>

#include "server/backend/externals.h"

namespace reprise {
namespace {

constexpr int64_t kAlignment = 256;
constexpr int64_t kPartialBytes = 16;  // the largest state of a reducer

class JobBuilder {
 public:
  JobBuilder(Backend& backend, Queue& queue, PreparedJob& out)
      : backend_(backend),
        queue_(queue),
        out_(out),
        plan_(*out.job.plan),
        sizes_(out.binding.sizes) {}

  absl::Status Run(const PreparedJob& before) {
    RETURN_IF_ERROR(PrepareBuffers());
    RETURN_IF_ERROR(PrepareExternals());
    RETURN_IF_ERROR(PrepareCode(before));
    Job& job = out_.job;
    for (int stage = 0; stage < std::ssize(plan_.stages); ++stage) {
      job.launches.push_back(
          PlanLaunch(plan_, plan_.stages[stage], sizes_, backend_.info().limits,
                     [&](int threads) { return job.code->ResidentBlocks(stage, threads); }));
    }
    ASSIGN_OR_RETURN(out_.state, Reuse(before.state, plan_.state_words * sizeof(uint64_t)));
    ASSIGN_OR_RETURN(const int64_t scratch_bytes, LayOutScratch());
    ASSIGN_OR_RETURN(out_.scratch, Reuse(before.scratch, scratch_bytes));
    for (int stage = 0; stage < std::ssize(plan_.stages); ++stage) {
      std::vector<uint64_t>& words = job.words.emplace_back();
      for (const Word& word : job.source->arguments[stage]) words.push_back(ValueOf(word, stage));
    }
    for (auto& [segment, external] : job.externals) {
      PlaceExternal(
          *plan_.segments[segment].external, [this](int id) { return AddressOf(id); },
          out_.scratch->address, external);
    }
    return absl::OkStatus();
  }

 private:
  Buffer& BufferOf(int symbol) const {
    return *out_.binding.buffers.find(plan_.symbols[symbol].name)->second.buffer;
  }

  // Neither the state nor the scratch holds anything between replays.
  absl::StatusOr<Memory> Reuse(const Memory& old, int64_t bytes) {
    return old && old->bytes == bytes ? old : queue_.Allocate(bytes);
  }

  absl::Status PrepareBuffers() {
    for (auto& [name, bound] : out_.binding.buffers) {
      const int id = plan_.program->inputs.at(name);
      const Symbol& symbol = plan_.symbols[id];
      if (symbol.sparse() && bound.buffer->pattern()->wide()) out_.wide.insert(id);
      if (bound.buffer) continue;
      absl::StatusOr<std::shared_ptr<Buffer>> made =
          Buffer::Create(queue_, symbol.type, sizes_.Of(symbol.shape));
      RETURN_IF_ERROR(Within("buffer " + Quoted(name), made.status()));
      bound.buffer = *std::move(made);
    }
    for (int id : plan_.parts) {
      const Symbol& part = plan_.symbols[id];
      ASSIGN_OR_RETURN(
          rows_[id],
          BufferOf(part.matrix).pattern()->Rows(queue_, part.part >= Part::kTransposedOffsets));
    }
    return absl::OkStatus();
  }

  absl::Status PrepareExternals() {
    for (int segment = 0; segment < std::ssize(plan_.segments); ++segment) {
      if (plan_.segments[segment].external == nullptr) continue;
      ExternalJob& job = out_.job.externals[segment];
      ASSIGN_OR_RETURN(job,
                       PrepareExternal(backend_, plan_, *plan_.segments[segment].external, sizes_));
      if (const auto* sort = std::get_if<SortJob>(&job)) {
        const absl::StatusOr<int64_t> bytes = backend_.SortScratchBytes(*sort);
        if (!bytes.ok()) return Within(plan_.segments[segment].external->place, bytes.status());
        sort_bytes_ = std::max(sort_bytes_, *bytes);
      }
    }
    return absl::OkStatus();
  }

  absl::Status PrepareCode(const PreparedJob& before) {
    Job& job = out_.job;
    if (job.plan == before.job.plan && out_.wide == before.wide) {
      job.source = before.job.source;
      job.code = before.job.code;
      return absl::OkStatus();
    }
    ASSIGN_OR_RETURN(Source source, Emit(plan_, backend_.info().target, out_.wide));
    ASSIGN_OR_RETURN(job.code, backend_.Compile(source));
    job.source = std::make_shared<const Source>(std::move(source));
    return absl::OkStatus();
  }

  absl::StatusOr<int64_t> LayOutScratch() {
    int64_t end = 0;
    const auto take = [&](int64_t bytes) {
      return std::exchange(end, end + (bytes + kAlignment - 1) / kAlignment * kAlignment);
    };
    take(sort_bytes_);  // sorts run one at a time, so all use the start
    for (const auto& [id, owner] : plan_.storage) {
      if (id == owner)
        temporaries_[id] =
            take(sizes_.Elements(plan_.symbols[id].shape) * SizeOf(plan_.symbols[id].type));
      RETURN_IF_ERROR(Within("the temporaries", CheckedBytes({end}, Type::kU8).status()));
    }
    for (size_t stage = 0; stage < plan_.stages.size(); ++stage) {
      for (const Sweep& sweep : plan_.stages[stage].sweeps) {
        for (const Op& op : sweep.ops) {
          if (op.kind == Op::kReduce || op.kind == Op::kTotals)
            partials_[op.result] = take(out_.job.launches[stage].blocks * kPartialBytes);
        }
      }
    }
    return end;
  }

  uint64_t AddressOf(int id) const {
    const Symbol& symbol = plan_.symbols[id];
    if (plan_.homes.contains(id))
      return out_.state->address + plan_.homes.at(id) * sizeof(uint64_t);
    if (symbol.role == Symbol::kTemporary)
      return out_.scratch->address + temporaries_.at(plan_.storage.at(id));
    if (symbol.role == Symbol::kBuffer) return BufferOf(id).values().address;
    switch (symbol.part) {
      case Part::kValues:
        return BufferOf(symbol.matrix).values().address;
      case Part::kOffsets:
      case Part::kTransposedOffsets:
        return rows_.at(id)->offsets->address;
      case Part::kTransposedOrder:
        return rows_.at(id)->order->address;
      default:
        return rows_.at(id)->columns->address;
    }
  }

  uint64_t ValueOf(const Word& word, int stage) const {
    switch (word.kind) {
      case Word::kState:
        return out_.state->address;
      case Word::kArray:
        return AddressOf(word.id);
      case Word::kHost:
        return *sizes_.values[word.id];
      case Word::kDim:
        return *sizes_.dims[word.id];
      case Word::kPartials:
        return out_.scratch->address + partials_.at(word.id);
      case Word::kBlocks:
        return out_.job.launches[word.id].blocks;
      case Word::kLanes:
        return out_.job.launches[stage].lanes[word.id];
      case Word::kLongRows:
        return rows_.at(word.id)->long_rows->address;
      case Word::kLongCount:
        return rows_.at(word.id)->long_rows->bytes / sizeof(int64_t);
      case Word::kLongThreshold:
        return rows_.at(word.id)->threshold;
      case Word::kConditional:
        break;
    }
    return 0;
  }

  Backend& backend_;
  Queue& queue_;
  PreparedJob& out_;
  const Plan& plan_;
  const Sizes& sizes_;
  int64_t sort_bytes_ = 0;
  std::map<int, const DeviceRows*> rows_;  // by part
  std::map<int, int64_t> temporaries_;     // offsets into the scratch, by symbol
  std::map<int, int64_t> partials_;        // the same, by value
};

}  // namespace

absl::StatusOr<PreparedJob> PrepareJob(Backend& backend, Queue& queue,
                                       std::shared_ptr<const Plan> plan, Binding binding,
                                       JobOptions options, const PreparedJob& before) {
  PreparedJob prepared;
  prepared.job.plan = std::move(plan);
  prepared.job.device_loops = options.device_loops;
  prepared.binding = std::move(binding);
  RETURN_IF_ERROR(JobBuilder(backend, queue, prepared).Run(before));
  prepared.job.begin_words = {prepared.state->address,
                              static_cast<uint64_t>(options.slice.count())};
  return prepared;
}

}  // namespace reprise

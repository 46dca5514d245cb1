#include "server/runtime/calls.h"

#include <utility>

namespace reprise {
namespace {

absl::StatusOr<ExternalJob> PrepareSort(const Plan& plan, const External& external,
                                        const Sort& sort, const Sizes& sizes) {
  SortJob job;
  for (int id : external.writes) {
    const Symbol& symbol = plan.symbols[id];
    job.rows = *sizes.dims[symbol.shape[0]];
    job.columns.push_back(
        {0, sizes.Elements({symbol.shape.begin() + 1, symbol.shape.end()}) * SizeOf(symbol.type)});
  }
  for (const Sort::Key& key : sort.keys) {
    RETURN_IF_ERROR(key.CheckInside(plan.symbols[external.writes[key.column]].name,
                                    job.columns[key.column].row_bytes));
    job.keys.push_back({key.column, key.type, key.byte_offset, key.descending});
  }
  job.begin_bit = sort.begin_bit;
  job.end_bit = sort.end_bit;
  return job;
}

absl::StatusOr<unsigned> SizeIn(std::string_view field, const ExprPtr& expr, const Sizes& sizes,
                                int64_t least, int64_t most) {
  const std::optional<int64_t> size = EvaluateOnHost(expr, sizes.values);
  if (!size) return Invalid(field, " overflows or divides by zero");
  if (*size < least || *size > most)
    return Invalid(field, " is ", *size, ", but must be from ", least, " to ", most);
  return *size;
}

absl::Status PrepareArguments(const Kernel& kernel, const Sizes& sizes, KernelJob& job) {
  const std::vector<size_t>& wanted = job.kernel->parameter_bytes;
  if (wanted.size() != kernel.args.size()) {
    return Invalid(Quoted(kernel.entry), " takes ", wanted.size(),
                   wanted.size() == 1 ? " argument" : " arguments", ", but the node gives ",
                   kernel.args.size());
  }
  for (const Kernel::Arg& arg : kernel.args) {
    const size_t k = job.arguments.size();
    if (std::cmp_not_equal(wanted[k], SizeOf(arg.type))) {
      return Invalid("argument ", k + 1, " of ", Quoted(kernel.entry), " has ", wanted[k],
                     " bytes, but the node gives ", arg.value ? NameOf(arg.type) : "a pointer",
                     ", which has ", SizeOf(arg.type), arg.value ? "; set its `type`" : "");
    }
    const std::optional<Number> value =
        arg.value ? EvaluateNumber(arg.value, sizes.values) : Number(0.0);
    if (!value) return Invalid("argument ", k + 1, " overflows or divides by zero");
    const std::optional<uint64_t> bits = Encode(*value, arg.type);
    if (!bits)
      return Invalid("argument ", k + 1, " is ", ToString(*value), ", which does not fit ",
                     NameOf(arg.type));
    job.arguments.push_back(*bits);
  }
  return absl::OkStatus();
}

absl::StatusOr<ExternalJob> PrepareKernel(Backend& backend, const Plan& plan, const Kernel& kernel,
                                          const Sizes& sizes) {
  // CUDA's limits, which are the same on every device since compute capability 3.0.
  constexpr std::array<int64_t, 3> kMostBlocks = {0x7fffffff, 65535, 65535};
  constexpr std::array<int64_t, 3> kMostThreads = {1024, 1024, 64};
  KernelJob job;
  for (int axis = 0; axis < 3; ++axis) {
    ASSIGN_OR_RETURN(job.grid[axis],
                     SizeIn("grid", kernel.grid[axis], sizes, 0, kMostBlocks[axis]));
    ASSIGN_OR_RETURN(job.block[axis],
                     SizeIn("block", kernel.block[axis], sizes, 1, kMostThreads[axis]));
  }
  ASSIGN_OR_RETURN(job.shared_bytes,
                   SizeIn("shared_bytes", kernel.shared_bytes, sizes, 0, 0x7fffffff));
  auto loaded =
      backend.LoadKernel(plan.program->modules.at(kernel.module), kernel.entry, job.shared_bytes);
  if (!loaded.ok()) return Within("module " + Quoted(kernel.module), loaded.status());
  job.kernel = *std::move(loaded);
  if (const int64_t threads = int64_t{job.block[0]} * job.block[1] * job.block[2];
      threads > job.kernel->most_threads) {
    return Invalid("a block has ", threads, " threads, but ", Quoted(kernel.entry),
                   " can have at most ", job.kernel->most_threads);
  }
  RETURN_IF_ERROR(PrepareArguments(kernel, sizes, job));
  return job;
}

}  // namespace

absl::StatusOr<ExternalJob> PrepareExternal(Backend& backend, const Plan& plan,
                                            const External& external, const Sizes& sizes) {
  const auto* sort = std::get_if<Sort>(&external.what);
  absl::StatusOr<ExternalJob> job =
      sort != nullptr ? PrepareSort(plan, external, *sort, sizes)
                      : PrepareKernel(backend, plan, std::get<Kernel>(external.what), sizes);
  return job.ok() ? job : Within(external.place, job.status());
}

void PlaceExternal(const External& external, const std::function<uint64_t(int)>& address_of,
                   uint64_t scratch, ExternalJob& job) {
  if (auto* sort = std::get_if<SortJob>(&job)) {
    for (size_t k = 0; k < sort->columns.size(); ++k)
      sort->columns[k].address = address_of(external.writes[k]);
    sort->scratch = scratch;
    return;
  }
  const std::vector<Kernel::Arg>& args = std::get<Kernel>(external.what).args;
  for (size_t k = 0; k < args.size(); ++k) {
    if (args[k].symbol != kNone) std::get<KernelJob>(job).arguments[k] = address_of(args[k].symbol);
  }
}

}  // namespace reprise

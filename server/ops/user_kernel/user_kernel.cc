#include "server/ops/user_kernel/user_kernel.h"

#include <algorithm>
#include <cstdint>
#include <optional>
#include <utility>

#include "server/backend/cuda/chain.h"
#include "server/ops/user_kernel/cuda.h"

namespace reprise {
namespace {

struct LaunchShape {
  cuda::Chain::Size grid = {};  // may be empty
  cuda::Chain::Size block = {};
  unsigned shared_bytes = 0;
};

struct KernelArg {
  UserKernel::Arg::Kind kind;
  uint64_t bits;  // of a scalar, in the low end
};

class KernelTask : public CudaTask {
 public:
  KernelTask(cuda::LoadedKernel kernel, const LaunchShape& shape, std::vector<KernelArg> args)
      : kernel_(std::move(kernel)), shape_(shape), args_(std::move(args)) {}

  absl::Status Append(cuda::Chain& chain, const CallAddresses& addresses) const override {
    if (std::ranges::count(shape_.grid, 0) > 0) return absl::OkStatus();
    const uint64_t* read = addresses.reads.data();
    const uint64_t* written = addresses.writes.data();
    std::vector<void*> pointers;
    pointers.reserve(args_.size());
    for (const KernelArg& arg : args_) {
      const uint64_t* value = arg.kind == UserKernel::Arg::kRead      ? read++
                              : arg.kind == UserKernel::Arg::kWritten ? written++
                                                                      : &arg.bits;
      pointers.push_back(const_cast<uint64_t*>(value));
    }
    return chain.AddKernel(kernel_.function, shape_.grid, shape_.block, shape_.shared_bytes,
                           pointers.data());
  }

 private:
  const cuda::LoadedKernel kernel_;
  const LaunchShape shape_;
  const std::vector<KernelArg> args_;
};

absl::StatusOr<unsigned> SizeIn(std::string_view field, const ExprPtr& expr, const Sizes& sizes,
                                int64_t least, int64_t most) {
  const std::optional<int64_t> size = EvaluateOnHost(expr, sizes.values);
  if (!size) return Invalid(field, " overflows or divides by zero");
  if (*size < least || *size > most)
    return Invalid(field, " is ", *size, ", but must be from ", least, " to ", most);
  return *size;
}

absl::StatusOr<LaunchShape> ShapeOf(const UserKernel& kernel, const Sizes& sizes) {
  // CUDA's limits, which are the same on every device since compute capability 3.0.
  constexpr std::array<int64_t, 3> kMostBlocks = {0x7fffffff, 65535, 65535};
  constexpr std::array<int64_t, 3> kMostThreads = {1024, 1024, 64};
  LaunchShape shape = {.grid = {1, 1, 1}, .block = {1, 1, 1}};
  for (int axis = 0; axis < 3; ++axis) {
    if (kernel.grid[axis]) {
      ASSIGN_OR_RETURN(shape.grid[axis],
                       SizeIn("grid", kernel.grid[axis], sizes, 0, kMostBlocks[axis]));
    }
    if (kernel.block[axis]) {
      ASSIGN_OR_RETURN(shape.block[axis],
                       SizeIn("block", kernel.block[axis], sizes, 1, kMostThreads[axis]));
    }
  }
  if (kernel.shared_bytes) {
    ASSIGN_OR_RETURN(shape.shared_bytes,
                     SizeIn("shared_bytes", kernel.shared_bytes, sizes, 0, 0x7fffffff));
  }
  return shape;
}

// `wanted` has the bytes of each of the kernel's parameters.
absl::StatusOr<std::vector<KernelArg>> ArgumentsOf(const UserKernel& kernel, const Sizes& sizes,
                                                   const std::vector<size_t>& wanted) {
  if (wanted.size() != kernel.args.size()) {
    return Invalid(Quoted(kernel.entry), " takes ", wanted.size(),
                   wanted.size() == 1 ? " argument" : " arguments", ", but the node gives ",
                   kernel.args.size());
  }
  std::vector<KernelArg> args;
  for (const UserKernel::Arg& arg : kernel.args) {
    const size_t k = args.size();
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
    args.push_back({arg.kind, *bits});
  }
  return args;
}

}  // namespace

std::string UserKernel::Describe() const {
  return absl::StrCat("launch ", Quoted(entry), " of module ", Quoted(module->name));
}

absl::StatusOr<std::shared_ptr<const CpuTask>> UserKernel::ForCpu(const Sizes& sizes) const {
  RETURN_IF_ERROR(ShapeOf(*this, sizes).status());
  return Within("module " + Quoted(module->name),
                absl::UnimplementedError(
                    "a kernel node needs the CUDA back end, and this daemon runs on the CPU"));
}

absl::StatusOr<std::shared_ptr<const CudaTask>> UserKernel::ForCuda(const Sizes& sizes,
                                                                    cuda::Toolkit& toolkit) const {
  ASSIGN_OR_RETURN(const LaunchShape shape, ShapeOf(*this, sizes));
  absl::StatusOr<cuda::LoadedKernel> loaded =
      cuda::LoadUserKernel(toolkit, *module, entry, shape.shared_bytes);
  if (!loaded.ok()) return Within("module " + Quoted(module->name), loaded.status());
  if (const int64_t threads = int64_t{shape.block[0]} * shape.block[1] * shape.block[2];
      threads > loaded->most_threads) {
    return Invalid("a block has ", threads, " threads, but ", Quoted(entry), " can have at most ",
                   loaded->most_threads);
  }
  ASSIGN_OR_RETURN(std::vector<KernelArg> values,
                   ArgumentsOf(*this, sizes, loaded->parameter_bytes));
  return std::make_shared<const KernelTask>(*std::move(loaded), shape, std::move(values));
}

}  // namespace reprise

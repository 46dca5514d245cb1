// A checked `kernel` node: one launch of a client's own CUDA kernel.
#pragma once

#include <array>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "server/backend/operation.h"
#include "server/compiler/ir/host_eval.h"

namespace reprise {

struct UserModule {
  std::string name;
  std::string code;
  bool is_source;  // else an image that the driver loads: PTX or a cubin
};

// Its expressions are evaluated on the host.
struct UserKernel : Operation {
  struct Arg {
    // An array is passed by address: the next of those that the call reads, or writes.
    enum Kind { kRead, kWritten, kScalar };
    Kind kind;
    ExprPtr value = {};  // of a scalar, which is passed as a `type`
    Type type = Type::kU64;
  };

  std::string_view Name() const override { return "kernel"; }
  std::string Describe() const override;
  // Always fails.
  absl::StatusOr<std::shared_ptr<const CpuTask>> ForCpu(const Sizes& sizes) const override;
  absl::StatusOr<std::shared_ptr<const CudaTask>> ForCuda(const Sizes& sizes,
                                                          cuda::Toolkit& toolkit) const override;

  std::shared_ptr<const UserModule> module;
  std::string entry;
  std::array<ExprPtr, 3> grid;   // null for an axis that the node leaves out
  std::array<ExprPtr, 3> block;  // likewise
  ExprPtr shared_bytes;          // null for none
  std::vector<Arg> args;
};

}  // namespace reprise

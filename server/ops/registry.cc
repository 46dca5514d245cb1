#include "server/ops/registry.h"

#include <map>

#include "server/ops/dense/dense.h"
#include "server/ops/fft/fft.h"
#include "server/ops/preconditioners/hierarchy.h"
#include "server/ops/preconditioners/incomplete.h"
#include "server/ops/sort/check.h"
#include "server/ops/user_kernel/check.h"

namespace reprise {
namespace {

// Hands each node to the operation of its kind.
class Registry : public ProgramLibrary {
 public:
  Registry(const DeviceLimits& device, Tuning tuning) : device_(device), tuning_(tuning) {
    by_kind_[v1::Node::kSort] = NewSortLibrary();
    by_kind_[v1::Node::kKernel] = NewUserKernelLibrary();
  }

  absl::Status Declare(Scope& scope, const v1::Graph& graph, const SourceMap& source) override {
    for (const auto& [kind, library] : by_kind_)
      RETURN_IF_ERROR(library->Declare(scope, graph, source));
    return absl::OkStatus();
  }

  absl::StatusOr<LibraryCall> CheckCall(Scope& scope, const v1::Node& node) override {
    const auto found = by_kind_.find(node.kind_case());
    if (found == by_kind_.end())
      return absl::InternalError("no operation is registered for this kind of node");
    return found->second->CheckCall(scope, node);
  }

  // A call ends a resident kernel, so on a GPU it must spare more than on a CPU.
  Reach ReachOf(std::string_view routine) const override {
    const bool fft = routine == "fft";
    const bool present =
        !device_.gpu() ||
        (fft ? device_.fft : device_.solver && routine != "eigh" && routine != "svd");
    if (!present || tuning_ == Tuning::kNone) return {};
    // The points of all transforms together, or the shorter side of a matrix.
    const int64_t size = fft ? (device_.gpu() ? 4096 : 32) : (device_.gpu() ? 32 : 8);
    return {tuning_ == Tuning::kAll ? 0 : size, device_.gpu() && !fft ? 8 : INT64_MAX};
  }

  std::shared_ptr<const Callee> Routine(std::string_view name,
                                        const std::vector<Symbol>& arrays) const override {
    const std::shared_ptr<const Operation> fft = NewFft(name, arrays);
    return fft ? fft : NewFactorisation(name, arrays);
  }

  std::shared_ptr<const Callee> SetUpNamed(std::string_view name) const override {
    if (name == "amg") return NewHierarchy();
    return name == "ilu" || name == "ic" ? NewIncompleteFactors(name == "ic") : nullptr;
  }

 private:
  const DeviceLimits device_;
  const Tuning tuning_;
  std::map<v1::Node::KindCase, std::unique_ptr<Library>> by_kind_;
};

}  // namespace

std::unique_ptr<ProgramLibrary> NewLibrary(const DeviceLimits& device, Tuning tuning) {
  return std::make_unique<Registry>(device, tuning);
}

}  // namespace reprise

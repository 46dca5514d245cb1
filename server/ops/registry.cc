#include "server/ops/registry.h"

#include <map>

#include "server/ops/sort/check.h"
#include "server/ops/user_kernel/check.h"

namespace reprise {
namespace {

// Hands each node to the operation of its kind.
class Registry : public Library {
 public:
  Registry() {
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

 private:
  std::map<v1::Node::KindCase, std::unique_ptr<Library>> by_kind_;
};

}  // namespace

std::unique_ptr<Library> NewLibrary() { return std::make_unique<Registry>(); }

}  // namespace reprise

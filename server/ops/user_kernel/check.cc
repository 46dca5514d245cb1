#include "server/ops/user_kernel/check.h"

#include <functional>
#include <map>
#include <ranges>
#include <string>
#include <tuple>
#include <utility>

#include "server/base/suggest.h"
#include "server/compiler/check/declarations.h"
#include "server/compiler/check/fields.h"
#include "server/compiler/ir/budget.h"
#include "server/compiler/ir/host_eval.h"
#include "server/compiler/ir/limits.h"
#include "server/ops/user_kernel/user_kernel.h"

namespace reprise {
namespace {

absl::StatusOr<UserKernel::Arg> CheckArg(Scope& scope, const v1::Kernel::Arg& proto,
                                         LibraryCall& call) {
  using Arg = UserKernel::Arg;
  if (proto.has_scalar()) {
    Arg arg = {Arg::kScalar};
    ASSIGN_OR_RETURN(arg.value, CheckHostValue(scope, "scalar", proto.scalar(), /*integer=*/false,
                                               "; pass a scalar of the device with `read`"));
    ASSIGN_OR_RETURN(arg.type,
                     proto.has_type() ? TypeFromProto(proto.type()) : TypeOfHostNumber(arg.value));
    return arg;
  }
  if (proto.kind_case() == v1::Kernel::Arg::KIND_NOT_SET)
    return Invalid("it needs one of read, write, read_write and scalar");
  if (proto.has_type()) return Invalid("only a scalar has a type");
  const bool written = !proto.has_read();
  const auto& name = !written            ? proto.read()
                     : proto.has_write() ? proto.write()
                                         : proto.read_write();
  ASSIGN_OR_RETURN(const int symbol, CheckArrayField(scope, "array", name, written));
  (written ? call.writes : call.reads).push_back(symbol);
  return Arg{written ? Arg::kWritten : Arg::kRead};
}

absl::Status CheckLaunchShape(Scope& scope, const v1::Kernel& proto, UserKernel& kernel) {
  for (auto [field, texts, sizes] : {std::tuple("grid", &proto.grid(), &kernel.grid),
                                     {"block", &proto.block(), &kernel.block}}) {
    if (texts->empty() || texts->size() > 3)
      return Invalid(field, " needs 1 to 3 sizes, not ", texts->size());
    for (int axis = 0; axis < texts->size(); ++axis) {
      ASSIGN_OR_RETURN((*sizes)[axis],
                       CheckHostValue(scope, field, (*texts)[axis], /*integer=*/true));
    }
  }
  if (proto.shared_bytes().empty()) return absl::OkStatus();
  ASSIGN_OR_RETURN(kernel.shared_bytes,
                   CheckHostValue(scope, "shared_bytes", proto.shared_bytes(), /*integer=*/true));
  return absl::OkStatus();
}

class UserKernelLibrary : public Library {
 public:
  absl::Status Declare(Scope& scope, const v1::Graph& graph, const SourceMap& source) override {
    modules_.clear();
    for (const v1::Module& proto : graph.modules()) {
      scope.MoveTo(absl::StrCat(source.Locate(absl::StrCat("modules[", modules_.size(), "]")),
                                "module ", Quoted(proto.name())));
      if (proto.has_file())
        return Invalid(
            "the client must send the contents of a module's file; the daemon opens none");
      const auto& code = proto.has_cuda_source() ? proto.cuda_source()
                         : proto.has_ptx()       ? proto.ptx()
                                                 : proto.cubin();
      Budget::Spend(code.size() / 16);
      Budget::Hold(code.size() + proto.name().size());
      if (code.empty()) return Invalid("it needs cuda_source, ptx, cubin or file");
      auto module = std::make_shared<const UserModule>(std::string(proto.name()), std::string(code),
                                                       proto.has_cuda_source());
      if (!modules_.emplace(proto.name(), std::move(module)).second)
        return Invalid("an earlier module has the same name");
    }
    return absl::OkStatus();
  }

  absl::StatusOr<LibraryCall> CheckCall(Scope& scope, const v1::Node& node) override {
    const v1::Kernel& proto = node.kernel();
    const auto module = modules_.find(proto.module());
    if (module == modules_.end()) {
      return Invalid("there is no module ", Quoted(proto.module()),
                     DidYouMean(proto.module(), std::views::keys(modules_)));
    }
    if (proto.entry().empty()) return Invalid("a kernel needs an entry");
    if (proto.args_size() > kMaxOperands)
      return Invalid("it has more arguments than the limit of ", kMaxOperands);
    auto kernel = std::make_shared<UserKernel>();
    kernel->module = module->second;
    kernel->entry = proto.entry();
    RETURN_IF_ERROR(CheckLaunchShape(scope, proto, *kernel));
    LibraryCall call = {.place = scope.place(), .unchecked = true};
    for (const v1::Kernel::Arg& arg : proto.args()) {
      const absl::StatusOr<UserKernel::Arg> checked = CheckArg(scope, arg, call);
      if (!checked.ok())
        return Within(absl::StrCat("argument ", kernel->args.size() + 1), checked.status());
      kernel->args.push_back(*checked);
    }
    call.callee = std::move(kernel);
    return call;
  }

 private:
  std::map<std::string, std::shared_ptr<const UserModule>, std::less<>> modules_;
};

}  // namespace

std::unique_ptr<Library> NewUserKernelLibrary() { return std::make_unique<UserKernelLibrary>(); }

}  // namespace reprise

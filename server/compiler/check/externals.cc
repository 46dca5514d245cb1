#include "server/compiler/check/externals.h"

#include <algorithm>
#include <ranges>
#include <utility>

#include "server/base/suggest.h"
#include "server/compiler/check/declarations.h"
#include "server/compiler/check/expressions.h"
#include "server/compiler/check/statements.h"
#include "server/compiler/ir/budget.h"
#include "server/compiler/ir/host_eval.h"

namespace reprise {
namespace {

// The position of `name` among the sort's columns, which it joins if it is new.
absl::StatusOr<int> AddColumn(Scope& scope, std::string_view field, std::string_view name,
                              External& sort) {
  ASSIGN_OR_RETURN(const Operand array, CheckNamedArray(scope, field, name, true));
  if (array.shape.empty())
    return Invalid(field, " ", Quoted(name), " is a scalar, which has no rows");
  if (!sort.writes.empty()) {
    const Symbol& first = scope.program.symbols[sort.writes[0]];
    RETURN_IF_ERROR(scope.RequireEqual({first.shape[0]}, first.name, {array.shape[0]}, name));
  }
  const int column = std::ranges::find(sort.writes, array.expr->id) - sort.writes.begin();
  if (column == std::ssize(sort.writes)) sort.writes.push_back(array.expr->id);
  return column;
}

absl::StatusOr<Sort::Key> CheckKey(Scope& scope, const v1::Sort::Key& proto, External& sort) {
  ASSIGN_OR_RETURN(const int column, AddColumn(scope, "key", proto.buffer(), sort));
  const Symbol& symbol = scope.program.symbols[sort.writes[column]];
  if (!v1::Sort::Order_IsValid(proto.order()))
    return Invalid("there is no order number ", static_cast<int>(proto.order()));
  Sort::Key key = {column, symbol.type == Type::kBool ? Type::kU8 : symbol.type,
                   proto.byte_offset(), proto.order() == v1::Sort::DESCENDING};
  if (symbol.shape.size() == 2 && symbol.type == Type::kU8) {
    if (!proto.has_type())
      return Invalid("key ", Quoted(symbol.name), " is a field of a record, so it needs a type");
    ASSIGN_OR_RETURN(key.type, TypeFromProto(proto.type()));
    const ExprPtr& row = scope.program.dims[symbol.shape[1]].expr;
    if (row->kind == Expr::kConstant) {
      RETURN_IF_ERROR(key.CheckInside(symbol.name, row->bits));
    }
  } else if (symbol.shape.size() != 1 || key.byte_offset != 0 ||
             (proto.has_type() && static_cast<Type>(proto.type()) != key.type)) {
    return Invalid("key ", Quoted(symbol.name), " is ", NameOf(symbol.type), " ",
                   scope.Describe(symbol.shape),
                   "; a key is a buffer with one axis, or a field (type, byte_offset) of a U8 "
                   "buffer with two");
  }
  return key;
}

absl::StatusOr<ExprPtr> CheckHostValue(Scope& scope, std::string_view field, std::string_view text,
                                       bool integer) {
  const auto check = [&]() -> absl::StatusOr<ExprPtr> {
    ASSIGN_OR_RETURN(const Syntax syntax, ParseExpression(text));
    ASSIGN_OR_RETURN(const Operand value, CheckScalar(scope, syntax));
    if (integer ? IsHostInteger(value.expr) : IsHostNumber(value.expr)) return value.expr;
    return Invalid("it must be ", integer ? "integer " : "", "arithmetic on parameters and extents",
                   integer ? "" : "; pass a scalar of the device with `read`");
  };
  absl::StatusOr<ExprPtr> value = check();
  return value.ok() ? value : Within(absl::StrCat(field, " ", Excerpt(text)), value.status());
}

absl::StatusOr<Kernel::Arg> CheckArg(Scope& scope, const v1::Kernel::Arg& proto, External& kernel) {
  Kernel::Arg arg;
  if (proto.has_scalar()) {
    ASSIGN_OR_RETURN(arg.value, CheckHostValue(scope, "scalar", proto.scalar(), false));
    ASSIGN_OR_RETURN(arg.type, proto.has_type() ? TypeFromProto(proto.type()) : arg.value->type);
    return arg;
  }
  if (proto.kind_case() == v1::Kernel::Arg::KIND_NOT_SET)
    return Invalid("it needs one of read, write, read_write and scalar");
  if (proto.has_type()) return Invalid("only a scalar has a type");
  const auto& name = proto.has_read()    ? proto.read()
                     : proto.has_write() ? proto.write()
                                         : proto.read_write();
  ASSIGN_OR_RETURN(const Operand array, CheckNamedArray(scope, "array", name, !proto.has_read()));
  arg.symbol = array.expr->id;
  (proto.has_read() ? kernel.reads : kernel.writes).push_back(arg.symbol);
  return arg;
}

}  // namespace

absl::Status CheckModules(Scope& scope, const v1::Graph& graph, const SourceMap& source) {
  for (const v1::Module& proto : graph.modules()) {
    auto& modules = scope.program.modules;
    scope.MoveTo(absl::StrCat(source.Locate(absl::StrCat("modules[", modules.size(), "]")),
                              "module ", Quoted(proto.name())));
    if (proto.has_file())
      return Invalid("the client must send the contents of a module's file; the daemon opens none");
    const std::string code(proto.has_cuda_source() ? proto.cuda_source()
                           : proto.has_ptx()       ? proto.ptx()
                                                   : proto.cubin());
    Budget::Spend(code.size() / 16);
    Budget::Hold(code.size() + proto.name().size());
    if (code.empty()) return Invalid("it needs cuda_source, ptx, cubin or file");
    if (!modules.emplace(proto.name(), Module{code, proto.has_cuda_source()}).second)
      return Invalid("an earlier module has the same name");
  }
  return absl::OkStatus();
}

absl::StatusOr<External> CheckSort(Scope& scope, const v1::Sort& proto) {
  if (proto.keys().empty()) return Invalid("a sort needs keys");
  if (proto.keys_size() + proto.values_size() > kMaxOperands)
    return Invalid("it has more keys and values than the limit of ", kMaxOperands);
  External external = {.place = scope.place()};
  Sort sort;
  uint32_t bits = 0;
  for (const v1::Sort::Key& key : proto.keys()) {
    ASSIGN_OR_RETURN(sort.keys.emplace_back(), CheckKey(scope, key, external));
    bits += 8 * SizeOf(sort.keys.back().type);
  }
  for (const auto& name : proto.values())
    RETURN_IF_ERROR(AddColumn(scope, "value", name, external).status());
  const uint32_t end = proto.has_end_bit() ? proto.end_bit() : bits;
  if (end > bits || proto.begin_bit() > end) {
    return Invalid("the bit range [", proto.begin_bit(), ", ", end, ") is ",
                   end > bits || proto.begin_bit() > bits
                       ? absl::StrCat("outside the ", bits, " bits of the key")
                       : "backwards");
  }
  sort.begin_bit = proto.begin_bit();
  sort.end_bit = end;
  external.what = std::move(sort);
  return external;
}

absl::StatusOr<External> CheckKernel(Scope& scope, const v1::Kernel& proto) {
  Kernel kernel = {.module = std::string(proto.module()), .entry = std::string(proto.entry())};
  if (!scope.program.modules.contains(kernel.module)) {
    return Invalid("there is no module ", Quoted(kernel.module),
                   DidYouMean(kernel.module, std::views::keys(scope.program.modules)));
  }
  if (kernel.entry.empty()) return Invalid("a kernel needs an entry");
  if (proto.args_size() > kMaxOperands)
    return Invalid("it has more arguments than the limit of ", kMaxOperands);
  for (auto [field, texts, sizes] : {std::tuple("grid", &proto.grid(), &kernel.grid),
                                     {"block", &proto.block(), &kernel.block}}) {
    if (texts->empty() || texts->size() > 3)
      return Invalid(field, " needs 1 to 3 sizes, not ", texts->size());
    for (int axis = 0; axis < 3; ++axis) {
      ASSIGN_OR_RETURN((*sizes)[axis], axis < texts->size()
                                           ? CheckHostValue(scope, field, (*texts)[axis], true)
                                           : Integer(1));
    }
  }
  ASSIGN_OR_RETURN(kernel.shared_bytes,
                   proto.shared_bytes().empty()
                       ? Integer(0)
                       : CheckHostValue(scope, "shared_bytes", proto.shared_bytes(), true));
  External external = {.place = scope.place()};
  for (const v1::Kernel::Arg& arg : proto.args()) {
    const absl::StatusOr<Kernel::Arg> checked = CheckArg(scope, arg, external);
    if (!checked.ok())
      return Within(absl::StrCat("argument ", kernel.args.size() + 1), checked.status());
    kernel.args.push_back(*checked);
  }
  external.what = std::move(kernel);
  scope.program.has_kernels = true;
  return external;
}

}  // namespace reprise

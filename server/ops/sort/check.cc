#include "server/ops/sort/check.h"

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string_view>
#include <utility>

#include "server/compiler/check/declarations.h"
#include "server/compiler/check/fields.h"
#include "server/compiler/ir/host_eval.h"
#include "server/compiler/ir/limits.h"
#include "server/ops/sort/sort.h"

namespace reprise {
namespace {

// The position of `name` among the sort's columns, which it joins if it is new.
absl::StatusOr<int> AddColumn(Scope& scope, std::string_view field, std::string_view name,
                              LibraryCall& call) {
  ASSIGN_OR_RETURN(const int id, CheckArrayField(scope, field, name, /*written=*/true));
  const Shape& shape = scope.program.symbols[id].shape;
  if (shape.empty()) return Invalid(field, " ", Quoted(name), " is a scalar, which has no rows");
  if (!call.writes.empty()) {
    const Symbol& first = scope.program.symbols[call.writes[0]];
    RETURN_IF_ERROR(scope.RequireEqual({first.shape[0]}, first.name, {shape[0]}, name));
  }
  const int column = std::ranges::find(call.writes, id) - call.writes.begin();
  if (column == std::ssize(call.writes)) call.writes.push_back(id);
  return column;
}

absl::StatusOr<SortJob::Key> CheckKey(Scope& scope, const v1::Sort::Key& proto, LibraryCall& call) {
  ASSIGN_OR_RETURN(const int column, AddColumn(scope, "key", proto.buffer(), call));
  const Symbol& symbol = scope.program.symbols[call.writes[column]];
  if (!v1::Sort::Order_IsValid(proto.order()))
    return Invalid("there is no order number ", static_cast<int>(proto.order()));
  SortJob::Key key = {column, symbol.type == Type::kBool ? Type::kU8 : symbol.type,
                      proto.byte_offset(), proto.order() == v1::Sort::DESCENDING};
  if (symbol.shape.size() == 2 && symbol.type == Type::kU8) {
    if (!proto.has_type())
      return Invalid("key ", Quoted(symbol.name), " is a field of a record, so it needs a type");
    ASSIGN_OR_RETURN(key.type, TypeFromProto(proto.type()));
    if (const std::optional<int64_t> row_bytes =
            ConstantInteger(scope.program.dims[symbol.shape[1]].expr)) {
      RETURN_IF_ERROR(RequireInsideRow(key, symbol.name, *row_bytes));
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

class SortLibrary : public Library {
 public:
  absl::Status Declare(Scope&, const v1::Graph&, const SourceMap&) override {
    return absl::OkStatus();
  }

  absl::StatusOr<LibraryCall> CheckCall(Scope& scope, const v1::Node& node) override {
    const v1::Sort& proto = node.sort();
    if (proto.keys().empty()) return Invalid("a sort needs keys");
    if (proto.keys_size() + proto.values_size() > kMaxOperands)
      return Invalid("it has more keys and values than the limit of ", kMaxOperands);
    LibraryCall call = {.place = scope.place(), .needs_scratch = true};
    auto sort = std::make_shared<Sort>();
    uint32_t bits = 0;
    for (const v1::Sort::Key& key : proto.keys()) {
      ASSIGN_OR_RETURN(sort->keys.emplace_back(), CheckKey(scope, key, call));
      bits += 8 * SizeOf(sort->keys.back().type);
    }
    for (const auto& name : proto.values())
      RETURN_IF_ERROR(AddColumn(scope, "value", name, call).status());
    const uint32_t end = proto.has_end_bit() ? proto.end_bit() : bits;
    if (end > bits || proto.begin_bit() > end) {
      return Invalid("the bit range [", proto.begin_bit(), ", ", end, ") is ",
                     end > bits || proto.begin_bit() > bits
                         ? absl::StrCat("outside the ", bits, " bits of the key")
                         : "backwards");
    }
    sort->begin_bit = proto.begin_bit();
    sort->end_bit = end;
    for (int id : call.writes) {
      const Symbol& symbol = scope.program.symbols[id];
      sort->columns.push_back({symbol.name, symbol.type, symbol.shape});
    }
    call.callee = std::move(sort);
    return call;
  }
};

}  // namespace

std::unique_ptr<Library> NewSortLibrary() { return std::make_unique<SortLibrary>(); }

}  // namespace reprise

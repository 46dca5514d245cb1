#include "server/compiler/check/declarations.h"

#include <utility>

#include "server/compiler/check/expressions/expressions.h"

namespace reprise {
namespace {

absl::Status DeclareExtents(Scope& scope, const Syntax& syntax) {
  for (const Syntax& child : syntax.children) RETURN_IF_ERROR(DeclareExtents(scope, child));
  if (syntax.kind != Syntax::kName) return absl::OkStatus();
  std::optional<int> id = scope.Find(syntax.token);
  if (!id) {
    ASSIGN_OR_RETURN(
        id, scope.Declare(
                {.name = std::string(syntax.token), .role = Symbol::kExtent, .type = Type::kI64}));
  }
  Symbol& symbol = scope.program.symbols[*id];
  if (symbol.role == Symbol::kBuffer)
    return Invalid(Quoted(syntax.token), " is a buffer, so it cannot be an extent");
  symbol.extent = true;
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<int> CheckDim(Scope& scope, std::string_view text) {
  ASSIGN_OR_RETURN(const Syntax syntax, ParseExpression(text));
  RETURN_IF_ERROR(DeclareExtents(scope, syntax));
  ASSIGN_OR_RETURN(const ArrayPtr checked, CheckInteger(scope, syntax));
  const ExprPtr size = scope.HostInteger(checked);
  if (!size) {
    return Invalid(
        "a shape may use only integers, extents, + - * // % ** & | ^ << >>, abs, minimum and "
        "maximum");
  }
  const std::string excerpt = Excerpt(syntax.text);
  return scope.InternDim(size, excerpt.substr(1, excerpt.size() - 2));
}

void AddAxisOfParts(Scope& scope, int id) {
  if (scope.program.symbols[id].complex)
    scope.program.symbols[id].shape.push_back(scope.InternDim(Integer(2), "2"));
}

void AddParts(Scope& scope, int id) {
  const Symbol matrix = scope.program.symbols[id];
  const int nonzeros =
      scope.Add({.name = matrix.name + ".nnz", .role = Symbol::kExtent, .type = Type::kI64});
  const int entries =
      scope.InternDim(Leaf(Expr::kHost, Type::kI64, nonzeros), matrix.name + ".nnz");
  const auto offsets = [&](int axis) {
    const Dim dim = scope.program.dims[matrix.shape[axis]];
    return scope.InternDim(Call(Function::kAdd, Type::kI64, {dim.expr, Integer(1)}),
                           dim.text + " + 1");
  };
  const int row_offsets = offsets(0);
  const int column_offsets = offsets(1);
  std::vector<Symbol>& symbols = scope.program.symbols;
  symbols[id].nonzeros = nonzeros;
  symbols[id].first_part = symbols.size();
  for (int part = 0; part < kPartCount; ++part) scope.Add({.name = matrix.name});
  const auto define = [&](Part part, const char* suffix, int dim) {
    symbols[symbols[id].PartSymbol(part)] = {
        .name = matrix.name + suffix,
        .role = Symbol::kPart,
        .type = part == Part::kValues ? matrix.type : Type::kI64,
        .shape = {dim},
        .matrix = id,
        .part = part};
  };
  define(Part::kValues, ".data", entries);
  symbols[symbols[id].PartSymbol(Part::kValues)].complex = matrix.complex;
  AddAxisOfParts(scope, symbols[id].PartSymbol(Part::kValues));
  define(Part::kOffsets, ".indptr", row_offsets);
  define(Part::kColumns, ".indices", entries);
  define(Part::kTransposedOffsets, ".T.indptr", column_offsets);
  define(Part::kTransposedColumns, ".T.indices", entries);
  define(Part::kTransposedOrder, ".T.order", entries);
}

absl::StatusOr<Type> TypeFromProto(int type) {
  if (!v1::Type_IsValid(type)) return Invalid("there is no type number ", type);
  if (ElementType::Of(type).complex)
    return Invalid("only a buffer can have the type ", NameOf(ElementType::Of(type)));
  if (type > v1::U8)
    return Invalid("only programs take the type ", NameOf(static_cast<Type>(type)));
  return static_cast<Type>(type);
}

absl::Status CheckDeclarations(Scope& scope, const v1::Graph& graph, const SourceMap& source) {
  for (int k = 0; k < graph.params_size(); ++k) {
    const v1::Param& param = graph.params(k);
    scope.MoveTo(absl::StrCat(source.Locate(absl::StrCat("params[", k, "]")), "parameter ",
                              Quoted(param.name())));
    if (!param.has_f64() && !param.has_i64()) return Invalid("it needs a default in f64 or i64");
    RETURN_IF_ERROR(
        scope
            .Declare({.name = std::string(param.name()),
                      .role = Symbol::kParam,
                      .type = param.has_f64() ? Type::kF64 : Type::kI64,
                      .value = param.has_f64() ? Number(param.f64()) : Number(param.i64())})
            .status());
  }
  for (int k = 0; k < graph.buffers_size(); ++k) {
    const v1::Buffer& buffer = graph.buffers(k);
    scope.MoveTo(absl::StrCat(source.Locate(absl::StrCat("buffers[", k, "]")), "buffer ",
                              Quoted(buffer.name())));
    if (buffer.shape_size() > kMaxRank)
      return Invalid("it has ", buffer.shape_size(), " axes, and the limit is ", kMaxRank);
    if (buffer.sparse() && buffer.shape_size() != 2) return Invalid("a sparse matrix has 2 axes");
    const bool complex = buffer.type() == v1::C128 || buffer.type() == v1::C64;
    ASSIGN_OR_RETURN(const Type type,
                     complex ? ElementType::Of(buffer.type()).type : TypeFromProto(buffer.type()));
    ASSIGN_OR_RETURN(const int id,
                     scope.Declare({.name = std::string(buffer.name()),
                                    .role = Symbol::kBuffer,
                                    .type = type,
                                    .complex = complex,
                                    .required = buffer.required() || buffer.sparse()}));
    for (const auto& text : buffer.shape()) {
      const absl::StatusOr<int> dim = CheckDim(scope, text);
      if (!dim.ok()) return Within(absl::StrCat("shape ", Excerpt(text)), dim.status());
      scope.program.symbols[id].shape.push_back(*dim);
    }
    buffer.sparse() ? AddParts(scope, id) : AddAxisOfParts(scope, id);
  }
  return absl::OkStatus();
}

}  // namespace reprise

#include "server/compiler/python/entry.h"

#include <algorithm>
#include <bit>
#include <ranges>

#include "server/base/suggest.h"
#include "server/compiler/check/declarations.h"
#include "server/compiler/ir/limits.h"
#include "server/compiler/python/arrays/conversions.h"
#include "server/compiler/python/arrays/memory.h"

namespace reprise::python {
namespace {

// "F64" for `F64` and for `reprise.F64`.
std::string_view LastName(const Tree& tree) {
  return tree.kind == Tree::kName || tree.kind == Tree::kAttribute ? std::string_view(tree.text)
                                                                   : "";
}

std::optional<ElementType> AnnotatedType(std::string_view name) {
  if (name == "Sparse") return ElementType{Type::kF64};
  for (int type = 0; type <= v1::Type_MAX; ++type) {
    if (name == (type == v1::BOOL ? "Bool" : NameOf(ElementType::Of(type))))
      return ElementType::Of(type);
  }
  return std::nullopt;
}

// A name need not be one that a description could have.
int AddInput(Tracer& t, const Symbol& symbol) {
  if (t.program.inputs.contains(symbol.name)) t.Refuse(Quoted(symbol.name), " names two things");
  const absl::StatusOr<int> declared = t.scope.Declare(symbol);
  return declared.ok() ? *declared : t.program.inputs[symbol.name] = t.scope.Add(symbol);
}

}  // namespace

void Announce(const Program& program, int id, v1::Signature& signature) {
  const Symbol& symbol = program.symbols[id];
  v1::Buffer& buffer = *signature.add_buffers();
  buffer.set_name(symbol.name);
  buffer.set_type(static_cast<v1::Type>(symbol.element().code()));
  buffer.set_sparse(symbol.sparse());
  buffer.set_required(symbol.required);
  for (int dim : symbol.shape) buffer.add_shape(program.dims[dim].text);
  if (symbol.complex && !symbol.sparse()) buffer.mutable_shape()->RemoveLast();
}

Entry::Entry(Interpreter& interpreter, const std::string& module, const std::string& function,
             const Givens& givens, bool partial)
    : in_(interpreter),
      t_(interpreter.t),
      givens_(givens),
      partial_(partial),
      frame_(interpreter.Import(module)) {
  const auto found = frame_->names.find(function);
  if (found != frame_->names.end()) function_ = found->second->value;
  if (const Poison* poison = function_.As<Poison>()) throw Refusal{poison->why};
  if (!function_.Is<Closure>() || function_.As<Closure>()->frame->module->built_in)
    throw Refusal{absl::StrCat(frame_->module->label, " has no function ", Quoted(function),
                               DidYouMean(function, std::views::keys(frame_->names)))};
  const Closure& closure = *function_.As<Closure>();
  frame_ = closure.frame;
  t_.lines = {{frame_->module->label, tree().line + frame_->module->skipped_lines, tree().source}};
  signature_.set_name(function);
  signature_.set_program(true);
  for (size_t k = 0; k < closure.defaults->size(); ++k)
    Declare(tree()[0][k], (*closure.defaults)[k]);
  // Only now, since a size may name a later parameter.
  for (const auto& [id, index] : shapes_) {
    const Shape shape = AnnotatedShape((*index)[1]);
    t_.program.symbols[id].shape = shape;
    if (LastName((*index)[0]) == "Sparse" && shape.size() != 2)
      t_.Refuse("a sparse matrix has 2 axes");
    LastName((*index)[0]) == "Sparse" ? AddParts(t_.scope, id) : AddAxisOfParts(t_.scope, id);
    if (t_.program.symbols[id].shape.size() > kMaxAxes)
      t_.Refuse("a complex array has more axes than the limit of ", kMaxAxes - 1);
  }
  for (const auto& [name, value] : arguments_) {
    if (const int id = t_.program.inputs.at(name); t_.program.symbols[id].role == Symbol::kBuffer)
      Announce(t_.program, id, signature_);
  }
  for (const auto& [name, id] : t_.program.inputs) {
    const Symbol& symbol = t_.program.symbols[id];
    if (!partial_ && symbol.role == Symbol::kExtent && !symbol.extent && !givens_.contains(name) &&
        missing_.empty())
      missing_ = name;
  }
  SetValues(t_, givens_);
}

void Entry::Declare(const Tree& parameter, const Object& fallback) {
  const std::string& name = parameter.text;
  if (name.starts_with('*')) return;
  const Tree& annotation = parameter[1];
  const auto given = givens_.find(name);
  const Scalar* number = fallback.As<Scalar>();
  if (number != nullptr && (!number->value->Is<op::Constant>() || number->huge || !number->weak))
    number = nullptr;

  if (const std::optional<ElementType> type = annotation.kind == Tree::kSubscript
                                                  ? AnnotatedType(LastName(annotation[0]))
                                                  : std::nullopt) {
    shapes_.emplace_back(t_.program.symbols.size(), &annotation);
    DeclareArray(name, *type, LastName(annotation[0]) == "Sparse", /*annotated=*/true);
    // Zeros are not its default.
    t_.program.symbols[shapes_.back().first].required |= !fallback.Is<Unbound>();
    return;
  }
  if (LastName(annotation) == "Random") return DeclareRandom(name);
  const std::string_view kind =
      annotation.kind == Tree::kName ? std::string_view(annotation.text) : "";
  if ((kind == "int" || kind == "float" || kind == "bool") &&
      (number != nullptr || fallback.Is<Unbound>()))
    return DeclareNumber(name,
                         kind == "int"     ? Type::kI64
                         : kind == "float" ? Type::kF64
                                           : Type::kBool,
                         number);

  signature_.add_open(name);
  if (given != givens_.end() && !given->second.number) {
    DeclareArray(name, given->second.type, given->second.sparse, /*annotated=*/false);
  } else if (given != givens_.end()) {
    const bool truth = number != nullptr && number->type() == Type::kBool;
    DeclareNumber(name,
                  std::holds_alternative<double>(*given->second.number) ? Type::kF64
                  : truth                                               ? Type::kBool
                                                                        : Type::kI64,
                  number);
  } else if (number != nullptr) {
    DeclareNumber(name, number->type(), number);
  } else if (fallback.Is<Unbound>() && missing_.empty()) {
    missing_ = name;
  }
}

void Entry::DeclareNumber(const std::string& name, Type type, const Scalar* fallback) {
  Symbol symbol = {
      .name = name, .role = Symbol::kExtent, .type = type == Type::kF64 ? type : Type::kI64};
  // One without a default has no value until it is given one, like an extent.
  if (fallback != nullptr) {
    symbol.role = Symbol::kParam;
    symbol.value = Decode(fallback->value->As<op::Constant>()->bits, fallback->type());
  }
  v1::Param& param = *signature_.add_params();
  param.set_name(name);
  const uint64_t bits = Encode(symbol.value, symbol.type).value_or(0);
  type == Type::kF64 ? param.set_f64(std::bit_cast<double>(bits)) : param.set_i64(bits);
  const int id = AddInput(t_, symbol);
  arguments_.emplace_back(
      name, [this, id, type] { return WeakObject(Converted(t_, {t_.Whole(id)}, type)); });
}

void Entry::DeclareRandom(const std::string& name) {
  const int id = AddInput(t_, {.name = name,
                               .role = Symbol::kBuffer,
                               .type = Type::kU64,
                               .shape = {t_.ConstantDim(2)},
                               .written = true});
  arguments_.emplace_back(
      name, [this, id] { return in_.CallLibrary("_generator", "of_state", {ObjectIn(t_, id)}); });
}

void Entry::DeclareArray(const std::string& name, ElementType type, bool sparse, bool annotated) {
  const int id = AddInput(t_, {.name = name,
                               .role = Symbol::kBuffer,
                               .type = type.type,
                               .complex = type.complex,
                               .required = sparse || !annotated});
  const size_t rank =
      annotated ? 0 : givens_.at(name).shape.shape.size() - (type.complex && !sparse);
  for (size_t axis = 0; axis < rank; ++axis) {
    const std::string text = absl::StrCat(name, ".shape[", axis, "]");
    const bool one = givens_.at(name).shape.shape[axis] == 1;
    const int dim = one ? t_.ConstantDim(1)
                        : t_.DimOf(Linear::Term(AddInput(t_, {.name = text,
                                                              .role = Symbol::kExtent,
                                                              .type = Type::kI64,
                                                              .hidden = true,
                                                              .extent = true})));
    t_.program.symbols[id].shape.push_back(dim);
  }
  if (!annotated) sparse ? AddParts(t_.scope, id) : AddAxisOfParts(t_.scope, id);
  if (t_.program.symbols[id].shape.size() > kMaxAxes)
    t_.Refuse("a complex array has more axes than the limit of ", kMaxAxes - 1);
  arguments_.emplace_back(name, [this, id] { return in_.OfSymbol(id); });
}

Shape Entry::AnnotatedShape(const Tree& index) {
  const Object value = in_.EvaluateIn(frame_, index);
  Shape shape;
  for (const Object& size :
       Tagged(value, Tuple::kPlain) != nullptr ? in_.ItemsOf(value) : Objects{value}) {
    const absl::StatusOr<int> dim = size.Is<Text>() ? CheckDim(t_.scope, size.As<Text>()->value)
                                                    : t_.CheckedDim(IntegerOf(t_, size, "a size"));
    if (!dim.ok())
      t_.Refuse("the size ", Quoted(size.As<Text>()->value), ": ", dim.status().message());
    shape.push_back(*dim);
  }
  if (shape.size() > kMaxAxes) t_.Refuse("an array has more axes than the limit of ", kMaxAxes);
  return shape;
}

Object Entry::Call() {
  if (!missing_.empty())
    t_.RefuseAs(Refusal::kPastLimit, "missing input ", Quoted(missing_),
                ": bind a buffer to it, or give it a number");
  Keywords keywords;
  for (const auto& [name, value] : arguments_) keywords.emplace_back(name, value());
  const Line line = std::exchange(t_.lines, {}).front();
  // They are kept, so that a result can be found to be one of them.
  passed_ = keywords;
  Object value = in_.Call(function_, {}, std::move(keywords));
  t_.lines = {in_.last_return.file.empty() ? line : in_.last_return};
  return value;
}

}  // namespace reprise::python

#include "server/compiler/python/results.h"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "server/base/status.h"
#include "server/compiler/check/declarations.h"
#include "server/compiler/ir/limits.h"
#include "server/compiler/python/arrays/memory.h"

namespace reprise::python {
namespace {

// By position: the variable that every `return` of the function has there, or else nothing.
void FindNames(const Tree& tree, std::optional<std::vector<std::string>>& names) {
  if (tree.kind == Tree::kReturn) {
    std::vector<std::string> own;
    for (const Tree& value :
         tree[0].kind == Tree::kTuple ? std::span(tree[0].children) : std::span(&tree[0], 1))
      own.push_back(value.kind == Tree::kName && value.text != "None" && value.text != "True" &&
                            value.text != "False"
                        ? value.text
                        : "");
    if (std::ranges::count(tree[0].children, Tree::kStarred, &Tree::kind) > 0)
      own.assign(own.size(), "");
    own.resize(names.value_or(own).size());
    for (size_t k = 0; names && k < own.size(); ++k) own[k] = own[k] == (*names)[k] ? own[k] : "";
    names = own;
  }
  for (size_t k = 0; tree.kind != Tree::kFunction && k < tree.children.size(); ++k)
    FindNames(tree[k], names);
}

class Exporter {
 public:
  Exporter(Interpreter& interpreter, v1::Signature& signature)
      : in_(interpreter), t_(interpreter.t), signature_(signature) {}

  // `names` are those of the value's items, or of the value itself.
  nlohmann::json Export(const Object& given, std::span<const std::string> names, int depth) {
    t_.Spend();
    if (depth > kMaxNesting)
      t_.Refuse("the value returned is nested deeper than the limit of ", kMaxNesting);
    const Object value = in_.Definite(given, /*none_too=*/false);
    const std::string name = names.size() == 1 ? names[0] : "";
    if (depth == 0) reserved_ = names;
    if (value.Is<None>()) return nullptr;
    if (const Text* text = value.As<Text>(); text != nullptr && text->exact) return text->value;
    if (const Scalar* scalar = value.As<Scalar>();
        scalar != nullptr && scalar->when_weak && in_.for_python)
      return {{"if", OfScalar(scalar->when_weak, "")},
              {"then", Export(WeakObject(scalar->unrounded), {}, depth + 1)},
              {"else", Export({Scalar{scalar->value}}, {}, depth + 1)}};
    if (const Scalar* scalar = value.As<Scalar>())
      return {{"buffer", OfScalar(scalar->value, name)}, {"kind", KindOf(value)}};
    if (const NdArray* array = value.As<NdArray>()) return OfArray(*array, name);
    if (const Objects* halves = HalvesOf(value);
        halves != nullptr && !halves->at(0).Is<Selection>())
      return OfComplex(value, name);
    if (const Maybe* maybe = value.As<Maybe>()) {
      if (!in_.for_python)
        t_.Refuse(
            "it returns None on some paths and a value on others; return a value on all, or "
            "`raise`");
      nlohmann::json optional = {{"if", OfScalar(maybe->present, "")}};
      t_.If(maybe->present, [&] { optional["then"] = Export(*maybe->value, {}, depth + 1); });
      return optional;
    }
    const std::string kind(KindOf(value));
    if (kind != "tuple" && kind != "list" && kind != "dict")
      t_.Refuse("a program returns arrays and numbers, also in tuples, lists and dicts, but not ",
                Describe(t_, value), kind == "selection" ? "; return the array and the mask" : "");
    const Objects items = kind == "dict" ? PayloadOf(*value.As<Container>()) : *SequenceIn(value);
    nlohmann::json parts = nlohmann::json::array();
    for (size_t k = 0; k < items.size(); ++k)
      parts.push_back(Export(
          items[k],
          kind == "tuple" && names.size() == items.size() ? names.subspan(k, 1) : names.first(0),
          depth + 1));
    return {{kind, std::move(parts)}};
  }

 private:
  int NewBuffer(std::string name, Type type, const Shape& shape, bool complex = false) {
    const std::string wanted = name;
    for (; name.empty() || t_.program.inputs.contains(name) ||
           (name != wanted && std::ranges::count(reserved_, name) > 0);
         ++unnamed_)
      name = unnamed_ == 0 ? "result" : absl::StrCat("result", unnamed_);
    if (!wanted.empty() && name != wanted)
      t_.Warn(absl::StrCat(
          "the ", Quoted(wanted), " that it returns is the buffer ", Quoted(name),
          ", since the parameter keeps what it was given; to change that in place, write ", wanted,
          "[:] = ..."));
    const int id = t_.program.inputs[name] = t_.scope.Add({.name = name,
                                                           .role = Symbol::kBuffer,
                                                           .type = type,
                                                           .shape = t_.scope.BoundsOf(shape),
                                                           .complex = complex,
                                                           .hidden = true,
                                                           .written = true});
    AddAxisOfParts(t_.scope, id);
    if (t_.program.symbols[id].shape.size() > kMaxAxes)
      t_.Refuse("a complex array has more axes than the limit of ", kMaxAxes - 1);
    Announce(t_.program, id, signature_);
    return id;
  }

  std::string OfScalar(const ArrayPtr& value, const std::string& name) {
    const int id = NewBuffer(name, value->type, {});
    t_.Assign(t_.Whole(id), value);
    return t_.program.symbols[id].name;
  }

  nlohmann::json OfComplex(const Object& value, const std::string& name) {
    const NdArray real = AsArray(t_, HalvesOf(value)->at(0));
    const NdArray imaginary = AsArray(t_, HalvesOf(value)->at(1));
    nlohmann::json described = OfArray(real, name, &imaginary);
    if (KindOf(value) != "array") described["kind"] = KindOf(value);
    return described;
  }

  // With `imaginary`, the array is the other half.
  nlohmann::json OfArray(const NdArray& array, const std::string& name,
                         const NdArray* imaginary = nullptr) {
    const bool complex = imaginary != nullptr;
    const Object whole = complex ? ComplexObject(t_, {array}, {*imaginary}) : Object{array};
    const auto buffer_of = [&](const Storage& storage) {
      return complex ? t_.OwnerOf(storage.symbol) : storage.symbol;
    };
    const auto known = std::ranges::find_if(
        exported_, [&](const auto& earlier) { return AreIdentical(earlier.first, whole); });
    if (known != exported_.end()) return known->second;
    int id = buffer_of(*array.storage);
    if (t_.program.symbols[id].role != Symbol::kBuffer || !array.view->Is<op::Contents>()) {
      id = NewBuffer(name, array.type(), array.shape(), complex);
      const int first = complex ? t_.HalfOf(id) : id;
      t_.Assign(ArrayIn(t_, first, array.shape()).view, Read(t_, array));
      if (complex) t_.Assign(ArrayIn(t_, first + 1, array.shape()).view, Read(t_, *imaginary));
    }
    nlohmann::json described = {{"buffer", t_.program.symbols[id].name}, {"kind", "array"}};
    if (!t_.program.symbols[id].hidden) described["argument"] = true;
    if (t_.Varies(array.shape()) && !in_.for_python)
      t_.Refuse(
          "only a replay knows the size of the array that it returns; return the whole array, and "
          "the length beside it");
    for (size_t axis = 0; t_.Varies(array.shape()) && axis < array.shape().size(); ++axis)
      described["lengths"].push_back(OfScalar(t_.ArrayOf(t_.LengthOf(array.shape()[axis])), ""));
    // Under Python it may be an argument, as after `u, v = v, u`.
    for (const Storage::Sharer& sharer : array.storage->sharers) {
      const StoragePtr other = sharer.other.lock();
      if (!in_.for_python || !other || !sharer.alike || !array.view->Is<op::Contents>() ||
          t_.program.symbols[buffer_of(*other)].role != Symbol::kBuffer)
        continue;
      const nlohmann::json argument = {{"buffer", t_.program.symbols[buffer_of(*other)].name},
                                       {"kind", "array"}};
      described = {{"if", OfScalar(sharer.when, "")}, {"then", argument}, {"else", described}};
    }
    return in_.t.items == top_ ? exported_.emplace_back(whole, described).second : described;
  }

  Interpreter& in_;
  Tracer& t_;
  v1::Signature& signature_;
  const ItemsPtr top_ = t_.items;
  int unnamed_ = 0;
  std::span<const std::string> reserved_;
  std::vector<std::pair<Object, nlohmann::json>> exported_;
};

}  // namespace

void RunAndExport(Interpreter& interpreter, Entry& entry, v1::Signature& signature) {
  Object value;
  try {
    value = entry.Call();
  } catch (const NeverReturns&) {
    value = {None()};
  }
  for (const auto& [matrix, place] : interpreter.copied_matrices) {
    const std::vector<Symbol>& symbols = interpreter.t.program.symbols;
    if (symbols[symbols[matrix].PartSymbol(Part::kValues)].written)
      throw Refusal{place +
                    ": a sparse matrix whose data is written cannot also be scaled or added; scale "
                    "its product instead, as in 2 * (A @ x)"};
  }
  std::optional<std::vector<std::string>> names;
  FindNames(entry.tree()[1], names);
  signature.set_returns(Exporter(interpreter, signature)
                            .Export(value, names.value_or(std::vector<std::string>()), 0)
                            .dump(-1, ' ', false, nlohmann::json::error_handler_t::replace));
}

}  // namespace reprise::python

#include "server/compiler/python/trace/aliases.h"

#include <set>
#include <string>
#include <utility>

#include "server/compiler/ir/budget.h"
#include "server/compiler/ir/limits.h"

namespace reprise::python {
namespace {

// What lies beyond these is saved under a name of the compiler's.
constexpr size_t kMostAliases = 512;
constexpr size_t kMostNamedItems = 32;
constexpr int kDeepestNamedItem = 2;

Alias AliasOfReal(const Tracer& t, const std::string& name, const Object& value) {
  if (const Scalar* scalar = value.As<Scalar>()) {
    const bool whole = scalar->value->Is<op::Contents>();
    return {name, whole ? SymbolUnder(*scalar->value) : kNone, whole};
  }
  const NdArray* array = value.As<NdArray>();
  if (array == nullptr) return {name, kNone};
  return {name, array->storage->symbol,
          array->view->Is<op::Contents>() && !t.Varies(array->storage->shape)};
}

Alias AliasOfComplex(const Tracer& t, const std::string& name, const Objects& halves) {
  const Alias real = AliasOfReal(t, name, halves[0]);
  const Alias imaginary = AliasOfReal(t, name, halves[1]);
  if (real.symbol == kNone || imaginary.symbol == kNone) return {name, kNone};
  const bool whole = real.whole && imaginary.whole;
  if (!t.owners.contains(real.symbol) && !t.owners.contains(imaginary.symbol))
    return {name, real.symbol, whole, imaginary.symbol};
  const int owner = t.OwnerOf(real.symbol);
  return {name, owner,
          whole && owner == t.OwnerOf(imaginary.symbol) && real.symbol < imaginary.symbol};
}

void AddAliases(const Tracer& t, const std::string& name, const Object& value, int depth,
                std::vector<Alias>& out) {
  Budget::Spend(4);
  if (out.size() >= kMostAliases || name.size() > kMaxNameLength) return;
  if (const Maybe* maybe = value.As<Maybe>()) return AddAliases(t, name, *maybe->value, depth, out);
  if (const Objects* halves = HalvesOf(value))
    return out.push_back(AliasOfComplex(t, name, *halves));
  if (value.Is<Scalar>() || value.Is<NdArray>() || value.Is<Selection>()) {
    const Alias alias = AliasOfReal(t, name, value);
    return out.push_back(t.owners.contains(alias.symbol) ? Alias{name, kNone} : alias);
  }
  const Container* container = value.As<Container>();
  const Objects* items =
      Tagged(container != nullptr ? container->slot->value : value, Tuple::kPlain);
  if (items == nullptr || items->size() > kMostNamedItems || depth == kDeepestNamedItem) return;
  for (size_t k = 0; k < items->size(); ++k) {
    if (container == nullptr || container->tag == Container::kList) {
      AddAliases(t, absl::StrCat(name, "[", k, "]"), (*items)[k], depth + 1, out);
    } else if (const Objects* entry = Tagged((*items)[k], Tuple::kPlain);
               entry != nullptr && entry->at(0).Is<Text>()) {
      AddAliases(t, absl::StrCat(name, ".", entry->at(0).As<Text>()->value), entry->at(1),
                 depth + 1, out);
    }
  }
}

}  // namespace

std::vector<Alias> AliasesIn(const Tracer& t, std::span<const Frame* const> callers) {
  std::vector<Alias> plain;
  std::vector<Alias> qualified;
  std::set<std::string> taken;
  for (const Frame* frame : callers) {
    if (frame->module->label.empty()) continue;
    std::vector<Alias> own;
    for (const auto& [name, slot] : frame->names)
      AddAliases(t, std::string(name), slot->value, 0, own);
    for (Alias& alias : own) {
      if (qualified.size() == kMostAliases) break;
      if (taken.insert(alias.name).second) plain.push_back(alias);
      alias.name = absl::StrCat(frame->function.substr(0, kMaxNameLength), ".", alias.name);
      qualified.push_back(std::move(alias));
    }
  }
  plain.insert(plain.end(), qualified.begin(), qualified.end());
  return plain;
}

}  // namespace reprise::python

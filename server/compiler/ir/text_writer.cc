#include "server/compiler/ir/text_writer.h"

#include <algorithm>
#include <array>
#include <charconv>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "server/compiler/ir/limits.h"

namespace reprise {

void TextWriter::Line(std::string_view line) {
  bytes_.Add(2 * (indent_.size() + line.size()));
  absl::StrAppend(&text_, indent_, line, "\n");
}

void TextWriter::Indented(std::string_view head, absl::FunctionRef<void()> inside) {
  Line(absl::StrCat(head, ":"));
  indent_ += "  ";
  inside();
  indent_.resize(indent_.size() - 2);
}

std::string TextWriter::SymbolText(int id) const {
  const Symbol& symbol = symbols_[id];
  if (!symbol.hidden) return symbol.name;
  return absl::StrCat(absl::StrReplaceAll(symbol.name, {{" ", "_"}}), "#", id);
}

std::string TextWriter::SymbolsText(const std::vector<int>& symbols) const {
  return absl::StrJoin(symbols, ", ",
                       [this](std::string* out, int id) { out->append(SymbolText(id)); });
}

std::string TextWriter::TypeText(Type type, const Shape& shape) const {
  if (shape.empty()) return CodeNameOf(type);
  const auto append = [this](std::string* out, int dim) { out->append(DimText(dim)); };
  return absl::StrCat(CodeNameOf(type), "[", absl::StrJoin(shape, ", ", append), "]");
}

std::string TextWriter::VariableText(int variable) {
  if (variable < kMaxAxes) return absl::StrCat("i", variable);
  return absl::StrCat("k", variables_.emplace(variable, variables_.size()).first->second);
}

std::string TextWriter::ConstantText(uint64_t bits, Type type) {
  if (type == Type::kBool) return bits != 0 ? "True" : "False";
  std::array<char, 32> digits{};
  std::visit([&](auto number) { std::to_chars(digits.begin(), digits.end() - 1, number); },
             Decode(bits, type));
  const std::string text = digits.data();
  if (type == Type::kF64)
    return text.find_first_of(".en") == std::string::npos ? text + ".0" : text;
  return type == Type::kI64 ? text : CastText(type, kNone, text);
}

std::string TextWriter::CallText(Function function, const std::vector<std::string>& args) {
  Budget::Spend(5 + args[0].size() / 16);
  const FunctionTraits& traits = TraitsOf(function);
  if (traits.is_operator() && traits.arity == 2)
    return absl::StrCat("(", args[0], " ", traits.spelling, " ", args[1], ")");
  return absl::StrCat(absl::AsciiStrToLower(traits.name), "(", absl::StrJoin(args, ", "), ")");
}

std::string TextWriter::CastText(Type type, int site, std::string_view value) {
  return absl::StrCat(site == kNone ? "" : "checked_", CodeNameOf(type), "(", value, ")");
}

std::string TextWriter::CheckedText(int site, const std::string& position) {
  return site == kNone ? position : absl::StrCat("checked(", position, ")");
}

}  // namespace reprise

// What the text forms of the IRs share. They are for reading, and may change with any release.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "absl/functional/function_ref.h"
#include "server/compiler/ir/array/program.h"
#include "server/compiler/ir/budget.h"

namespace reprise {

class TextWriter {
 public:
  TextWriter(const Program& program, const std::vector<Symbol>& symbols)
      : program_(program), symbols_(symbols) {}

  void Line(std::string_view line);
  // A line, and what `inside` writes indented below it.
  void Indented(std::string_view head, absl::FunctionRef<void()> inside);
  const std::string& text() const { return text_; }

  // Hidden symbols, whose names repeat or hold spaces, are told apart by their number.
  std::string SymbolText(int symbol) const;
  std::string SymbolsText(const std::vector<int>& symbols) const;
  const std::string& DimText(int dim) const { return program_.dims[dim].text; }
  // "f64[n, m]"
  std::string TypeText(Type type, const Shape& shape) const;
  // The axis variables are i0, i1, ... The others are k0, k1, ... as they are met.
  std::string VariableText(int variable);
  void ForgetVariables() { variables_.clear(); }

  static std::string ConstantText(uint64_t bits, Type type);
  static std::string CallText(Function function, const std::vector<std::string>& args);
  static std::string CastText(Type type, int site, std::string_view value);
  // What may fail as an index.
  static std::string CheckedText(int site, const std::string& position);

 protected:
  const Program& program_;
  const std::vector<Symbol>& symbols_;

 private:
  std::map<int, int> variables_;
  std::string indent_;
  std::string text_;
  Budget::Loan bytes_;
};

}  // namespace reprise

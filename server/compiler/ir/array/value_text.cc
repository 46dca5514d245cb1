#include "server/compiler/ir/array/value_text.h"

#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"

namespace reprise {
namespace {

std::string Letters(const std::vector<int>& labels) {
  std::string letters;
  for (int label : labels) letters += static_cast<char>('a' + label);
  return letters;
}

struct ValueWriter {
  TextWriter& out;
  const Array& array;
  std::vector<std::string> operands;

  std::string Named(std::string_view name) const {
    return absl::StrCat(name, "(", absl::StrJoin(operands, ", "), ")");
  }
  std::string Shaped(std::string_view name) const {
    return Named(absl::StrCat(name, "<", out.TypeText(array.type, array.shape), ">"));
  }

  std::string operator()(const op::Constant& op) const {
    return TextWriter::ConstantText(op.bits, array.type);
  }
  std::string operator()(const op::Size& op) const {
    return absl::StrCat("size(", out.DimText(op.dim), ")");
  }
  std::string operator()(const op::Parameter& op) const { return out.SymbolText(op.symbol); }
  std::string operator()(const op::Contents& op) const { return out.SymbolText(op.symbol); }
  std::string operator()(const op::Matrix& op) const {
    return absl::StrCat("sparse(", out.SymbolText(op.symbol), op.transposed ? ".T)" : ")");
  }
  std::string operator()(const op::Local& op) const { return out.VariableText(op.variable); }
  std::string operator()(const op::Apply& op) const {
    return TextWriter::CallText(op.function, operands);
  }
  std::string operator()(const op::Cast& op) const {
    return TextWriter::CastText(array.type, op.site, operands[0]);
  }
  std::string operator()(const op::Select&) const { return Named("select"); }
  std::string operator()(const op::View& op) const {
    if (op.axes.empty()) return Shaped("broadcast");
    std::vector<std::string> positions;
    for (size_t k = 0; k < op.axes.size(); ++k) {
      const op::View::Axis& axis = op.axes[k];
      std::string position = operands[k + 1];
      if (axis.along != kNone) {
        position =
            absl::StrCat(position == "0" ? "" : absl::StrCat(position, " + "),
                         axis.step == 1 ? "" : absl::StrCat(axis.step, " * "), ":", axis.along);
      }
      positions.push_back(TextWriter::CheckedText(axis.site, position));
    }
    return absl::StrCat(operands[0], "[", absl::StrJoin(positions, ", "), "]");
  }
  std::string operator()(const op::Reshape&) const { return Shaped("reshape"); }
  std::string operator()(const op::Gather& op) {
    for (size_t k = 0; k < op.sites.size(); ++k)
      operands[k + 1] = TextWriter::CheckedText(op.sites[k], operands[k + 1]);
    return Named("gather");
  }
  std::string operator()(const op::Reduce& op) const {
    return Named(
        absl::StrCat(TraitsOf(op.reducer).spelling, "<", absl::StrJoin(op.axes, ", "), ">"));
  }
  std::string operator()(const op::Contract& op) const {
    std::string result;
    for (int axis = 0; axis < array.rank(); ++axis) result += Letters({axis});
    return Named(
        absl::StrCat("contract<", Letters(op.left), ",", Letters(op.right), "->", result, ">"));
  }
  std::string operator()(const op::Diagonal&) const { return Named("diagonal"); }
  std::string operator()(const op::Fold& op) const {
    return absl::StrCat(TraitsOf(op.reducer).spelling, "(", operands[2], " for ",
                        out.VariableText(op.variable), " in ", operands[0], "..", operands[1], ")");
  }
  std::string operator()(const op::Tabulate& op) const {
    const auto name = [&](std::string* text, int id) { text->append(out.VariableText(id)); };
    return Named(absl::StrCat("tabulate<", absl::StrJoin(op.variables, ", ", name), ">"));
  }
  std::string operator()(const op::Materialize&) const { return Named("materialize"); }
};

}  // namespace

std::string ValueText(TextWriter& writer, const ArrayPtr& array) {
  Budget::Spend(10);
  if (const auto* table = array->As<op::Tabulate>()) {
    for (int variable : table->variables) writer.VariableText(variable);  // in their own order
  }
  ValueWriter one = {writer, *array, {}};
  for (const ArrayPtr& operand : array->operands)
    one.operands.push_back(ValueText(writer, operand));
  return std::visit(one, array->op);
}

}  // namespace reprise

// The names in a kernel: its arguments, homes and variables.
#include "server/compiler/emit/printer.h"

#include <algorithm>
#include <utility>

#include "server/compiler/ir/plan/stage_access.h"

namespace reprise {

Printer::Printer(const Plan& plan, Target target, const Unit& unit, std::map<int, int>& sites)
    : plan_(plan), target_(target), sites_(sites) {
  for (int stage = unit.first_stage; stage <= unit.last_stage; ++stage) {
    VisitAccesses(plan, stage, [&](const Expr& access, const Op*, bool store) {
      if (store || (plan.variant.resident &&
                    (plan.swaps.contains(access.id) || plan.symbols[access.id].rotates)))
        written_.insert(access.id);
    });
  }
}

std::string Printer::Argument(KernelArgument argument) {
  if (argument.kind == KernelArgument::kDim || argument.kind == KernelArgument::kRangeLength)
    argument.id = plan_.program->dims[argument.id].representative;
  if (argument.kind == KernelArgument::kDim && plan_.fixed.contains(argument.id))
    return absl::StrCat("i64(", plan_.variant.scale.lengths[argument.id], ")");
  const auto [entry, added] = argument_indices_.emplace(argument, arguments_.size());
  if (added) arguments_.push_back(argument);
  return absl::StrCat("w", entry->second);
}

void Printer::Unpack(Lines& out) const {
  for (size_t k = 1; k < arguments_.size(); ++k) {
    const KernelArgument& argument = arguments_[k];
    std::string conversion = "i64";
    if (argument.kind == KernelArgument::kArray)
      conversion = absl::StrCat("Pointer<", StoredType(argument.id), ">");
    if (argument.kind == KernelArgument::kLongRows) conversion = "Pointer<i64>";
    if (argument.kind == KernelArgument::kRowGroupStarts) conversion = "Pointer<i32>";
    if (argument.kind == KernelArgument::kRowGroupColumns)
      conversion = absl::StrCat("Pointer<", ColumnType(argument.id), ">");
    if (argument.kind == KernelArgument::kPieces) conversion = "Pointer<Piece>";
    if (argument.kind == KernelArgument::kHost && IsFloat(plan_.symbols[argument.id].type))
      conversion = "BitCast<f64>";
    out.Add("const auto w$0 = $1(a.w[$0]);", k, conversion);
  }
}

std::string Printer::Array(int symbol) {
  // A grouped matrix is kept under the symbol of its offsets, which themselves are not.
  if (kept.contains(symbol) && plan_.symbols[symbol].role != Symbol::kPart) return kept.at(symbol);
  if (plan_.symbols[symbol].rotation != kNone)
    return absl::StrCat("name", symbol, "_", basic_block_->parities.at(symbol));
  if (!plan_.swaps.contains(symbol)) return Argument({KernelArgument::kArray, symbol});
  return absl::StrCat(symbol < plan_.swaps.at(symbol).partner ? "one" : "other",
                      basic_block_->parities.at(symbol));
}

std::string Printer::ColumnType(int offsets) const {
  const Layout layout = plan_.LayoutOf(offsets);
  return layout == Layout::kDiagonals ? "Diagonal" : layout == Layout::kShortEll ? "i16" : "i32";
}

std::string Printer::RowGroups(int offsets) {
  if (kept.contains(offsets)) return kept.at(offsets);
  const int values = std::ranges::find_if(plan_.repacked, [&](const auto& copy) {
                       return copy.second == offsets;
                     })->first;
  const std::string starts = Argument({KernelArgument::kRowGroupStarts, offsets});
  const std::string columns = Argument({KernelArgument::kRowGroupColumns, offsets});
  return absl::Substitute("RowGroups<$0, $1>{$2, $3, $4}", ColumnType(offsets), StoredType(values),
                          starts, columns, Array(values));
}

std::string Printer::BlockRange(int dim) {
  const std::string count = Argument({KernelArgument::kDim, dim});
  return absl::StrCat("RangeOfBlock(", count, ", ", Argument({KernelArgument::kRangeLength, dim}),
                      ")");
}

std::string Printer::NextLanes(bool needed) {
  const int fused = fused_loops_++;
  return needed ? Argument({KernelArgument::kLanes, fused}) : "";
}

std::string Printer::StoredType(int id) const {
  const Symbol& symbol = plan_.symbols[id];
  // A client may have stored any byte.
  if (symbol.type == Type::kBool && (symbol.role == Symbol::kBuffer || !symbol.shape.empty()))
    return "u8";
  const bool index = symbol.role == Symbol::kPart && symbol.part != Part::kValues;
  return CodeNameOf(index && !plan_.variant.wide.contains(symbol.matrix) ? Type::kI32
                                                                         : symbol.type);
}

std::string Printer::Home(int symbol, bool written) {
  std::string memory =
      plan_.symbols[symbol].role == Symbol::kBuffer
          ? "*" + Argument({KernelArgument::kArray, symbol})
          : absl::StrCat("c.State<", StoredType(symbol), ">(", plan_.homes.at(symbol), ")");
  if (!plan_.variant.resident) return memory;
  const auto [entry, added] = register_indices_.emplace(symbol, registers_.size());
  if (added) registers_.push_back({absl::StrCat("h", entry->second), std::move(memory)});
  registers_[entry->second].written |= written;
  return registers_[entry->second].name;
}

std::string Printer::Spill(int value) const {
  return absl::StrCat("c.State<", CodeNameOf(plan_.values[value].type), ">(",
                      plan_.values[value].word, ")");
}

void Printer::Define(int value, const std::string& text, Lines& out) {
  out.Add("const $0 v$1 = $2;", CodeNameOf(plan_.values[value].type), value, text);
  for (const auto& [array, parity] : basic_block_->parities) {
    if (parity != value) continue;
    if (const int id = plan_.symbols[array].rotation; id != kNone) {
      const Rotation& rotation = plan_.program->rotations[id];
      const size_t first = std::ranges::find(rotation.names, array) - rotation.names.begin();
      std::string choice;
      for (size_t turn = 0; turn < rotation.names.size(); ++turn) {
        if (turn + 1 < rotation.names.size())
          absl::StrAppend(&choice, "v", value, " == ", turn, " ? ");
        absl::StrAppend(&choice,
                        Argument({KernelArgument::kArray,
                                  rotation.arrays[(first + turn) % rotation.arrays.size()]}),
                        turn + 1 < rotation.names.size() ? " : " : "");
      }
      out.Add("const auto $0 = $1;", Array(array), choice);
      continue;
    }
    const std::string own = Argument({KernelArgument::kArray, array});
    out.Add("const auto $0 = v$1 ? $2 : $3;", Array(array), value,
            Argument({KernelArgument::kArray, plan_.swaps.at(array).partner}), own);
  }
}

std::string Printer::ReducerType(Reducer reducer, Type term) const {
  return absl::StrCat(TraitsOf(reducer).name, "<", CodeNameOf(term), ">");
}

void Printer::SetDomain(std::vector<Range> domain) {
  domain_ = std::move(domain);
  used_axes_ = false;
}

std::string Printer::Site(int site) {
  return absl::StrCat("c, ", sites_.emplace(site, sites_.size()).first->second);
}

std::string Printer::VariableName(int id) {
  if (id >= std::ssize(domain_))
    return absl::StrCat("k", variables_.emplace(id, variables_.size()).first->second);
  used_axes_ = true;
  return absl::StrCat("i", id);
}

}  // namespace reprise

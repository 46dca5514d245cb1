// The names in a kernel: its arguments, homes and variables.
#include "server/compiler/emit/printer.h"

#include <algorithm>
#include <utility>

#include "server/compiler/ir/plan/access.h"

namespace reprise {

Printer::Printer(const Plan& plan, Target target, const Unit& unit, std::map<int, int>& sites)
    : plan_(plan), target_(target), sites_(sites) {
  for (int stage = unit.first_stage; stage <= unit.last_stage; ++stage) {
    VisitAccesses(plan, stage, [&](const Expr& access, const Op*, bool store) {
      if (store || (plan.variant.resident && plan.swaps.contains(access.id)))
        written_.insert(access.id);
    });
  }
}

std::string Printer::Argument(Word word) {
  if (word.kind == Word::kDim || word.kind == Word::kShare)
    word.id = plan_.program->dims[word.id].group;
  const auto [entry, added] = word_indices_.emplace(word, words_.size());
  if (added) words_.push_back(word);
  return absl::StrCat("w", entry->second);
}

void Printer::Unpack(Lines& out) const {
  for (size_t k = 1; k < words_.size(); ++k) {
    const Word& word = words_[k];
    std::string conversion = "i64";
    if (word.kind == Word::kArray) conversion = absl::StrCat("Pointer<", StoredType(word.id), ">");
    if (word.kind == Word::kLongRows) conversion = "Pointer<i64>";
    if (word.kind == Word::kSliceStarts) conversion = "Pointer<i32>";
    if (word.kind == Word::kSliceColumns)
      conversion = absl::StrCat("Pointer<", ColumnType(word.id), ">");
    if (word.kind == Word::kPieces) conversion = "Pointer<Piece>";
    if (word.kind == Word::kHost && IsFloat(plan_.symbols[word.id].type))
      conversion = "BitCast<f64>";
    out.Add("const auto w$0 = $1(a.w[$0]);", k, conversion);
  }
}

std::string Printer::Array(int symbol) {
  // A sliced matrix is kept under the symbol of its offsets, which themselves are not.
  if (kept.contains(symbol) && plan_.symbols[symbol].role != Symbol::kPart) return kept.at(symbol);
  if (!plan_.swaps.contains(symbol)) return Argument({Word::kArray, symbol});
  return absl::StrCat(symbol < plan_.swaps.at(symbol).partner ? "one" : "other",
                      segment_->parities.at(symbol));
}

std::string Printer::ColumnType(int offsets) const {
  const Layout layout = plan_.LayoutOf(offsets);
  return layout == Layout::kDiagonals ? "Diagonal" : layout == Layout::kShortSlices ? "i16" : "i32";
}

std::string Printer::Slices(int offsets) {
  if (kept.contains(offsets)) return kept.at(offsets);
  const int values = std::ranges::find_if(plan_.repacked, [&](const auto& copy) {
                       return copy.second == offsets;
                     })->first;
  const std::string starts = Argument({Word::kSliceStarts, offsets});
  const std::string columns = Argument({Word::kSliceColumns, offsets});
  return absl::Substitute("Slices<$0, $1>{$2, $3, $4}", ColumnType(offsets), StoredType(values),
                          starts, columns, Array(values));
}

std::string Printer::Share(int dim) {
  const std::string count = Argument({Word::kDim, dim});
  return absl::StrCat("ShareOf(", count, ", ", Argument({Word::kShare, dim}), ")");
}

std::string Printer::NextLanes(bool needed) {
  const int sweep = sweeps_++;
  return needed ? Argument({Word::kLanes, sweep}) : "";
}

std::string Printer::StoredType(int id) const {
  const Symbol& symbol = plan_.symbols[id];
  const bool index = symbol.role == Symbol::kPart && symbol.part != Part::kValues;
  return CodeNameOf(index && !plan_.variant.wide.contains(symbol.matrix) ? Type::kI32
                                                                         : symbol.type);
}

std::string Printer::Home(int symbol, bool written) {
  std::string memory =
      plan_.symbols[symbol].role == Symbol::kBuffer
          ? "*" + Argument({Word::kArray, symbol})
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
  for (const auto& [array, parity] : segment_->parities) {
    if (parity != value) continue;
    const std::string own = Argument({Word::kArray, array});
    out.Add("const auto $0 = v$1 ? $2 : $3;", Array(array), value,
            Argument({Word::kArray, plan_.swaps.at(array).partner}), own);
  }
}

std::string Printer::Reducer(std::string_view name, Type term) const {
  return absl::StrCat(name, "<", CodeNameOf(term), ">");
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

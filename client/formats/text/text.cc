#include "client/formats/text/text.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "absl/strings/str_cat.h"
#include "client/formats/text/entry_list.h"
#include "client/formats/text/selector.h"
#include "client/formats/text/table.h"

namespace reprise::formats {
namespace {

// A vector if the rows wrap, else a matrix.
template <typename T>
Array ReadCells(Table& table) {
  std::vector<T> values;
  while (table.Next()) {
    const size_t width = table.width();
    table.file().CheckSize(values.size() + width, sizeof(T));
    for (size_t k = 0; k < width; ++k) values.push_back(table.Number<T>(k));
  }
  const int64_t count = std::ssize(values), width = table.width();
  return {table.wrapped() ? Shape{count} : Shape{count / width, width}, std::move(values)};
}

[[noreturn]] void RefuseAsVector(const Table& table, const Array& array) {
  const std::string& name = table.file().name();
  table.file().FailAt(
      0, absl::StrCat("expected a vector, but the file holds a matrix (", ShapeText(array.shape),
                      "); ", table.comma_advice(), "choose a column, as in ", name, "#",
                      array.shape[1] - 1, ", or give ", name, "#all for every number, row by row"));
}

// Whether the plain text of an array could be taken for labels that pandas wrote.
template <typename T>
bool ResemblesLabels(const std::vector<std::complex<T>>&, size_t) {
  return false;
}
template <typename T>
bool ResemblesLabels(const std::vector<T>& values, size_t width) {
  if (values.size() <= width || values[0] != 0 || std::signbit(values[0])) return false;
  if (width == 1) {
    return std::none_of(values.begin() + 1, values.end(), [](T value) {
      std::string text;
      AppendNumber(text, value);
      return text.find_first_of(".en") == text.npos;
    });
  }
  const auto counts = [&](size_t length, size_t stride) {
    for (size_t k = 0; k < length; ++k) {
      if (Convert<size_t>(values[k * stride]) != k) return false;
    }
    return true;
  };
  return counts(width, 1) || counts(values.size() / width, width);
}

}  // namespace

Array ReadText(InputFile& file, std::string_view selector_text, const Declaration& declared) {
  const Selector selector(file, selector_text);
  std::visit([&]<typename T>(const std::vector<T>&) { file.ExpectItemsOf(sizeof(T)); },
             declared.like);
  Table table(file, selector, /*vector=*/declared.rank == 1);
  if (MustBeEntryList(table, selector, declared)) return ReadEntryList(table, selector, declared);
  Array array = std::visit([&]<typename T>(const std::vector<T>&) { return ReadCells<T>(table); },
                           declared.like);
  if (declared.sparse && !selector.all && CouldBeEntryList(array)) {
    const std::string& name = file.name();
    file.FailAt(0, absl::StrCat("this may be a matrix of ", ShapeText(array.shape),
                                " or a list of entries; give ", name, "#all for the matrix, or ",
                                name, "#from0 or ", name, "#from1 for a list with such indices"));
  }
  if (declared.rank == 1 && array.shape.size() == 2) {
    if (std::ranges::min(array.shape) > 1 && !selector.all) RefuseAsVector(table, array);
    array.shape = {array.shape[0] * array.shape[1]};
  }
  return array;
}

void WriteText(OutputFile& file, const Array& array, char separator) {
  const size_t width = array.shape.size() == 2 ? array.shape[1] : 1;
  const auto write = [&]<typename T>(const std::vector<T>& values) {
    const bool marked = separator != ' ' && ResemblesLabels(values, width);
    std::string cell;
    for (size_t k = 0; k < values.size(); ++k) {
      cell.clear();
      AppendNumber(cell, values[k]);
      if (k == 0 && marked) cell = std::is_integral_v<T> ? "+0" : "0.0";
      file.Write(cell += (k + 1) % width == 0 ? '\n' : separator);
    }
  };
  std::visit(write, array.values);
}

}  // namespace reprise::formats

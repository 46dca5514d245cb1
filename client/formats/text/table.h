// The rows of data in numeric text, one after another.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "absl/strings/match.h"
#include "client/formats/input_file.h"
#include "client/formats/text/labels.h"
#include "client/formats/text/selector.h"
#include "client/formats/text/table_top.h"

namespace reprise::formats {

// Holds every row to the form of the first. Every failure throws FileError.
class Table {
 public:
  // With `vector`, the rows may be one vector that wraps. Both references must outlive this object.
  Table(InputFile& file, const Selector& selector, bool vector);

  // Moves to the next row. False after the last, once nothing ambiguous was found.
  bool Next();

  // How many cells are read of a row: before Next, of the first.
  size_t width() const { return wrapped_ ? row_.cells.size() : labels_.chosen().size(); }

  // Whether the rows so far can only be one vector.
  bool wrapped() const { return wrapped_; }

  // Before Next: how many rows there are, if they are few. Refuses a file that is too wide to tell.
  std::optional<size_t> few_rows() const;

  std::string_view Cell(size_t k) const { return row_[wrapped_ ? k : labels_.chosen()[k]]; }

  template <typename T>
  T Number(size_t k) {
    const std::string_view cell = Cell(k);
    std::optional<T> value = Parse<T>(cell);
    if (!value) {
      if (!IsNumber(cell)) RefuseCell(cell);
      if (absl::StrContains(cell, ',')) Note(comma_, cell);
      value = Parse<T>(Respelled(cell));
      if (!value) {
        Fail(Quote(cell) + " does not fit in " + TypeName<T>() +
             (kIsComplex<T> || Parse<long double>(Respelled(cell)) ? ""
                                                                   : "; declare the buffer C128"));
      }
    }
    if (absl::StrContains(cell, '.')) Note(point_, cell);
    return *value;
  }

  const InputFile& file() const { return file_; }
  int64_t line() const { return line_.number; }
  std::string_view comma_advice() const { return labels_.comma_advice(); }
  [[noreturn]] void Fail(std::string_view cause) const { file_.FailAt(line_.number, cause); }

 private:
  // The first use of a point, or of a comma, inside a number.
  struct Mark {
    int64_t line = 0;
    std::string cell;
    bool is_decimal = false;  // It is known not to mark thousands.
  };

  bool NextLine();
  void CheckGap() const;
  void CheckEmptyRow() const;
  void CheckWidth();
  [[noreturn]] void RefuseCell(std::string_view cell) const;
  void Note(Mark& mark, std::string_view cell);
  void RefuseIfAmbiguous(const Mark& mark, std::string_view name) const;

  InputFile& file_;
  const Selector& selector_;
  const bool vector_;
  TableTop top_;
  Labels labels_;
  const int64_t first_line_;
  TextLine line_;
  TextRow row_;
  Mark point_, comma_;
  bool wrapped_ = false;
  std::optional<std::pair<int64_t, size_t>> short_row_;  // Its line and width.
};

}  // namespace reprise::formats

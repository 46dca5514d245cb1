#include "client/formats/text/entry_list.h"

#include <algorithm>
#include <array>
#include <set>

#include "absl/strings/str_cat.h"
#include "client/formats/coordinates.h"

namespace reprise::formats {
namespace {

bool IsSquare(const Declaration& declared) {
  return declared.extents.size() == 2 && declared.extents[0] == declared.extents[1];
}

std::optional<int64_t> FixedExtent(const Declaration& declared, size_t axis) {
  return axis < declared.extents.size() ? ParsePlain<int64_t>(declared.extents[axis])
                                        : std::nullopt;
}

int64_t ListedIndex(Table& table, size_t k, int64_t first) {
  const std::optional<int64_t> whole = Parse<int64_t>(table.Cell(k));
  if (!whole) table.Number<long double>(k);  // refuses what is no number at all
  if (!whole || *whole < first || *whole >= kMaxCoordinateExtent) {
    table.Fail(absl::StrCat(Quote(table.Cell(k)), " is not an index from ", first,
                            ", so the table is neither the declared matrix nor a list of its "
                            "entries"));
  }
  return table.Number<int64_t>(k);
}

// What the indices of a list show about it.
class IndexSurvey {
 public:
  // `last` is the row's last cell.
  void Add(int64_t line, int64_t row, int64_t column, std::string_view last) {
    if (rows_++ == 0) {
      first_line_ = line;
      first_ = {row, column};
      promised_ = Parse<int64_t>(last);
    } else {
      rest_ = {std::max(rest_[0], row), std::max(rest_[1], column)};
    }
    lowest_ = std::min({lowest_, row, column});
  }

  int64_t highest(size_t axis) const { return std::max(first_[axis], rest_[axis]); }

  // Refuses the file where that cannot be told.
  int64_t FirstIndex(const InputFile& file, const Selector& selector, size_t width) const {
    const std::string& name = file.name();
    const bool bounds = first_[0] >= rest_[0] && first_[width == 2 ? 0 : 1] >= rest_[1];
    if (rows_ > 1 && promised_ == rows_ - 1 && bounds && !selector.all && !selector.header) {
      file.FailAt(first_line_,
                  absl::StrCat("this row may give the size and the number of entries; give ", name,
                               "#header if it does, or ", name, "#all if it is an entry"));
    }
    if (selector.first_index) return *selector.first_index;
    if (lowest_ > 1) {
      file.FailAt(0, absl::StrCat("the lowest index is ", lowest_, "; give ", name, "#from0 or ",
                                  name, "#from1 to say what indices count from"));
    }
    return lowest_;
  }

 private:
  int64_t rows_ = 0;
  int64_t first_line_ = 0;
  int64_t lowest_ = kMaxCoordinateExtent;
  std::array<int64_t, 2> first_{}, rest_{};  // The first row's indices, and the highest below it.
  std::optional<int64_t> promised_;
};

template <typename T>
Array ReadEntries(Table& table, const Selector& selector, const Declaration& declared) {
  const size_t width = table.width();
  Coordinates<T> entries(table.file());
  IndexSurvey survey;
  while (table.Next()) {
    const int64_t row = ListedIndex(table, 0, selector.first_index.value_or(0));
    const int64_t column = ListedIndex(table, 1, selector.first_index.value_or(0));
    entries.Add(row, column, width == 3 ? table.Number<T>(2) : T{1});
    survey.Add(table.line(), row, column, table.Cell(width - 1));
  }
  const int64_t first = survey.FirstIndex(table.file(), selector, width);
  if (first == 1) entries.CountFromOne();
  Shape shape(2);
  for (const size_t axis : {0, 1}) {
    shape[axis] =
        std::max(survey.highest(axis) + 1 - first, FixedExtent(declared, axis).value_or(0));
  }
  if (IsSquare(declared)) shape.assign(2, std::ranges::max(shape));
  return std::move(entries).ToCsr(shape[0], shape[1]);
}

}  // namespace

bool MustBeEntryList(const Table& table, const Selector& selector, const Declaration& declared) {
  const size_t width = table.width();
  const bool possible = (declared.sparse || declared.open) && (width == 2 || width == 3);
  if (selector.first_index && !possible) {
    table.file().FailAt(0, "#from0 and #from1 need a sparse buffer, and two or three columns");
  }
  const auto columns = static_cast<int64_t>(width);
  return possible &&
         (selector.first_index || FixedExtent(declared, 1).value_or(columns) != columns ||
          (IsSquare(declared) && table.few_rows() != width));
}

bool CouldBeEntryList(const Array& dense) {
  const int64_t rows = dense.shape[0], width = dense.shape[1];
  if (width != 2 && width != 3) return false;
  const auto could_be = [&]<typename T>(const std::vector<T>& values) {
    // Nearly every small matrix of whole numbers would pass, so those must be the likelier lists.
    const bool small = rows <= 3;
    std::set<int64_t> used;
    for (int64_t k = 0; k < rows * width; ++k) {
      if (k % width == 2) {
        if (small && values[k] == T{} && k + 1 < rows * width) return false;
        continue;
      }
      const std::optional<uint32_t> index = Convert<uint32_t>(std::real(values[k]));
      if (!index || std::imag(values[k]) != 0) return false;
      if (small) used.insert(*index);
    }
    return !small || (*used.begin() <= 1 && *used.rbegin() - *used.begin() + 1 == std::ssize(used));
  };
  return std::visit(could_be, dense.values);
}

Array ReadEntryList(Table& table, const Selector& selector, const Declaration& declared) {
  const auto read = [&]<typename T>(const std::vector<T>&) {
    return ReadEntries<T>(table, selector, declared);
  };
  return std::visit(read, declared.like);
}

}  // namespace reprise::formats

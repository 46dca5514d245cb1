#include "client/formats/matrix_market.h"

#include <algorithm>
#include <array>
#include <initializer_list>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "client/formats/coordinates.h"
#include "client/formats/triangles.h"

namespace reprise::formats {
namespace {

struct Header {
  bool coordinate = false;
  bool pattern = false;
  bool mirrored = false;
  bool skew = false;
  bool complex = false;
  Symmetry symmetry = Symmetry::kGeneral;
  int64_t rows = 0;
  int64_t columns = 0;
  // How many lines of data follow.
  int64_t entries = 0;
};

// The first tokens of a line, and how many it has in all.
struct Tokens {
  std::array<std::string_view, 4> at;
  size_t count = 0;
};

// The next line that is neither blank nor a comment. It has no tokens at the end of the file.
Tokens NextTokens(InputFile& file) {
  const auto is_space = [](char c) { return c == ' ' || c == '\t'; };
  Tokens tokens;
  while (tokens.count == 0) {
    const std::optional<std::string_view> line = file.NextLine();
    if (!line) break;
    auto start = std::find_if_not(line->begin(), line->end(), is_space);
    while (start != line->end() && !(*start == '%' && tokens.count == 0)) {
      const auto end = std::find_if(start, line->end(), is_space);
      if (tokens.count < tokens.at.size()) tokens.at[tokens.count] = {start, end};
      ++tokens.count;
      start = std::find_if_not(end, line->end(), is_space);
    }
  }
  return tokens;
}

void ReadBanner(InputFile& file, Header& header) {
  std::optional<std::string_view> line = file.NextLine();
  while (line && absl::StripAsciiWhitespace(*line).empty()) line = file.NextLine();
  const std::vector<std::string> tokens = absl::StrSplit(absl::AsciiStrToLower(line.value_or("")),
                                                         absl::ByAnyChar(" \t"), absl::SkipEmpty());
  if (tokens.size() != 5 || (tokens[0] != "%%matrixmarket" && tokens[0] != "%matrixmarket")) {
    file.Fail("expected a banner like \"%%MatrixMarket matrix coordinate real general\", not " +
              Quote(line.value_or("")));
  }
  const auto expect = [&](std::string_view what, std::string_view token,
                          std::initializer_list<std::string_view> known) {
    if (std::ranges::count(known, token) > 0) return;
    file.Fail(absl::StrCat("the ", what, " is ", Quote(token), "; expected ",
                           known.size() > 1 ? "one of " : "", absl::StrJoin(known, ", ")));
  };
  expect("object", tokens[1], {"matrix"});
  expect("format", tokens[2], {"coordinate", "array"});
  expect("field", tokens[3],
         {"real", "double", "integer", "unsigned-integer", "complex", "pattern"});
  expect("symmetry", tokens[4], {"general", "symmetric", "skew-symmetric", "hermitian"});
  header.coordinate = tokens[2] == "coordinate";
  header.pattern = tokens[3] == "pattern";
  header.mirrored = tokens[4] != "general";
  header.skew = tokens[4] == "skew-symmetric";
  header.complex = tokens[3] == "complex";
  header.symmetry = header.skew                ? Symmetry::kSkew
                    : tokens[4] == "hermitian" ? Symmetry::kHermitian
                    : header.mirrored          ? Symmetry::kSymmetric
                                               : Symmetry::kGeneral;
  if (header.pattern && !header.coordinate) file.Fail("a pattern needs the coordinate format");
}

Header ReadHeader(InputFile& file) {
  Header header;
  ReadBanner(file, header);
  const Tokens sizes = NextTokens(file);
  if (sizes.count != (header.coordinate ? 3 : 2)) {
    file.Fail(absl::StrCat("expected the size line, ",
                           header.coordinate ? "\"ROWS COLUMNS ENTRIES\"" : "\"ROWS COLUMNS\"",
                           sizes.count == 0 ? ", but the file ends" : ""));
  }
  const auto size = [&](size_t i) {
    const auto value = file.Number<int64_t>(sizes.at[i]);
    if (value < 0) file.Fail(absl::StrCat("the size ", value, " is negative"));
    return value;
  };
  header.rows = size(0);
  header.columns = size(1);
  const std::string shape = ShapeText({header.rows, header.columns});
  if (header.mirrored && header.rows != header.columns) {
    file.Fail("a matrix with a symmetry must be square, not " + shape);
  }
  const std::optional<int64_t> elements = ElementCount({header.rows, header.columns});
  if (header.coordinate ? std::max(header.rows, header.columns) > kMaxCoordinateExtent
                        : !elements) {
    file.Fail("a matrix of " + shape + " is too large");
  }
  if (header.coordinate) {
    header.entries = size(2);
  } else if (header.mirrored) {
    header.entries = (*elements - header.rows) / 2 + (header.skew ? 0 : header.rows);
  } else {
    header.entries = *elements;
  }
  return header;
}

// Calls `take` with each line of data, and holds the file to its header.
template <typename Take>
void ForEachEntry(InputFile& file, const Header& header, const Take& take) {
  const size_t width = (header.coordinate ? 2 : 0) + (header.complex ? 2 : header.pattern ? 0 : 1);
  const std::string form = absl::StrCat(header.coordinate ? "ROW COLUMN" : "",
                                        header.coordinate && !header.pattern ? " " : "",
                                        header.complex   ? "REAL IMAGINARY"
                                        : header.pattern ? ""
                                                         : "VALUE");
  for (int64_t done = 0; done < header.entries; ++done) {
    const Tokens tokens = NextTokens(file);
    if (tokens.count == 0) {
      file.Fail(absl::StrCat("the file ends after ", done, " of ", header.entries, " entries"));
    }
    if (tokens.count != width) {
      file.Fail(absl::StrCat("expected \"", form, "\", but the line has ", tokens.count,
                             tokens.count == 1 ? " field" : " fields"));
    }
    take(tokens);
  }
  if (NextTokens(file).count != 0) {
    file.Fail(absl::StrCat("more entries than the ", header.entries, " that the size line gives"));
  }
}

int64_t Index(const InputFile& file, std::string_view what, std::string_view text, int64_t extent) {
  const auto index = file.Number<int64_t>(text);
  if (index < 1 || index > extent) {
    file.Fail(absl::StrCat(what, " ", index, " is outside 1 to ", extent));
  }
  return index - 1;
}

template <typename T>
T ValueAt(const InputFile& file, const Header& header, const Tokens& tokens, size_t first) {
  if constexpr (kIsComplex<T>) {
    using Half = typename T::value_type;
    return {file.Number<Half>(tokens.at.at(first)),
            header.complex ? file.Number<Half>(tokens.at.at(first + 1)) : 0};
  } else {
    return file.Number<T>(tokens.at.at(first));
  }
}

// The element across the diagonal from `value`.
template <typename T>
T Mirror(const InputFile& file, const Header& header, T value) {
  if (!header.skew) return header.symmetry == Symmetry::kHermitian ? Conjugate(value) : value;
  const std::optional<T> negated = Convert<T>(-Wide<T>(value));
  if (!negated) file.Fail("this skew-symmetric entry's negative does not fit in " + TypeName<T>());
  return *negated;
}

template <typename T>
Array ReadSparse(InputFile& file, const Header& header) {
  file.CheckSize(header.entries, Coordinates<T>::kEntryBytes);
  Coordinates<T> entries(file);
  bool above = false, below = false;
  ForEachEntry(file, header, [&](const Tokens& tokens) {
    const int64_t i = Index(file, "row", tokens.at[0], header.rows);
    const int64_t j = Index(file, "column", tokens.at[1], header.columns);
    const T value = header.pattern ? T{1} : ValueAt<T>(file, header, tokens, 2);
    entries.Add(i, j, value);
    if (i != j) Mirror(file, header, value);  // refuses it while its line is known
    above = above || i < j;
    below = below || i > j;
  });
  if (header.mirrored && above && below) {
    Array whole = entries.ToCsr(header.rows, header.columns);
    if (HasBothTriangles<T>(file, whole, header.symmetry)) return whole;
  }
  return std::move(entries).ToCsr(header.rows, header.columns, header.symmetry);
}

template <typename T>
Array ReadDense(InputFile& file, const Header& header) {
  file.CheckSize(header.rows * header.columns, sizeof(T));
  std::vector<T> stored;
  stored.reserve(file.Plausible(header.entries, 2));
  ForEachEntry(file, header, [&](const Tokens& tokens) {
    stored.push_back(ValueAt<T>(file, header, tokens, 0));
    Mirror(file, header, stored.back());  // refuses it while its line is known
  });
  if (!header.mirrored) {
    Array array{{header.rows, header.columns}, std::move(stored)};
    ToRowMajor(array);
    return array;
  }
  const int64_t n = header.rows;
  std::vector<T> full(n * n);
  auto next = stored.begin();
  for (int64_t j = 0; j < n; ++j) {
    for (int64_t i = header.skew ? j + 1 : j; i < n; ++i, ++next) {
      full[j * n + i] = Mirror(file, header, *next);
      full[i * n + j] = *next;
    }
  }
  return {{n, n}, std::move(full)};
}

template <typename T>
void WriteEntries(OutputFile& file, const Array& array, const std::vector<T>& values) {
  const int64_t rows = array.shape.empty() ? 1 : array.shape[0];
  const int64_t columns = array.shape.size() < 2 ? 1 : array.shape[1];
  file.Write(absl::StrCat("%%MatrixMarket matrix ", array.pattern ? "coordinate " : "array ",
                          std::is_integral_v<T> ? "integer"
                          : kIsComplex<T>       ? "complex"
                                                : "real",
                          " general\n", rows, " ", columns,
                          array.pattern ? absl::StrCat(" ", values.size()) : "", "\n"));
  std::string line;
  int64_t row = 0;
  for (int64_t k = 0; k < std::ssize(values); ++k) {
    line.clear();
    if (array.pattern) {
      while (array.pattern->row_offsets[row + 1] <= k) ++row;
      absl::StrAppend(&line, row + 1, " ", array.pattern->columns[k] + 1, " ");
    }
    const T value = values[array.pattern ? k : k % rows * columns + k / rows];
    if constexpr (kIsComplex<T>) {
      AppendNumber(line, value.real());
      AppendNumber(line += ' ', value.imag());
    } else {
      AppendNumber(line, value);
    }
    file.Write(line += '\n');
  }
}

}  // namespace

Array ReadMatrixMarket(InputFile& file, const Values& like, bool open) {
  const Header header = ReadHeader(file);
  const auto read = [&]<typename T>(const std::vector<T>&) {
    if (header.complex && !kIsComplex<T>)
      file.FailAt(0, "it holds complex numbers, which do not fit in " + TypeName<T>());
    return header.coordinate ? ReadSparse<T>(file, header) : ReadDense<T>(file, header);
  };
  return std::visit(read,
                    open && header.complex ? Values(std::vector<std::complex<double>>()) : like);
}

void WriteMatrixMarket(OutputFile& file, const Array& array) {
  std::visit([&](const auto& values) { WriteEntries(file, array, values); }, array.values);
}

}  // namespace reprise::formats

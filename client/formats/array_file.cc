#include "client/formats/array_file.h"

#include <algorithm>
#include <filesystem>
#include <new>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "client/formats/archives/members.h"
#include "client/formats/archives/sparse_npz.h"
#include "client/formats/foreign.h"
#include "client/formats/matrix_market.h"
#include "client/formats/npy.h"
#include "client/formats/output_file.h"
#include "client/formats/text/selector.h"
#include "client/formats/text/text.h"

namespace reprise::formats {
namespace {

enum class Format { kNpy, kMatrixMarket, kText };

// In lower case, and looking through compression and kPartial.
std::string Extension(std::string_view path) {
  return std::filesystem::path(absl::AsciiStrToLower(WithoutCompression(path))).extension();
}

// Leaves text ready to be read as UTF-8.
Format InputFormat(InputFile& file) {
  if (file.Peek(kNpyMagic.size()) == kNpyMagic) return Format::kNpy;
  file.Decode();
  if (absl::StrContainsIgnoreCase(file.Peek(64), "%MatrixMarket")) return Format::kMatrixMarket;
  RefuseForeign(file);
  const std::string extension = Extension(file.name());
  if (extension == ".npy") return Format::kNpy;
  return extension == ".mtx" ? Format::kMatrixMarket : Format::kText;
}

Format OutputFormat(const std::string& path, size_t rank) {
  const std::string extension = Extension(path);
  if (extension == ".npy") return Format::kNpy;
  if (extension != ".mtx" && extension != ".csv" && extension != ".tsv" && extension != ".txt") {
    throw FileError(path + ": the name must end in .npy, .mtx, .csv, .tsv or .txt");
  }
  if (rank > 2) throw FileError(absl::StrCat(path, ": only .npy holds ", rank, " axes"));
  return extension == ".mtx" ? Format::kMatrixMarket : Format::kText;
}

// The shape that an array has at the declared rank. Only .npy can say "scalar".
Shape DeclaredShape(const InputFile& file, Format format, const Shape& shape, size_t rank) {
  if (shape.size() == rank) return shape;
  if (shape.size() == 2 && rank == 1 && shape[1] == 1) return {shape[0]};
  if (format != Format::kNpy && rank == 0 && shape == Shape{1, 1}) return {};
  const auto kind = [](size_t axes) {
    constexpr const char* kKinds[] = {"a scalar", "a vector", "a matrix"};
    return axes < 3 ? std::string(kKinds[axes]) : absl::StrCat("an array of ", axes, " axes");
  };
  file.FailAt(0, absl::StrCat("expected ", kind(rank), ", but the file holds ", kind(shape.size()),
                              shape.empty() ? "" : " (" + ShapeText(shape) + ")"));
}

Array AsDeclared(const InputFile& file, Format format, Array array, const Declaration& declared) {
  if (declared.open) {
    if (format != Format::kNpy && !array.pattern && std::ranges::count(array.shape, 1) > 0)
      array.shape = {*ElementCount(array.shape)};
    return array;
  }
  Shape shape = DeclaredShape(file, format, array.shape, declared.rank);
  if (array.pattern && !declared.sparse) {
    const auto bytes = []<typename T>(const std::vector<T>&) -> int64_t { return sizeof(T); };
    file.CheckSize(array.shape[0], array.shape[1] * std::visit(bytes, array.values));
    array = ToDense(array);
  }
  if (!array.pattern && declared.sparse) {
    file.CheckSize(array.shape[0], sizeof(int64_t));
    array = ToSparse(array);
  }
  array.shape = std::move(shape);
  return array;
}

Array ReadSingle(InputFile& file, std::string_view selector, const Declaration& declared) {
  const Format format = InputFormat(file);
  if (format != Format::kText && !selector.empty() && selector != "all") {
    file.FailAt(0,
                absl::StrCat("#", Printable(selector),
                             " chooses from an archive or a table of text, and this is neither"));
  }
  return AsDeclared(file, format,
                    format == Format::kNpy ? ReadNpy(file, declared.like, declared.open)
                    : format == Format::kMatrixMarket
                        ? ReadMatrixMarket(file, declared.like, declared.open)
                        : ReadText(file, selector, declared),
                    declared);
}

// Only the whole list of members shows which is meant, so an archive is read twice.
Array ReadFromArchive(InputFile& listed, std::string_view selector, const Declaration& declared,
                      const ReadProgress& progress) {
  std::error_code error;
  if (!std::filesystem::is_regular_file(listed.name(), error)) {
    listed.FailAt(0, "an archive cannot be read from a pipe; give its file, or pipe one member");
  }
  const std::vector<std::string> members = ListMembers(listed);
  RefuseForeignArchive(listed, members);
  InputFile file = OpenInput(listed.name(), listed.max_bytes(), progress);
  if (selector.empty() && IsSparseNpz(members)) {
    return AsDeclared(file, Format::kNpy, ReadSparseNpz(file, declared.like, declared.open),
                      declared);
  }
  const auto [wanted, rest] = std::pair<std::string_view, std::string_view>(
      absl::StrSplit(selector, absl::MaxSplits('#', 1)));
  const size_t chosen = ChooseMember(file, members, wanted);
  Archive archive(file);
  for (size_t k = 0; k <= chosen; ++k) {
    if (!archive.Next()) file.FailAt(0, "the archive changed while it was read");
  }
  InputFile member = archive.Open(absl::StrCat(file.name(), "#", members[chosen]));
  return ReadSingle(member, rest, declared);
}

}  // namespace

Array ReadArray(const std::string& argument, const Declaration& declared,
                const ReadProgress& progress, int64_t max_bytes) {
  const auto [path, selector] = SplitSelector(argument);
  const std::string too_large = absl::StrCat(path, ": not enough memory to hold it as a ",
                                             declared.sparse ? "sparse" : "dense", " array");
  try {
    InputFile file = OpenInput(path, max_bytes, progress);
    return IsArchive(file) ? ReadFromArchive(file, selector, declared, progress)
                           : ReadSingle(file, selector, declared);
  } catch (const std::bad_alloc&) {
    throw FileError(too_large);
  } catch (const std::length_error&) {
    throw FileError(too_large);
  }
}

void CheckWritable(const std::string& path, size_t rank) {
  OutputFormat(path, rank);
  const OutputFile trial(path);
}

void CheckSparseWritable(const std::string& path, const Shape& shape) {
  constexpr int64_t kMaxDenseElements = int64_t{1} << 28;
  if (OutputFormat(path, shape.size()) == Format::kMatrixMarket) return;
  if (ElementCount(shape).value_or(kMaxDenseElements + 1) > kMaxDenseElements) {
    throw FileError(absl::StrCat(path, ": a sparse matrix of ", ShapeText(shape),
                                 " is too large to write densely; use .mtx"));
  }
}

void WriteArray(const std::string& path, const Array& array) {
  const Format format = OutputFormat(path, array.shape.size());
  if (array.pattern && format != Format::kMatrixMarket) {
    CheckSparseWritable(path, array.shape);
    WriteArray(path, ToDense(array));
    return;
  }
  OutputFile file(path);
  if (format == Format::kNpy) {
    WriteNpy(file, array);
  } else if (format == Format::kMatrixMarket) {
    WriteMatrixMarket(file, array);
  } else {
    const std::string extension = Extension(path);
    WriteText(file, array, extension == ".csv" ? ',' : extension == ".tsv" ? '\t' : ' ');
  }
  file.Commit();
}

}  // namespace reprise::formats

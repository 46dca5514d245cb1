#include "client/formats/array_file.h"

#include <filesystem>
#include <new>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "client/formats/matrix_market.h"
#include "client/formats/npy.h"
#include "client/formats/output_file.h"
#include "client/formats/text.h"

namespace reprise::formats {
namespace {

enum class Format { kNpy, kMatrixMarket, kText };

// In lower case, and looking through ".gz" and kPartial.
std::string Extension(const std::string& path) {
  const std::string name = absl::AsciiStrToLower(absl::StripSuffix(path, kPartial));
  return std::filesystem::path(absl::StripSuffix(name, ".gz")).extension();
}

Format InputFormat(const std::string& path, InputFile& file) {
  const std::string_view start = file.Peek(64);
  if (start.starts_with(kNpyMagic)) return Format::kNpy;
  if (absl::StrContainsIgnoreCase(start, "%MatrixMarket")) return Format::kMatrixMarket;
  if (start.starts_with("PK\3\4")) {
    file.Fail("this is a zip archive, such as .npz or .xlsx; save one array as .npy, .mtx or .csv");
  }
  const std::string extension = Extension(path);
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

// The shape that an array has at the declared rank. Only .npy can say "vector" or "scalar", and
// only text does not tell a row from a column.
Shape DeclaredShape(const InputFile& file, Format format, const Shape& shape, size_t rank) {
  if (shape.size() == rank) return shape;
  if (shape.size() == 2 && rank == 1 && shape[1] == 1) return {shape[0]};
  if (format == Format::kText && rank == 1 && shape[0] == 1) return {shape[1]};
  if (format != Format::kNpy && rank == 0 && shape == Shape{1, 1}) return {};
  const auto kind = [](size_t axes) {
    constexpr const char* kKinds[] = {"a scalar", "a vector", "a matrix"};
    return axes < 3 ? std::string(kKinds[axes]) : absl::StrCat("an array of ", axes, " axes");
  };
  const bool split_at_commas = format == Format::kText && rank == 1 && shape[1] == 2;
  file.FailAt(0, absl::StrCat("expected ", kind(rank), ", but the file holds ", kind(shape.size()),
                              shape.empty() ? "" : " (" + ShapeText(shape) + ")",
                              split_at_commas ? "; give one column, with decimal points" : ""));
}

Array ReadAsDeclared(InputFile& file, Format format, const Declaration& declared) {
  Array array = format == Format::kNpy            ? ReadNpy(file, declared.like)
                : format == Format::kMatrixMarket ? ReadMatrixMarket(file, declared.like)
                                                  : ReadText(file, declared.like);
  Shape shape = DeclaredShape(file, format, array.shape, declared.rank);
  if (array.pattern && !declared.sparse) array = ToDense(array);
  if (!array.pattern && declared.sparse) array = ToSparse(array);
  array.shape = std::move(shape);
  return array;
}

}  // namespace

Array ReadArray(const std::string& path, const Declaration& declared, ReadProgress progress) {
  InputFile file(path, std::move(progress));
  const std::string too_large = absl::StrCat("not enough memory to hold it as a ",
                                             declared.sparse ? "sparse" : "dense", " array");
  try {
    return ReadAsDeclared(file, InputFormat(path, file), declared);
  } catch (const std::bad_alloc&) {
    file.FailAt(0, too_large);
  } catch (const std::length_error&) {
    file.FailAt(0, too_large);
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

#include "client/formats/foreign.h"

#include <algorithm>

#include "re2/re2.h"

namespace reprise::formats {
namespace {

constexpr const char* kSpreadsheet = "this is a spreadsheet; save the sheet as .csv";

// The first pattern that the start of a file matches tells what it is.
constexpr struct {
  const char* pattern;
  const char* advice;
} kForeign[] = {
    {R"(^MATLAB \d\.\d MAT-file)",
     "this is a MATLAB file; save the array as .mtx or .csv, or load it with scipy.io.loadmat and "
     "save it as .npy or .npz"},
    {R"(^\x89HDF|^CDF[\x01\x02\x05])", "this is HDF5 or NetCDF; save the array as .npy"},
    {R"(^\xD0\xCF\x11\xE0)", kSpreadsheet},
    {R"(^\x00\x12\x7B[\x4E\x50])",
     "this is PETSc's binary format; save it as .mtx, with the viewer format ascii_matrixmarket"},
    {R"(^(\x1F\x8B|BZh[1-9]1AY|\xFD7zXZ|\x28\xB5\x2F\xFD|PK\x03\x04|7z\xBC\xAF|Rar!\x1A))",
     "this is compressed twice, or in a way that is not read; unpack it first"},
    {R"(^.*\n[ \d]+\r?\n(?i)[rcpiq][suhzr][ae]( +\d+){3,4} *\r?\n *\()",
     "this is a Harwell-Boeing or Rutherford-Boeing file; download or save the matrix as Matrix "
     "Market (.mtx)"},
    {R"([\x00-\x08\x0E-\x19\x1C-\x1F])",
     "this file is binary, or UTF-16 without a byte-order mark; save the array as .npy, .npz or "
     ".mtx, or as text in UTF-8"},
};

}  // namespace

void RefuseForeign(InputFile& file) {
  const std::string_view start = file.Peek(4096);
  for (const auto& [pattern, advice] : kForeign) {
    if (RE2::PartialMatch(start, RE2(pattern, RE2::Latin1))) file.FailAt(0, advice);
  }
}

void RefuseForeignArchive(const InputFile& file, const std::vector<std::string>& members) {
  for (const char* telling : {"xl/workbook.xml", "xl/workbook.bin", "META-INF/manifest.xml"}) {
    if (std::ranges::count(members, telling) > 0) file.FailAt(0, kSpreadsheet);
  }
}

}  // namespace reprise::formats

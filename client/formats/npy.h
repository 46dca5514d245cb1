// NumPy's array format (.npy), versions 1 to 3.
#pragma once

#include <string>
#include <string_view>

#include "client/formats/array.h"
#include "client/formats/input_file.h"
#include "client/formats/output_file.h"

namespace reprise::formats {

inline constexpr std::string_view kNpyMagic = "\x93NUMPY";

// A dense array with the element type of `like`, from booleans, integers or floats of any size,
// in either byte order and either order of axes.
// With `open` it keeps the file's own type.
Array ReadNpy(InputFile& file, const Values& like, bool open = false);

// The text of an array that is one string, as far as its first bytes go. It is ASCII, or bytes.
std::string ReadNpyString(InputFile& file, size_t most_bytes = 64);

// An array that is row-major and little-endian.
struct NpyForm {
  std::string code;  // NumPy's, such as "f8"
  Shape shape;
};

// All that comes before the elements.
NpyForm ReadNpyForm(InputFile& file);
std::string NpyHeader(const NpyForm& form);

// Takes a dense array.
void WriteNpy(OutputFile& file, const Array& array);

}  // namespace reprise::formats

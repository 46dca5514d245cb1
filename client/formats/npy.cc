#include "client/formats/npy.h"

#include <algorithm>
#include <bit>
#include <cstring>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "re2/re2.h"

namespace reprise::formats {
namespace {

static_assert(std::endian::native == std::endian::little);

constexpr uint32_t kMaxDictionaryBytes = 1 << 20;

// NumPy's code for T, without the byte order.
template <typename T>
std::string Code() {
  return absl::StrCat(kIsComplex<T>                 ? "c"
                      : std::is_floating_point_v<T> ? "f"
                      : std::is_signed_v<T>         ? "i"
                                                    : "u",
                      sizeof(T));
}

struct Element {
  std::string_view code;
  size_t size;
  long double (*load)(const char* bytes);
};

template <typename T>
constexpr Element ElementOf(std::string_view code) {
  return {code, sizeof(T), [](const char* bytes) {
            T value;
            std::memcpy(&value, bytes, sizeof(T));
            return static_cast<long double>(value);
          }};
}

constexpr Element kElements[] = {
    ElementOf<uint8_t>("b1"),      ElementOf<int8_t>("i1"),   ElementOf<int16_t>("i2"),
    ElementOf<int32_t>("i4"),      ElementOf<int64_t>("i8"),  ElementOf<uint8_t>("u1"),
    ElementOf<uint16_t>("u2"),     ElementOf<uint32_t>("u4"), ElementOf<uint64_t>("u8"),
    ElementOf<_Float16>("f2"),     ElementOf<float>("f4"),    ElementOf<double>("f8"),
    ElementOf<long double>("f16"),
};

struct Header {
  Element element{};
  bool complex = false;  // it has two of `element`
  bool big_endian = false;
  bool fortran_order = false;
  Shape shape;
};

// The Python dictionary that follows the magic, the version and its own length.
std::string ReadDictionary(InputFile& file) {
  const auto take = [&](size_t size) {
    const std::string_view bytes = file.Take(size);
    if (bytes.size() < size) file.Fail("the file ends inside its .npy header");
    return bytes;
  };
  if (file.Take(kNpyMagic.size()) != kNpyMagic) {
    file.Fail("not a .npy file: it lacks the header that numpy.save writes");
  }
  const int version = static_cast<uint8_t>(take(2)[0]);
  if (version < 1 || version > 3) file.Fail(absl::StrCat("unknown .npy version ", version));
  uint32_t length = 0;
  const std::string_view length_bytes = take(version == 1 ? 2 : 4);
  std::memcpy(&length, length_bytes.data(), length_bytes.size());
  const std::string_view dictionary = take(std::min(length, kMaxDictionaryBytes));
  if (length > kMaxDictionaryBytes) file.Fail("its .npy header is longer than 1 MiB");
  return std::string(dictionary);
}

Header ReadHeader(InputFile& file) {
  const std::string dictionary = ReadDictionary(file);
  const auto entry = [&](std::string_view key, std::string_view pattern) {
    std::string value;
    if (!RE2::PartialMatch(dictionary, absl::StrCat("['\"]", key, "['\"]\\s*:\\s*", pattern),
                           &value)) {
      file.Fail(absl::StrCat("the .npy header has no valid \"", key, "\""));
    }
    return value;
  };
  Header header;
  const std::string descr = entry("descr", R"(['"]?([^'"]+))");
  const std::string_view code = std::string_view(descr).substr(descr.find_first_of("<>|=") == 0);
  if (code.starts_with('[')) file.Fail("structured arrays are not supported; save one field");
  header.complex = code == "c8" || code == "c16" || code == "c32";
  const std::string_view half = !header.complex ? code
                                : code == "c8"  ? "f4"
                                : code == "c16" ? "f8"
                                                : "f16";
  const Element* element = std::ranges::find(kElements, half, &Element::code);
  if (element == std::end(kElements)) {
    file.Fail("the elements have dtype " + Quote(descr) + ", which is not a number");
  }
  header.element = *element;
  header.big_endian = descr.starts_with('>');
  header.fortran_order = entry("fortran_order", "(True|False)") == "True";
  const std::string shape = entry("shape", R"(\(([^)]*)\))");
  for (std::string_view text : absl::StrSplit(shape, ',', absl::SkipWhitespace())) {
    header.shape.push_back(
        file.Number<int64_t>(absl::StripSuffix(absl::StripAsciiWhitespace(text), "L")));
  }
  if (std::ranges::any_of(header.shape, [](int64_t extent) { return extent < 0; }) ||
      !ElementCount(header.shape)) {
    file.Fail("the shape " + ShapeText(header.shape) + " is impossible");
  }
  return header;
}

template <typename T>
  requires(!kIsComplex<T>)
T LoadAs(const InputFile& file, const Header& header, const char* bytes, size_t index) {
  char swapped[sizeof(long double)];
  if (header.big_endian) std::reverse_copy(bytes, bytes + header.element.size, swapped);
  const long double wide = header.element.load(header.big_endian ? swapped : bytes);
  if (const std::optional<T> value = Convert<T>(wide)) return *value;
  std::string cause = absl::StrCat("element ", index, " is ");
  if (header.element.code.starts_with('f')) {
    AppendNumber(cause, static_cast<double>(wide));
  } else {
    AppendNumber(cause, wide);
  }
  file.Fail(cause + ", which does not fit in " + TypeName<T>());
}

template <typename T>
  requires kIsComplex<T>
T LoadAs(const InputFile& file, const Header& header, const char* bytes, size_t index) {
  using Half = typename T::value_type;
  return {LoadAs<Half>(file, header, bytes, index),
          header.complex ? LoadAs<Half>(file, header, bytes + header.element.size, index) : 0};
}

// NumPy's code for its elements.
std::string CodeOf(const Header& header) {
  return header.complex ? absl::StrCat("c", 2 * header.element.size)
                        : std::string(header.element.code);
}

template <typename T>
std::vector<T> ReadElements(InputFile& file, const Header& header) {
  constexpr size_t kBatch = 1 << 15;
  const size_t count = *ElementCount(header.shape);
  if (header.complex && !kIsComplex<T>)
    file.Fail("it holds complex numbers, which do not fit in " + TypeName<T>());
  const size_t size = header.element.size * (header.complex ? 2 : 1);
  const bool verbatim = CodeOf(header) == Code<T>() && !header.big_endian;
  file.CheckSize(count, sizeof(T));
  std::vector<T> values;
  values.reserve(file.Plausible(count, size));
  while (values.size() < count) {
    const size_t done = values.size();
    const size_t batch = std::min(kBatch, count - done);
    const std::string_view bytes = file.Take(batch * size);
    if (bytes.size() < batch * size) {
      file.Fail(absl::StrCat("the file ends after ", done + bytes.size() / size, " of ", count,
                             " elements"));
    }
    values.resize(done + batch);
    if (verbatim) {
      std::memcpy(static_cast<void*>(&values[done]), bytes.data(), bytes.size());
      continue;
    }
    for (size_t k = 0; k < batch; ++k) {
      values[done + k] = LoadAs<T>(file, header, &bytes[k * size], done + k);
    }
  }
  if (!file.Peek(1).empty()) {
    file.Fail(absl::StrCat("more data follows the ", count, " elements that the header gives"));
  }
  return values;
}

template <size_t kAlternative = 0>
Values OwnType(const InputFile& file, std::string_view code) {
  if constexpr (kAlternative == std::variant_size_v<Values>) {
    file.Fail(
        "programs have no floats of this size; save it as float32 or float64, or annotate the "
        "parameter");
  } else {
    using Vector = std::variant_alternative_t<kAlternative, Values>;
    if (Code<typename Vector::value_type>() == (code == "b1" ? "u1" : code)) return Vector();
    return OwnType<kAlternative + 1>(file, code);
  }
}

}  // namespace

Array ReadNpy(InputFile& file, const Values& like, bool open) {
  const Header header = ReadHeader(file);
  const auto read = [&]<typename T>(const std::vector<T>&) -> Values {
    return ReadElements<T>(file, header);
  };
  Array array{header.shape, std::visit(read, open ? OwnType(file, CodeOf(header)) : like)};
  array.boolean = open && header.element.code == "b1";
  if (header.fortran_order) ToRowMajor(array);
  return array;
}

std::string ReadNpyString(InputFile& file, size_t most_bytes) {
  ReadDictionary(file);
  std::string text(file.Take(most_bytes));
  std::erase(text, '\0');  // Unicode strings have four bytes for each character.
  return text;
}

NpyForm ReadNpyForm(InputFile& file) {
  const Header header = ReadHeader(file);
  if (header.big_endian || header.fortran_order)
    file.Fail("it is not little-endian and in C's order");
  return {CodeOf(header), header.shape};
}

std::string NpyHeader(const NpyForm& form) {
  const bool of_bytes = form.code.starts_with('S') || form.code.substr(1) == "1";
  std::string dictionary = absl::StrCat(
      "{'descr': '", of_bytes ? "|" : "<", form.code, "', 'fortran_order': False, 'shape': (",
      absl::StrJoin(form.shape, ", "), form.shape.size() == 1 ? ",), }" : "), }");
  // The elements start at a multiple of 64 bytes, after the magic and four more bytes.
  dictionary.append(63 - (kNpyMagic.size() + 4 + dictionary.size()) % 64, ' ').append("\n");
  const char version_and_length[] = {1, 0, static_cast<char>(dictionary.size() & 0xFF),
                                     static_cast<char>(dictionary.size() >> 8)};
  return absl::StrCat(kNpyMagic, std::string_view(version_and_length, 4), dictionary);
}

void WriteNpy(OutputFile& file, const Array& array) {
  const auto write = [&]<typename T>(const std::vector<T>& values) {
    file.Write(NpyHeader({array.boolean ? "b1" : Code<T>(), array.shape}));
    file.Write({reinterpret_cast<const char*>(values.data()), values.size() * sizeof(T)});
  };
  std::visit(write, array.values);
}

}  // namespace reprise::formats

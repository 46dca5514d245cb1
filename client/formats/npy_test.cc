#include <gmock/gmock.h>

#include "client/formats/test_files.h"

namespace reprise::formats {
namespace {

using namespace std::string_literals;
using testing::StartsWith;
using NpyTest = FileTest;

TEST_F(NpyTest, ReadsEveryKindOfRealInEitherByteOrder) {
  const std::tuple<std::string, std::string, double> cases[] = {
      {"'|b1'", "\1", 1},
      {"'|i1'", "\xFE", -2},
      {"'|u1'", "\xFE", 254},
      {"'<i2'", "\xFE\xFF", -2},
      {"'>u2'", "\1\2", 258},
      {"'>i4'", "\xFF\xFF\xFF\xFD", -3},
      {"'<u8'", "\7\0\0\0\0\0\0\0"s, 7},
      {"'<f2'", "\0\xBE"s, -1.5},
      {"'>f4'", "\x3F\xC0\0\0"s, 1.5},
      {"'>f8'", "\x3F\xF8\0\0\0\0\0\0"s, 1.5},
      {"'<f16'", "\0\0\0\0\0\0\0\xC0\xFF\x3F\0\0\0\0\0\0"s, 1.5},
  };
  for (const auto& [descr, data, value] : cases) {
    EXPECT_EQ(Read("a.npy", Npy(descr, "()", data), Dense<double>(0)), DenseArray({}, {value}))
        << descr;
  }
}

TEST_F(NpyTest, ReadsEveryVersionAndFortranOrder) {
  for (const char version : {1, 2, 3}) {
    const std::string file =
        Npy("'|u1'", "(2, 3, 2)", "\0\1\2\3\4\5\6\7\10\11\12\13"s, true, version);
    EXPECT_EQ(Read("a.npy", file, Dense<int32_t>(3)),
              DenseArray<int32_t>({2, 3, 2}, {0, 6, 2, 8, 4, 10, 1, 7, 3, 9, 5, 11}));
  }
}

TEST_F(NpyTest, WritesWhatNumPyWrites) {
  WriteArray(Path("a.npy"), DenseArray<uint8_t>({2}, {1, 2}));
  std::string header = "{'descr': '|u1', 'fortran_order': False, 'shape': (2,), }";
  header.resize(117, ' ');
  EXPECT_EQ(Contents("a.npy"), "\x93NUMPY\1\0\x76\0"s + header + "\n\1\2");
}

TEST_F(NpyTest, RefusalsNameTheCause) {
  const std::pair<std::string, std::string> cases[] = {
      {"1 2 3\n", "not a .npy file"},
      {"\x93NUMPY\2\0\xFF\xFF\xFF\xFF{"s, "the file ends inside its .npy header"},
      {Npy("'|u1'", "(1,)", "\1", false, 4), "unknown .npy version 4"},
      {Npy("'<c16'", "(0,)", ""), "it holds complex numbers, which do not fit in U32"},
      {Npy("'|O'", "(0,)", ""), "the elements have dtype \"|O\""},
      {Npy("[('a', '<f8')]", "(0,)", ""), "structured arrays are not supported"},
      {Npy("'|u1'", "3", ""), "the .npy header has no valid \"shape\""},
      {Npy("'|u1'", "(-1,)", ""), "the shape -1 is impossible"},
      {Npy("'|u1'", "(9999999999, 9999999999)", ""), "the shape 9999999999 by"},
      {Npy("'|u1'", "(900000000000000,)", "\1\2"), "the file ends after 2 of 900000000000000"},
      {Npy("'|u1'", "(1,)", "\1\2"), "more data follows the 1 elements"},
      {Npy("'|i1'", "(2,)", "\1\xFF"), "element 1 is -1, which does not fit in U32"},
      {Npy("'>f4'", "(1,)", "\x3F\xC0\0\0"s), "element 0 is 1.5, which does not fit in U32"},
      {Npy("'|u1'", "(1, 2)", "\1\2"), "expected a vector, but the file holds a matrix (1 by 2)"},
  };
  for (const auto& [file, cause] : cases) {
    EXPECT_THAT(Refusal("a.npy", file, Dense<uint32_t>(1)), StartsWith("a.npy: " + cause));
  }
}

}  // namespace
}  // namespace reprise::formats

#include <gmock/gmock.h>

#include "client/formats/test_files.h"

namespace reprise::formats {
namespace {

using namespace std::string_literals;
using testing::StartsWith;
using TextTest = FileTest;

TEST_F(TextTest, ReadsATableHoweverItWasSaved) {
  for (const char* text : {
           "1.5,2\n-3,4000\n",
           "1.5;2\r\n-3;4e3",
           "1.5\t2\r-3\t4D3\r",
           "  1.5   2\n -3 \t +4000  \n",
           "1.5,\t2,\n-3,\t4000,\n",
           "\uFEFF1.5, 2\n-3, 4000\n",
           "\"x\",\"y, m\"\n\"1.5\",\"2\"\n\"-3\",\"4000\"\n",
           "Results of run 7\n\nx1;x2\n;\n1.5;2\n;\n\n-3;4000\n",
           "#TIME;TEMP\n1.500;2.000\n-3.000;4000.000\n",
           "# 1 2\n% 3 4\n1.5 2 # first\n// 5 6\n-3 4000\n",
           ",x,y\n,1.5,2\n,-3,4000\n",
           "sep=;\n1,5;2\n-3;4000,000\n",
           "1,500\t2,0\n-3\t4000\n",
           "\"1,5\",2\n-3,4000\n",
           "Run\n\"1,5\",2\n-3,4000\n",
           "1.5,2\r\r\n\u22123,4000\u00A0\r\r\n",
           "*****\nTemp\xE9rature,\u6E29\u5EA61\n1.5,2,\n-3,4000,\n",
           "rows 2\ncolumns 2\nseed 7\n1.5,2\n-3,4000\n",
           "Pipe of 5\"\n\"time\n2024\",\"# of \"\"x\"\"\"\n1.5,2\n-3,4000\n",
           "t,x\n,m\n1.5,2\n-3,4000\n",
       }) {
    EXPECT_EQ(Read("t.csv", text, Dense<double>(2)), DenseArray({2, 2}, {1.5, 2, -3, 4000}))
        << text;
  }
}

TEST_F(TextTest, ARowOrAColumnIsAVector) {
  EXPECT_EQ(Read("t.txt", "1 2 3", Dense<double>(1)), DenseArray({3}, {1, 2, 3}));
  EXPECT_EQ(Read("t.txt", "b\n1\n2\n3\n", Dense<double>(1)), DenseArray({3}, {1, 2, 3}));
  EXPECT_EQ(Read("t.txt", "Run 7\n\"\"\nb (1/s)\n1\n", Dense<double>(1)), DenseArray({1}, {1}));
  EXPECT_EQ(Read("t.txt", "Run 7\n\n1\n\n# more\n2\n\n\n", Dense<double>(1)),
            DenseArray({2}, {1, 2}));
  for (const char* text : {"First run\nb\n1\n", "Results\n\nb\n1\n", "b\n===\n1\n"}) {
    EXPECT_EQ(Read("t.txt", text, Dense<double>(1)), DenseArray({1}, {1})) << text;
  }
  EXPECT_EQ(Read("t.csv", "b\r\r\n1\r\r\n2\r\r\n", Dense<double>(1)), DenseArray({2}, {1, 2}));
  EXPECT_EQ(Read("t.csv", "0,1,2\n", Dense<double>(1)), DenseArray({3}, {0, 1, 2}));
  EXPECT_EQ(Read("t.txt", "1\n2\n", Dense<double>(2)), DenseArray({2, 1}, {1, 2}));
}

TEST_F(TextTest, ReadsUtf16InEitherByteOrder) {
  std::u16string text = u"\uFEFFload \U0001F600\r\n";
  for (int k = 0; k < 20000; ++k) text += u"2.25 # \U0001F600\r\n";
  for (const bool big_endian : {false, true}) {
    std::string bytes;
    for (const char16_t unit : text) {
      bytes += static_cast<char>(big_endian ? unit >> 8 : unit);
      bytes += static_cast<char>(big_endian ? unit : unit >> 8);
    }
    EXPECT_TRUE(Read("t.txt", bytes, Dense<double>(1)) ==
                DenseArray({20000}, std::vector<double>(20000, 2.25)));
  }
}

TEST_F(TextTest, ReadsWhatFortranWrites) {
  EXPECT_EQ(Read("t.txt", "  1.5000000000000001-120\n -2.25+100\n 3.0E+00\n", Dense<double>(1)),
            DenseArray({3}, {1.5000000000000001e-120, -2.25e100, 3}));
  EXPECT_EQ(Read("t.txt", " 1.5,  4*0.,  6.75\n", Dense<double>(1)),
            DenseArray({6}, {1.5, 0, 0, 0, 0, 6.75}));
  EXPECT_EQ(Read("t.txt", " 3*1.\n 2., 2*-1.\n", Dense<double>(2)),
            DenseArray({2, 3}, {1, 1, 1, 2, -1, -1}));
  const std::string wrapped = "  1.5E+00  2.25E+00 -3.5E+00\n  4 5 6\n  6.75E+00\n";
  EXPECT_EQ(Read("t.txt", wrapped, Dense<double>(1)),
            DenseArray({7}, {1.5, 2.25, -3.5, 4, 5, 6, 6.75}));
  EXPECT_THAT(Refusal("t.txt", wrapped, Dense<double>(2)),
              StartsWith("t.txt:3: this row is 1 wide"));
  // Full lines could be a matrix.
  EXPECT_THAT(Refusal("t.txt", "1 2\n3 4\n", Dense<double>(1)), testing::HasSubstr("t.txt#all"));
  EXPECT_EQ(Read("t.txt#all", "1 2\n3 4\n", Dense<double>(1)), DenseArray({4}, {1, 2, 3, 4}));
  EXPECT_EQ(Read("t.txt#all", " 1.,\n 2*3.,\n 4.\n", Dense<double>(1)),
            DenseArray({4}, {1, 3, 3, 4}));
}

TEST_F(TextTest, RefusesWhatItCouldMisread) {
  const std::pair<std::string, std::string> cases[] = {
      {"", ": the file holds no numbers"},
      {"1,5\n2,25\n",
       ": expected a vector, but the file holds a matrix (2 by 2); if its commas are decimal, "
       "write points"},
      {"1,5\n2\n", ":2: this row is 1 wide, but line 1 is 2; is one missing, or is a comma"},
      {"1,5 2,5\n", ":1: \"5 2\" is not a number; write decimal points"},
      {"1,234;7\n", ":1: the comma in \"1,234\" may mark decimals or thousands"},
      {"1,5;2\n1.234;3\n", ":2: numbers have both commas (\"1,5\", line 1) and points (line 2)"},
      {"1;2\n1.234,5;3\n", ":2: \"1.234,5\" is not a number; write decimal points"},
      {"1,,3\n4,5,6\n", ":1: a cell is empty"},
      {"1\t2\t3\n4\t\t6\n", ":2: a cell is empty"},
      {"1,2,\n,3,4\n", ":2: this row is 3 wide"},
      {"\"b\n1\n2\n", ":1: a quote is not closed"},
      {",2\n3,4\n", ":1: a cell is empty"},
      {"x,y,z\n1,2,\n3,4,\n",
       ":2: a cell is empty; write nan or a number; if its column is not data, choose the others "
       "with t.csv#0-1"},
      {"load\n1.5\n\n2.5\n4\n", ":3: this row of a single column is empty; write nan if"},
      {"load\n\n2.5\n4\n", ":2: this row of a single column is empty"},
      {";1\n;\n;2\n", ":2: this row of a single column is empty"},
      {"1\n2\n\"\"\n", ":3: a cell is empty"},
      {",b\n0,1.5\n1,\n2,4\n", ":3: a cell is empty"},
      {"load\nn.a.\n1\n2\n", ":2: \"n.a.\" is not a number; write nan"},
      {"a,b\nn.a.,n.a.\n1,2\n", ":2: \"n.a.\" is not a number; write nan"},
      {"x\nerror\n1\n2\n", ":2: \"error\" is not a number; write nan"},
      {"Run 7\nx (m)\nno signal\n1\n", ":3: \"no signal\" is not a number; write nan"},
      {"*****\n1\n", ":1: \"*****\" is not a number"},
      {"1 234\n567\n", ":2: this row is 1 wide"},
      {"1 2 3\n4 5\n6 7 8\n", ":2: this row is 2 wide"},
      {"1\n1'234\n", ":2: \"1'234\" is not a number; write decimal points and no thousands"},
      {"1 3* 2\n", ":1: \"3*\" is not a number"},
      {"99999999999*0\n", ":1: this row has more than 2^26 cells"},
      {"1\n2\xFF\x1B[0m\n", ":2: \"2\uFFFD\uFFFD[0m\" is not a number"},
      {"1\n\"\"\n2\n", ":2: a cell is empty"},
      {"b\n\"\"\n2\n", ":2: a cell is empty"},
      {"b\nabout 1.5\n2\n", ":2: \"about\" is not a number"},
      {"b\n\uFF11\n2\n", ":2: "},
      {"1\n#N/A\n2\n", ":2: \"#N/A\" is not a number"},
      {"1;2\n#NV;4\n5;6\n", ":2: \"#NV\" is not a number"},
      {"1\n#SPILL!\n3\n", ":2: \"#SPILL!\" is not a number"},
      {"#\u00A1VALOR!\n3\n", ":1: "},
      {"a;b\n1.234;987\n12.500;3.000\n", ":2: the point in \"1.234\" may mark decimals or"},
      {"NA\n1\n2\n", ":1: \"NA\" is not a number; write nan for a missing value"},
      {"1.5.2\n1\n", ":1: \"1.5.2\" is not a number"},
      {"\u20AC1\n1\n", ":1: \"\u20AC1\" is not a number"},
      {"x,2\n3,4\n",
       ":1: \"x\" is not a number; if this line names the columns, give t.csv#header"},
      {"name,b\nleft,1\nright,2\n",
       ":2: \"left\" is not a number; if its column is not data, choose the others with t.csv#1"},
      {"1\n2\ntotal\n", ":3: \"total\" is not a number"},
      {"1\n50%\n", ":2: \"50%\" is not a number"},
      {"\xFF\xFE"s + "1\0\n"s, ": its UTF-16 is damaged or cut short"},
  };
  for (const auto& [text, cause] : cases) {
    EXPECT_THAT(Refusal("t.csv", text, Dense<double>(1)), StartsWith("t.csv" + cause));
  }
}

TEST_F(TextTest, TheLimitOfAnArrayBoundsALine) {
  constexpr int64_t kLimit = 1000;
  std::string wide;
  for (int k = 0; k < 70000; ++k) wide += "0 ";
  for (const std::string& text : {std::string("30000000*0\n"), wide}) {
    EXPECT_EQ(Refusal("t.txt", text, Dense<double>(1), kLimit),
              "t.txt:1: this row has more cells than --max-input allows");
  }
  EXPECT_EQ(Refusal("t.txt", "1\n" + std::string(5 << 20, '0'), Dense<double>(1), kLimit),
            "t.txt:2: this line is longer than --max-input allows");
  EXPECT_EQ(Read("t.txt#7", "5000*3\n", Dense<double>(1), kLimit), DenseArray({1}, {3}));
  EXPECT_EQ(Read("t.txt", wide, Dense<uint8_t>(1), 70000).shape, Shape{70000});
}

TEST_F(TextTest, LongRowsAreNotReadFarAhead) {
  const std::string row = "1" + std::string(9 << 20, ' ') + "\n";
  // Reading as far as the open quote would report that instead.
  EXPECT_THAT(Refusal("t.txt", row + "x" + row + "\"b\n", Dense<double>(1)),
              StartsWith("t.txt:2: \"x1\" is not a number"));
}

TEST_F(TextTest, IntegersAreExactOrRefused) {
  EXPECT_EQ(Read("t.txt", "9007199254740993 9007199254740993.0 -1e3", Dense<int64_t>(1)),
            DenseArray<int64_t>({3}, {9007199254740993, 9007199254740993, -1000}));
  for (const std::string value : {"1.5", "256", "-1", "nan", "inf"}) {
    EXPECT_EQ(Refusal("t.txt", "0\n" + value, Dense<uint8_t>(1)),
              "t.txt:2: \"" + value + "\" does not fit in U8");
  }
  EXPECT_EQ(Refusal("t.txt", "9223372036854775808", Dense<int64_t>(0)),
            "t.txt:1: \"9223372036854775808\" does not fit in I64");
  EXPECT_EQ(Refusal("t.txt", "1e39", Dense<float>(0)), "t.txt:1: \"1e39\" does not fit in F32");
}

}  // namespace
}  // namespace reprise::formats

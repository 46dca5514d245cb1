#include <gmock/gmock.h>

#include "client/formats/test_files.h"

namespace reprise::formats {
namespace {

using testing::StartsWith;

class MatrixMarketTest : public FileTest {
 protected:
  Array Matrix(const std::string& text, const Declaration& declared = Dense<double>(2)) {
    return Read("m.mtx", "%%MatrixMarket matrix " + text, declared);
  }
  std::string Cause(const std::string& text, const Declaration& declared = Sparse<double>()) {
    return Refusal("m.mtx", "%%MatrixMarket matrix " + text, declared);
  }
};

TEST_F(MatrixMarketTest, SortsRowsSumsDuplicatesAndKeepsZeros) {
  const Array expected{
      {3, 4}, std::vector<double>{0, 1.5, 0, 7}, Pattern{{0, 2, 2, 4}, {0, 3, 1, 2}}};
  EXPECT_EQ(Matrix("coordinate real general\n3 4 6\n3 3 7\n1 4 1\n3 2 2\n1 1 0\n1 4 .5\n3 2 -2\n",
                   Sparse<double>()),
            expected);
}

TEST_F(MatrixMarketTest, FillsInTheOtherHalf) {
  EXPECT_EQ(Matrix("coordinate real symmetric\n2 2 2\n1 1 4\n2 1 3\n"),
            DenseArray({2, 2}, {4, 3, 3, 0}));
  EXPECT_EQ(Matrix("coordinate integer skew-symmetric\n2 2 1\n2 1 3\n"),
            DenseArray({2, 2}, {0, -3, 3, 0}));
  EXPECT_EQ(Matrix("coordinate pattern symmetric\n2 2 1\n2 1\n"), DenseArray({2, 2}, {0, 1, 1, 0}));
  EXPECT_EQ(Matrix("array real symmetric\n2 2\n1\n2\n3\n"), DenseArray({2, 2}, {1, 2, 2, 3}));
  EXPECT_EQ(Matrix("array real skew-symmetric\n3 3\n1\n2\n3\n"),
            DenseArray({3, 3}, {0, -1, -2, 1, 0, -3, 2, 3, 0}));
}

TEST_F(MatrixMarketTest, BothTrianglesAreNotDoubled) {
  const std::string entries = "\n2 2 4\n1 1 3\n2 1 -1\n1 2 -1\n2 2 3\n";
  EXPECT_EQ(Matrix("coordinate  real symmetric" + entries, Sparse<double>()),
            Matrix("coordinate  real general" + entries, Sparse<double>()));
  EXPECT_EQ(Matrix("coordinate pattern symmetric\n2 2 2\n2 1\n1 2\n"),
            DenseArray({2, 2}, {0, 1, 1, 0}));
  EXPECT_EQ(Matrix("coordinate real skew-symmetric\n2 2 3\n2 1 1\n1 2 -3\n2 1 2\n"),
            DenseArray({2, 2}, {0, -3, 3, 0}));
}

TEST_F(MatrixMarketTest, AnEntryMayLieInEitherTriangle) {
  EXPECT_EQ(Matrix("coordinate real symmetric\n3 3 3\n1 2 5\n3 2 3\n3 2 4\n"),
            DenseArray({3, 3}, {0, 5, 0, 5, 0, 7, 0, 7, 0}));
}

TEST_F(MatrixMarketTest, TrianglesThatDisagreeAreRefused) {
  EXPECT_THAT(Cause("coordinate real symmetric\n2 2 2\n2 1 -1\n1 2 -1.5\n"),
              StartsWith("m.mtx: the file gives both triangles, but they are not symmetric: (1, 2) "
                         "is -1.5 and (2, 1) is -1"));
  EXPECT_THAT(Cause("coordinate real symmetric\n3 3 3\n2 1 1\n1 2 1\n3 1 4\n"),
              testing::HasSubstr("(3, 1) is 4 and (1, 3) is 0"));
  EXPECT_THAT(Cause("coordinate real skew-symmetric\n2 2 2\n2 1 1\n1 2 1\n"),
              testing::HasSubstr("not skew-symmetric"));
}

TEST_F(MatrixMarketTest, ArraysAreColumnMajor) {
  EXPECT_EQ(Matrix("array real general\n2 3\n1\n2\n3\n4\n5\n6"),
            DenseArray({2, 3}, {1, 3, 5, 2, 4, 6}));
}

TEST_F(MatrixMarketTest, TakesFreeFormFiles) {
  EXPECT_EQ(Read("m.dat",
                 "\xEF\xBB\xBF %%MATRIXMARKET  Matrix\tCOORDINATE Real GENERAL\r\n% note\r\n\r\n"
                 "  3 1 3 \r\n\r\n1\t1 1.5D+2\r\n % note\r\n2 1 +2.d-1\r\n3 1 1e-400\r\n\r\n",
                 Dense<double>(1)),
            DenseArray({3}, {150, 0.2, 0}));
}

TEST_F(MatrixMarketTest, LinesMayStraddleBlocks) {
  constexpr int kRows = 300000;
  std::string text = "array integer general\r\n" + std::to_string(kRows) + " 1\r\n";
  std::vector<int32_t> expected;
  for (int i = 0; i < kRows; ++i) text += std::to_string(expected.emplace_back(i * 31)) + "\r\n";
  EXPECT_TRUE(Matrix(text, Dense<int32_t>(1)) == DenseArray({kRows}, expected));
  EXPECT_THAT(Cause(text + "1\r\n"), StartsWith("m.mtx:300003: more entries"));
}

TEST_F(MatrixMarketTest, RefusalsNameFileLineAndCause) {
  const std::pair<std::string, std::string> cases[] = {
      {"coordinate real\n", "1: expected a banner like"},
      {"coordinate complex hermitian\n1 1 0\n",
       " it holds complex numbers, which do not fit in F64"},
      {"sparse real general\n", "1: the format is \"sparse\"; expected one of coordinate, array"},
      {"array text general\n", "1: the field is \"text\""},
      {"array real upper\n", "1: the symmetry is \"upper\""},
      {"array pattern general\n", "1: a pattern needs the coordinate format"},
      {"array real general\n%\n", "2: expected the size line, \"ROWS COLUMNS\", but the file ends"},
      {"array real general\n-1 2\n", "2: the size -1 is negative"},
      {"array real symmetric\n2 3\n", "2: a matrix with a symmetry must be square, not 2 by 3"},
      {"array real general\n9999999999 9999999999\n", "2: a matrix of 9999999999 by"},
      {"coordinate real general\n9999999999 1 0\n", "2: a matrix of 9999999999 by 1 is too large"},
      {"coordinate real general\n2 2 1\n3 1 1\n", "3: row 3 is outside 1 to 2"},
      {"coordinate real general\n2 2 1\n1 0 1\n", "3: column 0 is outside 1 to 2"},
      {"coordinate real general\n2 2 1\n1 1 1,5\n", "3: \"1,5\" is not a number"},
      {"coordinate real general\n2 2 1\n1 1\n",
       "3: expected \"ROW COLUMN VALUE\", but the line has 2"},
      {"coordinate real general\n2 2 1\n1 1 1 2\n", "3: expected \"ROW COLUMN VALUE\""},
      {"coordinate real general\n2 2 1\n1 1 1e999\n", "3: \"1e999\" does not fit in F64"},
      {"coordinate real general\n2 2 1\n1 1 1\n2 2 1\n", "4: more entries than the 1 that"},
  };
  for (const auto& [text, cause] : cases) EXPECT_THAT(Cause(text), StartsWith("m.mtx:" + cause));
}

TEST_F(MatrixMarketTest, APromiseOfMoreThanTheFileHoldsIsNotAllocated) {
  EXPECT_EQ(Cause("coordinate real general\n4000000000 4000000000 900000000000000\n1 1 1\n"),
            "m.mtx:3: the file ends after 1 of 900000000000000 entries");
  EXPECT_EQ(Cause("array real symmetric\n100000000 100000000\n1\n"),
            "m.mtx:3: the file ends after 1 of 5000000050000000 entries");
}

TEST_F(MatrixMarketTest, IntegersNeverWrap) {
  EXPECT_EQ(Cause("coordinate integer general\n1 1 2\n1 1 200\n1 1 200\n", Sparse<uint8_t>()),
            "m.mtx: the sum of the entries at (1, 1) does not fit in U8");
  EXPECT_EQ(Cause("array integer skew-symmetric\n2 2\n5\n", Dense<uint32_t>(2)),
            "m.mtx:3: this skew-symmetric entry's negative does not fit in U32");
}

}  // namespace
}  // namespace reprise::formats

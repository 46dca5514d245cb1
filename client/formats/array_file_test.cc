#include "client/formats/array_file.h"

#include <gmock/gmock.h>

#include <cmath>
#include <limits>

#include "absl/strings/str_cat.h"
#include "client/formats/output_file.h"
#include "client/formats/test_files.h"

namespace reprise::formats {
namespace {

namespace fs = std::filesystem;
using testing::HasSubstr;
using testing::ThrowsMessage;

constexpr const char* kNames[] = {"a.npy",    "a.mtx",     "a.csv",    "a.tsv",    "a.TXT",
                                  "a.mtx.gz", "a.npy.bz2", "a.csv.xz", "a.txt.zst"};

class ArrayFileTest : public FileTest {
 protected:
  template <typename T>
  void ExpectRoundTrips() {
    using Limits = std::numeric_limits<T>;
    const std::vector<T> values = {Limits::lowest(), Limits::max(),      Limits::denorm_min(),
                                   T{1} / T{3},      Limits::infinity(), T{7}};
    for (const char* name : kNames) {
      for (const Array& array : {DenseArray({2, 3}, values), DenseArray({6}, values),
                                 DenseArray<T>({}, {Limits::max()})}) {
        WriteArray(Path(name), array);
        EXPECT_EQ(ReadArray(Path(name), Dense<T>(array.shape.size())), array)
            << name << " " << TypeName<T>();
      }
    }
  }
};

TEST_F(ArrayFileTest, EveryTypeRoundTripsExactlyInEveryFormat) {
  ExpectRoundTrips<double>();
  ExpectRoundTrips<float>();
  ExpectRoundTrips<int32_t>();
  ExpectRoundTrips<int64_t>();
  ExpectRoundTrips<uint32_t>();
  ExpectRoundTrips<uint64_t>();
  ExpectRoundTrips<uint8_t>();
}

TEST_F(ArrayFileTest, NanAndNegativeZeroSurvive) {
  for (const char* name : kNames) {
    WriteArray(Path(name), DenseArray({2}, {-std::nan(""), -0.0}));
    const auto values =
        std::get<std::vector<double>>(ReadArray(Path(name), Dense<double>(1)).values);
    EXPECT_TRUE(std::isnan(values[0]) && std::signbit(values[1])) << name;
  }
}

TEST_F(ArrayFileTest, OnlyMatrixMarketKeepsAStoredZero) {
  const Array matrix{{3, 2}, std::vector<double>{0, 5, 6}, Pattern{{0, 0, 2, 3}, {0, 1, 0}}};
  WriteArray(Path("a.mtx"), matrix);
  EXPECT_EQ(ReadArray(Path("a.mtx"), Sparse<double>()), matrix);
  WriteArray(Path("a.csv"), matrix);
  EXPECT_EQ(Contents("a.csv"), "0,0\n0,5\n6,0\n");
  EXPECT_EQ(ReadArray(Path("a.csv"), Sparse<double>()),
            (Array{{3, 2}, std::vector<double>{5, 6}, Pattern{{0, 0, 1, 2}, {1, 0}}}));
}

TEST_F(ArrayFileTest, RefusesWhatCannotBeRead) {
  WriteArray(Path("a.mtx.gz"), DenseArray({1000}, std::vector<double>(1000, 0.1)));
  const std::string whole = Contents("a.mtx.gz");
  EXPECT_EQ(Refusal("b.mtx.gz", whole.substr(0, whole.size() - 4), Dense<double>(1)),
            "b.mtx.gz: cannot read: unexpected end of file");
  EXPECT_THAT([&] { ReadArray(Path("none.npy"), Dense<double>(1)); },
              ThrowsMessage<FileError>(HasSubstr("none.npy: cannot open: No such file")));
  EXPECT_THAT([&] { ReadArray(Path(""), Dense<double>(1)); },
              ThrowsMessage<FileError>(HasSubstr("cannot read: Is a directory")));
}

TEST_F(ArrayFileTest, OtherFormatsAreRefusedWithWhatToSaveThemAs) {
  using namespace std::string_literals;
  const std::pair<std::string, std::string> cases[] = {
      {"MATLAB 5.0 MAT-file Platform: posix\0\0\1IM"s, "this is a MATLAB file; save the array as"},
      {"\x89HDF\r\n\x1A\n", "this is HDF5 or NetCDF; save"},
      {"\xD0\xCF\x11\xE0\xA1\xB1", "this is a spreadsheet; save"},
      {"\0\x12\x7B\x50\0\0\0\6"s, "this is PETSc's binary format; save"},
      {"7z\xBC\xAF\x27\x1C", "this is compressed twice, or in a way that is not read"},
      {"Default title     0\n     8     1     1     6\nRUA      6      6     16      0\n"
       "(26I3)    (40I2)    (3E25.16)\n  1  3  6  9 12 15 17\n",
       "this is a Harwell-Boeing or Rutherford-Boeing file; download or save"},
      {"\0\0\0\0\0\0\xF8\x3F"s, "this file is binary"},
      {"1\0\n\0"s, "this file is binary, or UTF-16 without a byte-order mark"},
  };
  for (const auto& [bytes, cause] : cases) {
    for (const std::string name : {"a.dat", "a.mtx", "a.npy"}) {
      EXPECT_THAT(Refusal(name, bytes, Sparse<double>()),
                  testing::StartsWith(absl::StrCat(name, ": ", cause)));
    }
  }
}

TEST_F(ArrayFileTest, AnArrayPastTheLimitIsRefusedBeforeItIsHeld) {
  const std::string banner = "%%MatrixMarket matrix ";
  std::string column, edges;
  for (int k = 0; k < 200; ++k) column += "1\n", edges += "0 0\n";
  Declaration square = Sparse<double>();
  square.extents = {"n", "n"};
  const std::pair<std::string, Declaration> cases[] = {
      {banner + "array real general\n1000000000 1000\n", Dense<double>(2)},
      {banner + "coordinate real general\n9 9 1000000000000\n", square},
      {banner + "coordinate real general\n4000000000 4000000000 0\n", square},
      {banner + "coordinate real general\n100 4000000000 0\n", Dense<double>(2)},
      {Npy("'|u1'", "(1000000000000,)", ""), Dense<double>(1)},
      {Npy("'|u1'", "(1000000000000, 0)", ""), Sparse<double>()},
      {column + "not reached\n", Dense<double>(1)},
      {edges + "not reached\n", square},
      {"0 4000000000\n", square},
  };
  for (const auto& [bytes, declared] : cases) {
    EXPECT_EQ(Refusal("a", bytes, declared, /*max_bytes=*/1000),
              "a: the array takes more than the 1000 bytes that --max-input allows");
  }
}

TEST_F(ArrayFileTest, ChecksAnOutputWithoutMakingIt) {
  CheckWritable(Path("a.npy"), 4);
  EXPECT_TRUE(fs::is_empty(Path("")));
  EXPECT_THAT([&] { CheckWritable(Path("a.bin"), 1); },
              ThrowsMessage<FileError>(HasSubstr("must end in")));
  EXPECT_THAT([&] { CheckWritable(Path("a.csv"), 3); },
              ThrowsMessage<FileError>(HasSubstr("only .npy")));
  EXPECT_THAT([&] { CheckWritable(Path("no/a.csv"), 1); },
              ThrowsMessage<FileError>(HasSubstr("No such file")));
  fs::create_directory(Path("d.csv"));
  EXPECT_THAT([&] { CheckWritable(Path("d.csv"), 1); },
              ThrowsMessage<FileError>(HasSubstr("not a regular file")));
  EXPECT_THAT([&] { CheckSparseWritable(Path("a.npy"), {100000, 100000}); },
              ThrowsMessage<FileError>(HasSubstr("use .mtx")));
}

TEST_F(ArrayFileTest, AnUnfinishedOutputLeavesTheOldFile) {
  WriteArray(Path("a.txt"), DenseArray({}, {1}));
  OutputFile(Path("a.txt")).Write("2\n");
  EXPECT_EQ(Contents("a.txt"), "1\n");
  EXPECT_EQ(std::distance(fs::directory_iterator(Path("")), {}), 1);
}

TEST_F(ArrayFileTest, WritesThroughALinkAndKeepsPermissions) {
  WriteArray(Path("a.txt"), DenseArray({}, {1}));
  fs::permissions(Path("a.txt"), fs::perms::owner_read | fs::perms::owner_write);
  fs::create_symlink("a.txt", Path("link.txt"));
  WriteArray(Path("link.txt"), DenseArray({}, {2}));
  EXPECT_EQ(Contents("a.txt"), "2\n");
  EXPECT_EQ(fs::status(Path("a.txt")).permissions(),
            fs::perms::owner_read | fs::perms::owner_write);

  fs::create_symlink("new.txt", Path("ahead.txt"));
  WriteArray(Path("ahead.txt"), DenseArray({}, {3}));
  EXPECT_EQ(Contents("new.txt"), "3\n");
  fs::create_symlink("circle.txt", Path("circle.txt"));
  EXPECT_THROW(WriteArray(Path("circle.txt"), DenseArray({}, {4})), FileError);
}

}  // namespace
}  // namespace reprise::formats

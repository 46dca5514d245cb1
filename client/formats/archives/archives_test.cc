#include <archive.h>
#include <archive_entry.h>
#include <gmock/gmock.h>

#include "client/formats/output_file.h"
#include "client/formats/test_files.h"

namespace reprise::formats {
namespace {

using testing::HasSubstr;
using testing::StartsWith;
using Members = std::vector<std::pair<std::string, std::string>>;

// A name that ends in / is a folder.
std::string Pack(int (*set_format)(archive*), const Members& members) {
  std::string bytes(1 << 20, 0);
  size_t used = 0;
  archive* writer = archive_write_new();
  set_format(writer);
  archive_write_open_memory(writer, bytes.data(), bytes.size(), &used);
  for (const auto& [name, contents] : members) {
    archive_entry* entry = archive_entry_new();
    archive_entry_set_pathname(entry, name.c_str());
    archive_entry_set_filetype(entry, name.ends_with('/') ? AE_IFDIR : AE_IFREG);
    archive_entry_set_size(entry, std::ssize(contents));
    EXPECT_EQ(archive_write_header(writer, entry), ARCHIVE_OK);
    archive_write_data(writer, contents.data(), contents.size());
    archive_entry_free(entry);
  }
  archive_write_free(writer);
  return bytes.substr(0, used);
}
std::string Tar(const Members& members) { return Pack(archive_write_set_format_ustar, members); }
std::string Zip(const Members& members) { return Pack(archive_write_set_format_zip, members); }

std::string Bytes(const std::string& shape, const std::vector<int8_t>& values) {
  return Npy("'|i1'", shape, std::string(values.begin(), values.end()));
}
std::string Vector(const std::vector<int8_t>& values) {
  return Bytes("(" + std::to_string(values.size()) + ",)", values);
}
std::string SparseNpz(const std::string& format, Members members) {
  members.emplace_back("format.npy", Npy("'|S3'", "()", format));
  members.emplace_back("shape.npy", Vector({2, 4}));
  return Zip(members);
}

class ArchivesTest : public FileTest {
 protected:
  std::string Compressed(const std::string& extension, std::string_view bytes) const {
    OutputFile file(Path("packed" + extension));
    file.Write(bytes);
    file.Commit();
    return Contents("packed" + extension);
  }

  const std::string mtx_ = "%%MatrixMarket matrix coordinate real general\n1 2 1\n1 2 5\n";
  const Array matrix_ = DenseArray({1, 2}, {0, 5});
};

TEST_F(ArchivesTest, EveryCompressionIsToldByItsFirstBytes) {
  for (const auto& [extension, magic] : Members{{".gz", "\x1F\x8B"},
                                                {".bz2", "BZh"},
                                                {".xz",
                                                 "\xFD"
                                                 "7zXZ"},
                                                {".zst", "\x28\xB5"}}) {
    EXPECT_THAT(Compressed(extension, mtx_), StartsWith(magic));
    EXPECT_EQ(Read("A", Compressed(extension, mtx_), Dense<double>(2)), matrix_);
    EXPECT_EQ(Read("A", Compressed(extension, Tar({{"B.mtx", mtx_}})), Dense<double>(2)), matrix_);
    EXPECT_EQ(
        Read("A", Compressed(extension, "1\n") + Compressed(extension, "2\n"), Dense<double>(1)),
        DenseArray({2}, {1, 2}));
  }
}

TEST_F(ArchivesTest, OnlyZerosMayFollowCompressedData) {
  const std::string zeros(300000, '\0');
  for (const std::string extension : {".gz", ".bz2", ".xz", ".zst"}) {
    const std::string packed = Compressed(extension, "1\n2\n");
    for (const std::string& rest : {std::string("3\n4\n"), std::string("3"), zeros + "3\n"}) {
      EXPECT_THAT(Refusal("v", packed + rest, Dense<double>(1)), StartsWith("v: cannot read: "))
          << extension << " " << rest.size();
    }
    if (extension == ".zst") continue;  // That format has no padding.
    EXPECT_EQ(Read("v", packed + zeros, Dense<double>(1)), DenseArray({2}, {1, 2})) << extension;
  }
  EXPECT_EQ(Refusal("A", Compressed(".gz", Tar({{"A.mtx", mtx_}})) + "x", Dense<double>(2)),
            "A: cannot read: other bytes follow the end of its compressed data");
}

TEST_F(ArchivesTest, DamageNeverGivesOtherNumbers) {
  std::string text;
  for (int k = 1; k < 40; ++k) text += std::to_string(k * k * 7919 % 1000) + "\n";
  const Array right = Read("v", text, Dense<double>(1));
  std::vector<std::string> files = {Zip({{"v.txt", text}})};
  for (const char* extension : {".gz", ".bz2", ".xz", ".zst"}) {
    files.push_back(Compressed(extension, text));
    files.push_back(Compressed(extension, Tar({{"v.txt", text}})));
  }
  for (const std::string& file : files) {
    for (size_t at = 0; at < std::min<size_t>(file.size(), 300); at += 7) {
      std::string flipped = file;
      flipped[at] ^= 4;
      for (const std::string& damaged : {flipped, file.substr(0, at)}) {
        std::optional<Array> read;
        try {
          read = Read("v", damaged, Dense<double>(1));
        } catch (const FileError&) {
          continue;
        }
        EXPECT_EQ(read, right) << "byte " << at << " of "
                               << testing::PrintToString(file.substr(0, 4));
      }
    }
  }
}

TEST_F(ArchivesTest, SuiteSparsesMatrixIsNamedLikeItsArchive) {
  const std::string file = Compressed(
      ".gz", Tar({{"A.1/", ""},
                  {"A.1/A.1_b.mtx", "%%MatrixMarket matrix array real general\n1 1\n7\n"},
                  {"A.1/A.1.mtx", mtx_},
                  {"A.1/README.txt", "1\n"}}));
  EXPECT_EQ(Read("A.1.tar.gz", file, Dense<double>(2)), matrix_);
  EXPECT_EQ(Read("A.1.tgz", file, Dense<double>(2)), matrix_);
  for (const std::string member : {"A.1_b", "A.1_b.mtx", "A.1/A.1_b.mtx"}) {
    EXPECT_EQ(Read("A.1.tar.gz#" + member, file, Dense<double>(1)), DenseArray({1}, {7}));
  }
  EXPECT_EQ(Refusal("B.tar.gz", file, Dense<double>(2)),
            "B.tar.gz: the archive holds 3 files; choose one of A.1/A.1_b.mtx, A.1/A.1.mtx, "
            "A.1/README.txt, as in B.tar.gz#A.1/A.1_b.mtx");
}

TEST_F(ArchivesTest, ChoosesAMemberAndItsColumns) {
  const std::string npz = Zip({{"a.npy", Vector({1})}, {"data.npy", Vector({2})}});
  EXPECT_EQ(Read("a.npz#data", npz, Dense<double>(1)), DenseArray({1}, {2}));
  EXPECT_THAT(Refusal("a.npz", npz, Dense<double>(1)), HasSubstr("as in a.npz#a.npy"));
  EXPECT_THAT(Refusal("a.npz#c", npz, Dense<double>(1)),
              HasSubstr("no member \"c\"; choose one of"));
  const std::string zip = Zip({{"__MACOSX/._t.csv", "\1"}, {"t.csv", "x,y\n1,2\n3,z\n"}});
  EXPECT_EQ(Read("a.zip#t.csv#x", zip, Dense<double>(1)), DenseArray({2}, {1, 3}));
  EXPECT_EQ(Refusal("a.zip", zip, Dense<double>(2)), "a.zip#t.csv:3: \"z\" is not a number");
}

TEST_F(ArchivesTest, RefusalsNameTheCause) {
  const std::pair<std::string, std::string> cases[] = {
      {Zip({{"xl/workbook.xml", "<"}, {"xl/styles.xml", "<"}}), "a: this is a spreadsheet; save"},
      {Tar({{"d/", ""}}), "a: the archive holds no file"},
      {Tar({{"v.gz", Compressed(".gz", "1\n")}}), "a#v.gz: this is compressed twice"},
      {Tar({{"x\1", "1\n"}, {"y", "1\n"}}),
       "a: the archive holds 2 files; choose one of x\uFFFD, y"},
  };
  for (const auto& [file, cause] : cases) {
    EXPECT_THAT(Refusal("a", file, Dense<double>(1)), StartsWith(cause));
  }
  EXPECT_THAT(Refusal("a#x", Tar({{"x", "1\n"}, {"x", "2\n"}}), Dense<double>(1)),
              HasSubstr("more than once"));
  EXPECT_THAT(Refusal("a", Zip({{"z.npy", Bytes("(100000,)", std::vector<int8_t>(100000))}}),
                      Dense<double>(1), /*max_bytes=*/100000),
              StartsWith("a#z.npy: the array takes more than the 100000 bytes"));
}

TEST_F(ArchivesTest, ReadsEachOfSciPysSparseFormats) {
  const std::string files[] = {
      SparseNpz("csr", {{"indices.npy", Vector({2, 0, 1, 3})},
                        {"indptr.npy", Vector({0, 2, 4})},
                        {"data.npy", Vector({2, 1, 3, 4})}}),
      SparseNpz("csc", {{"indices.npy", Vector({0, 1, 0, 1})},
                        {"indptr.npy", Vector({0, 1, 2, 3, 4})},
                        {"data.npy", Vector({1, 3, 2, 4})}}),
      SparseNpz("coo", {{"row.npy", Vector({1, 0, 1, 0, 1})},
                        {"col.npy", Vector({3, 0, 1, 2, 3})},
                        {"data.npy", Vector({5, 1, 3, 2, -1})}}),
      SparseNpz("bsr", {{"indices.npy", Vector({0, 1})},
                        {"indptr.npy", Vector({0, 2})},
                        {"data.npy", Bytes("(2, 2, 2)", {1, 0, 0, 3, 2, 0, 0, 4})}}),
      SparseNpz("dia", {{"offsets.npy", Vector({0, 2})},
                        {"data.npy", Bytes("(2, 4)", {1, 3, 9, 9, 9, 9, 2, 4})}}),
  };
  for (const std::string& file : files) {
    EXPECT_EQ(ToDense(Read("A.npz", file, Sparse<double>())),
              DenseArray({2, 4}, {1, 0, 2, 0, 0, 3, 0, 4}));
  }
}

TEST_F(ArchivesTest, RefusesASparseMatrixWhosePartsDisagree) {
  const auto csr = [&](const std::vector<int8_t>& indices, const std::vector<int8_t>& offsets) {
    return Refusal("A.npz",
                   SparseNpz("csr", {{"indices.npy", Vector(indices)},
                                     {"indptr.npy", Vector(offsets)},
                                     {"data.npy", Vector({1, 2})}}),
                   Sparse<double>());
  };
  EXPECT_THAT(csr({0, 4}, {0, 1, 2}), StartsWith("A.npz: indices.npy does not fit"));
  EXPECT_THAT(csr({0}, {0, 1, 1}), StartsWith("A.npz: indices.npy does not fit"));
  EXPECT_THAT(csr({0, 1}, {0, 3, 2}), StartsWith("A.npz: indptr.npy does not fit"));
  EXPECT_THAT(csr({0, 1}, {0, 1, 3}), StartsWith("A.npz: indptr.npy does not fit"));
  EXPECT_EQ(Refusal("A.npz", SparseNpz("coo", {{"data.npy", Vector({1})}}), Sparse<double>()),
            "A.npz: the sparse matrix has no row.npy");
}

}  // namespace
}  // namespace reprise::formats

// Users' files, from the command line to a buffer and back.
#include "client/formats/output_file.h"
#include "tests/harness/harness.h"

namespace reprise::test {
namespace {

using ::testing::HasSubstr;

class FilesTest : public ::testing::Test {
 protected:
  Outcome Multiply(const std::string& matrix, const std::string& vector,
                   const std::string& limit = "1GiB") const {
    return RunProgram(
        {CliPath(), "run", graph_, "--in", "A=" + files_.Path(matrix), "--in",
         "x=" + files_.Path(vector), "--out", "y=" + files_.Path("y.txt"), "--max-input", limit},
        {{"REPRISE_SERVER", SharedDaemon().address()}});
  }

  Scratch files_;
  const std::string graph_ = files_.Write("product.txtpb", R"(
    buffers { name: "A" shape: ["n", "n"] sparse: true }
    buffers { name: "x" shape: "n" }
    buffers { name: "y" shape: "n" }
    nodes { compute: "y = A @ x" })");
  const std::string edges_ = files_.Write("edges.txt", "# from to\n0 1\n1 0\n2 0\n2 1\n");
};

TEST_F(FilesTest, EdgesFillTheDeclaredSquareAndAColumnIsChosen) {
  files_.Write("frame.csv", ",kind,load\n0,a,1.5\n1,b,20\n2,c,300\n");
  Outcome outcome = Multiply("edges.txt", "frame.csv");
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.err, HasSubstr("frame.csv#1\n"));
  outcome = Multiply("edges.txt", "frame.csv#load");
  ASSERT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_EQ(files_.Read("y.txt"), "20\n1.5\n21.5\n");
}

TEST_F(FilesTest, ASmallFileThatUnpacksPastTheLimitIsRefused) {
  formats::OutputFile file(files_.Path("zeros.txt.zst"));
  for (int k = 0; k < 1000000; ++k) file.Write("0\n");
  file.Commit();
  const Outcome outcome = Multiply("edges.txt", "zeros.txt.zst", "1MiB");
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.err, HasSubstr("zeros.txt.zst: the array takes more than the 1048576 bytes"));
}

}  // namespace
}  // namespace reprise::test

// Products with sparse and dense matrices. All values are small integers, so sums are exact.

#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "tests/harness/harness.h"

namespace reprise::test {
namespace {

using ::testing::ElementsAre;

// Rows have the given lengths. Columns are in no order, and long rows repeat some.
Matrix WithRowLengths(const std::vector<int>& lengths, int64_t columns) {
  Matrix matrix{std::ssize(lengths), columns, {0}};
  for (int64_t row = 0; row < matrix.rows; ++row) {
    for (int64_t k = 0; k < lengths[row]; ++k) {
      matrix.columns.push_back((row + k * 37) % columns);
      matrix.values.push_back(static_cast<double>((row + 3 * k) % 7 - 2));
    }
    matrix.row_offsets.push_back(std::ssize(matrix.columns));
  }
  return matrix;
}

// `count` lengths that go round from `least` to `most`.
std::vector<int> Lengths(int count, int least, int most) {
  std::vector<int> lengths(count);
  for (int row = 0; row < count; ++row) lengths[row] = least + row % (most - least + 1);
  return lengths;
}

class ProductsTest : public SessionTest {
 protected:
  void ExpectSparseProducts(const Matrix& a) const {
    std::vector<double> x(a.cols);
    for (int64_t k = 0; k < a.cols; ++k) x[k] = static_cast<double>(k % 5 - 1);
    const std::vector<double> y = Multiply(a, x);
    std::vector<double> z(a.cols);
    double squares = 0;
    double trace = 0;
    for (int64_t row = 0; row < a.rows; ++row) {
      squares += y[row] * y[row];
      for (int64_t k = a.row_offsets[row]; k < a.row_offsets[row + 1]; ++k) {
        z[a.columns[k]] += a.values[k] * y[row];
        if (a.columns[k] == row) trace += a.values[k];
      }
    }
    const Executable program =
        Instantiate(R"graph(
      buffers { name: "A" shape: ["m", "n"] sparse: true }
      buffers { name: "x" shape: "n" }
      buffers { name: "y" shape: "m" }
      buffers { name: "squares" }
      buffers { name: "trace" }
      nodes { compute: "y = A @ x; squares = dot(y, y); x = A.T @ y; trace = sum(diag(A))" })graph",
                    {{"A", session_.Upload(a)}, {"x", Upload(x)}, {"y", -99}});
    program.Replay();
    EXPECT_EQ(Read(program, "y"), y);
    EXPECT_EQ(Read(program, "x"), z);
    EXPECT_THAT(Read(program, "squares"), ElementsAre(squares));
    EXPECT_THAT(Read(program, "trace"), ElementsAre(trace));
  }

  void ExpectRowsOfEveryLength() const {
    std::vector<int> few_huge = Lengths(900, 0, 4);
    few_huge[0] = 5000;
    few_huge[450] = 129;
    few_huge[451] = 2049;
    few_huge[899] = 7001;
    int index = 0;
    for (const Matrix& a :
         {WithRowLengths({}, 3), WithRowLengths({0, 0}, 0), WithRowLengths(Lengths(40, 0, 0), 40),
          WithRowLengths(Lengths(1025, 0, 6), 700), WithRowLengths(Lengths(130, 8, 24), 300),
          WithRowLengths(Lengths(257, 30, 80), 257), WithRowLengths(Lengths(3, 3000, 3002), 1000),
          WithRowLengths(Lengths(2000, 1, 2), 2), WithRowLengths(few_huge, 6000)}) {
      SCOPED_TRACE("matrix " + std::to_string(index++));
      ExpectSparseProducts(a);
    }
  }
};

TEST_F(ProductsTest, SparseRowsOfEveryLength) { ExpectRowsOfEveryLength(); }

TEST_F(ProductsTest, SparseRowsOfEveryLengthWithWideIndices) {
  const Daemon daemon({"--wide-indices"});
  session_ = daemon.Open();
  ExpectRowsOfEveryLength();
}

TEST_F(ProductsTest, DenseMatricesOfEveryProportion) {
  const Graph graph = Load(R"(
    buffers { name: "A" shape: ["m", "n"] }
    buffers { name: "x" shape: "n" }
    buffers { name: "y" shape: "m" }
    nodes { compute: "A[i, j] = (i + 2 * j) % 5; x[j] = j % 3; y = A @ (x + 1); x = A.T @ y" })");
  for (const auto& [m, n] : {std::pair(0, 3), {3, 0}, {1, 1}, {33, 70}, {2, 3000}, {3000, 2}}) {
    SCOPED_TRACE(std::to_string(m) + " by " + std::to_string(n));
    std::vector<double> x(n);
    std::vector<double> y(m);
    for (int i = 0; i < m; ++i) {
      for (int j = 0; j < n; ++j) y[i] += (i + 2 * j) % 5 * (j % 3 + 1);
      for (int j = 0; j < n; ++j) x[j] += (i + 2 * j) % 5 * y[i];
    }
    const Executable program = Instantiate(graph, {{"m", m}, {"n", n}});
    program.Replay();
    EXPECT_EQ(Read(program, "y"), y);
    EXPECT_EQ(Read(program, "x"), x);
  }
}

}  // namespace
}  // namespace reprise::test

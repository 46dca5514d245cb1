// Products with matrices that the daemon repacks. All values are small integers, so sums are exact.

#include <cmath>
#include <cstdint>
#include <functional>
#include <nlohmann/json.hpp>
#include <string>
#include <vector>

#include "tests/harness/harness.h"

namespace reprise::test {
namespace {

using ::testing::Each;
using ::testing::ElementsAreArray;

// Row i has the columns `columns(i)`, of those that are inside the matrix.
Matrix WithColumns(int64_t rows, int64_t cols,
                   const std::function<std::vector<int64_t>(int64_t)>& columns) {
  Matrix matrix{rows, cols, {0}};
  for (int64_t row = 0; row < rows; ++row) {
    for (int64_t column : columns(row)) {
      if (column < 0 || column >= cols) continue;
      matrix.columns.push_back(column);
      matrix.values.push_back(static_cast<double>((row + 3 * column) % 7 - 2));
    }
    matrix.row_offsets.push_back(std::ssize(matrix.columns));
  }
  return matrix;
}

// Row 40 is empty, and nothing refers to columns 0 and 70.
Matrix Banded(int64_t n) {
  return WithColumns(n, n, [](int64_t row) {
    std::vector<int64_t> columns = {row - 9, row - 1, row, row + 1, row + 9};
    std::erase_if(columns, [&](int64_t column) { return row == 40 || column % 70 == 0; });
    return columns;
  });
}

// Up to four entries a row, in no order.
Matrix Scattered(int64_t rows, int64_t cols) {
  return WithColumns(rows, cols, [&](int64_t row) {
    std::vector<int64_t> columns;
    for (int64_t k = row % 13 == 0 ? 3 : 0; k < 4; ++k)
      columns.push_back((row * 611 + k * 30011) % cols);
    return columns;
  });
}

// Short rows, and long ones that start and end on and off the edges of pieces.
Matrix Skewed() {
  return WithColumns(3000, 9000, [](int64_t row) {
    const std::vector<int64_t> lengths = {128, 129, 256, 1, 300, 130, 8500, 0, 129};
    std::vector<int64_t> columns(row < std::ssize(lengths) ? lengths[row] : row % 3);
    for (int64_t k = 0; k < std::ssize(columns); ++k) columns[k] = (row + 7 * k) % 9000;
    return columns;
  });
}

class LayoutsTest : public SessionTest {
 protected:
  // The outer loop writes the entries, and the inner one multiplies by them.
  static constexpr char kProducts[] = R"graph(
    buffers [{ name: "A" shape: ["m", "n"] sparse: true }, { name: "x" shape: "n" },
             { name: "y" shape: "m" }, { name: "odd" shape: "m" }]
    nodes { loop {
      max_iterations: "2"
      nodes { loop { max_iterations: "2" nodes { compute: "y += A @ x" } } }
      nodes { compute: "odd[i] = (A @ x)[i] if i % 2 == 1 else 0; A.data *= 2" }
    } })graph";

  std::string LayoutOf(const Graph& graph, const Buffer& a, const char* name = "A") const {
    const auto plan = nlohmann::json::parse(graph.Explain({{"A", a}}, LoopModeUnderTest()).json);
    return plan["layouts"].value(name, "rows");
  }

  void ExpectProducts(const Matrix& a, const std::string& on_gpu, const std::string& on_cpu) const {
    std::vector<double> x(a.cols);
    for (int64_t k = 0; k < a.cols; ++k) x[k] = static_cast<double>(k % 5 - 1);
    std::vector<double> y = Multiply(a, x);
    std::vector<double> odd(a.rows);
    for (int64_t row = 0; row < a.rows; ++row) {
      odd[row] = row % 2 == 1 ? 2 * y[row] : 0;
      y[row] *= 2 + 4;
    }
    const Graph graph = Load(kProducts);
    const Buffer matrix = session_.Upload(a);
    EXPECT_EQ(LayoutOf(graph, matrix), DaemonBackend() == "cuda" ? on_gpu : on_cpu);
    const Executable products = Instantiate(graph, {{"A", matrix}, {"x", Upload(x)}});
    ASSERT_TRUE(products.Replay().ok());
    EXPECT_THAT(Read(products, "y"), ElementsAreArray(y));
    EXPECT_THAT(Read(products, "odd"), ElementsAreArray(odd));
  }
};

TEST_F(LayoutsTest, EachPatternGetsTheLayoutThatSuitsItAndTheSameProducts) {
  ExpectProducts(Banded(45), "rows", "rows");
  for (int64_t n : {97, 1025}) ExpectProducts(Banded(n), "sliced diagonals", "sliced diagonals");
  ExpectProducts(Scattered(1025, 997), "sliced ELL, 16-bit", "rows");
  ExpectProducts(Scattered(255, 70001), "sliced ELL, 32-bit", "rows");
  ExpectProducts(Skewed(), "split rows", "rows");
}

TEST_F(LayoutsTest, AGapNeverCounts) {
  const Matrix a = Banded(97);
  std::vector<double> x(a.cols, 1);
  x[0] = x[70] = NAN;
  const Executable products = Instantiate(kProducts, {{"A", session_.Upload(a)}, {"x", Upload(x)}});
  products.Replay();
  EXPECT_THAT(Read(products, "y"), Each(::testing::Not(::testing::IsNan())));
}

TEST_F(LayoutsTest, AReplaySeesTheValuesThatTheClientWrote) {
  const Matrix a = Banded(97);
  const Buffer matrix = session_.Upload(a);
  const Executable products = Instantiate(kProducts, {{"A", matrix}, {"x", 1}});
  products.Replay();
  matrix.Write(std::vector<double>(a.values.size()));
  products.Update({{"y", 5}});
  products.Replay();
  EXPECT_THAT(Read(products, "y"), Each(5));
}

TEST_F(LayoutsTest, TheCopyIsCountedAndGoesWithItsExecutable) {
  const Daemon daemon;
  session_ = daemon.Open();
  const Matrix a = Banded(5000);
  const Buffer matrix = session_.Upload(a);
  session_.Synchronize();
  const int64_t before = daemon.Status().device_bytes;
  const Executable products = Instantiate(kProducts, {{"A", matrix}, {"x", 1}});
  const int64_t copy = daemon.Status().device_bytes - before - int64_t{3} * 8 * a.rows;
  EXPECT_THAT(copy, ::testing::AllOf(::testing::Ge(8 * std::ssize(a.values)),
                                     ::testing::Le(9 * std::ssize(a.values))));
  products.Destroy();
  session_.Synchronize();
  EXPECT_EQ(daemon.Status().device_bytes, before);
}

TEST_F(LayoutsTest, AMatrixIsRepackedOnlyForMoreProductsThanWrites) {
  const Buffer a = session_.Upload(Banded(97));
  const auto graph = [&](const std::string& nodes) {
    return Load(
        R"(buffers [{ name: "A" shape: ["n", "n"] sparse: true }, { name: "x" shape: "n" }])" +
        nodes);
  };
  const auto loop = [](const std::string& statements) {
    return "nodes { loop { max_iterations: '9' nodes { compute: '" + statements + "' } } }";
  };
  EXPECT_EQ(LayoutOf(graph("nodes { compute: 'x = A @ x' }"), a), "rows");
  EXPECT_EQ(LayoutOf(graph(loop("x = A @ x; A.data += 1")), a), "rows");
  EXPECT_EQ(LayoutOf(graph(loop("x = A.T @ x")), a), "rows");
  EXPECT_EQ(LayoutOf(graph(loop("x = A.T @ x")), a, "A.T"), "sliced diagonals");
}

}  // namespace
}  // namespace reprise::test

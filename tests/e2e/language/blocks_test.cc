// prange blocks, transposed products and the views of a sparse matrix.
#include <chrono>

#include "tests/harness/harness.h"

namespace reprise {
namespace {

using test::Fails;
using ::testing::Each;
using ::testing::ElementsAre;

class BlocksTest : public test::SessionTest {};

TEST_F(BlocksTest, CollidingAdditionsAccumulateInEveryType) {
  const Executable scatter = Instantiate(R"graph(
    params { name: "n" i64: 100001 }
    buffers { name: "a" shape: "3" } buffers { name: "b" shape: "3" type: F32 }
    buffers { name: "c" shape: "3" type: I32 } buffers { name: "d" shape: "3" type: I64 }
    buffers { name: "e" shape: "3" type: U32 } buffers { name: "f" shape: ["1", "3"] type: U64 }
    buffers { name: "g" shape: "3" type: U8 } buffers { name: "totals" shape: "3" }
    nodes { compute: "for p in prange(n):\n"
                     "  k = p % 3\n"
                     "  a[k] += 0.5; b[k] -= 1; c[k] -= 2; d[k] += p; e[k] += 1; f[0, k] += 3; g[k] += 1" }
    nodes { compute: "marks = g > 0; third = f32(a)\n"
                     "for p in prange(1):\n"
                     "  bytes = 0; wide = f64(2 ** 24)\n"
                     "  for k in range(30):\n"
                     "    bytes += k * 100 + g[k % 3]; wide -= b[2] / 33333\n"
                     "  third[p] = a[p] / 3; totals[0] = bytes; totals[1] = wide\n"
                     "totals[2] = third[0]" }
    nodes { scan { input: "marks" output: "marks" } }
    nodes { compute: "totals[0] += 10000 * marks[2]" })graph");
  scatter.Replay();
  EXPECT_THAT(Read(scatter, "a"), ElementsAre(16667, 16667, 16666.5));
  EXPECT_THAT(Read<float>(scatter, "b"), ElementsAre(-33334, -33334, -33333));
  EXPECT_THAT(Read<int32_t>(scatter, "c"), ElementsAre(-66668, -66668, -66666));
  EXPECT_THAT(Read<int64_t>(scatter, "d"), ElementsAre(1666683333, 1666716667, 1666650000));
  EXPECT_THAT(Read<uint32_t>(scatter, "e"), ElementsAre(33334, 33334, 33333));
  EXPECT_THAT(Read<uint64_t>(scatter, "f"), ElementsAre(100002, 100002, 99999));
  EXPECT_THAT(Read<uint8_t>(scatter, "g"), ElementsAre(33334 % 256, 33334 % 256, 33333 % 256));
  // An element narrows neither a local nor a temporary that it meets.
  EXPECT_THAT(Read(scatter, "totals"),
              ElementsAre(30000 + 43500 + 10 * (54 + 54 + 53), (1 << 24) + 30, 16667.0 / 3));
}

TEST_F(BlocksTest, HasLocalsBranchesLoopsAndImmediateStores) {
  const Executable block = Instantiate(R"py(
    params { name: "reach" i64: 0 }
    buffers { name: "steps" shape: "6" type: I64 } buffers { name: "y" shape: "7" }
    buffers { name: "z" shape: "4" } buffers { name: "bounds" shape: "2" type: I64 }
    buffers { name: "seen" shape: "1" }
    nodes { compute: "for p in prange(1, 7):  # the Collatz sequence\n"
                     "\tvalue = p; count = 0\n"
                     "\tfor tries in range(100):\n"
                     "\t\tif value == 1: break\n"
                     "\t\telif value % 2 == 0:\n"
                     "\t\t\tvalue = value // 2\n"
                     "\t\telse:\n"
                     "\t\t\tvalue = 3 * value + 1\n"
                     "\t\tcount += 1\n"
                     "\tsteps[p - 1 + reach] = count\n"
                     "y = 0; old = y\n"
                     "for p in prange(6, -1, -3):\n"
                     "  t = 1; y[p] = p; y[p] *= 2; t = t / 2; y[p] += t + y[p]\n"
                     "  if p < 0: t = sum(y[k + 100] for k in range(3))\n"
                     "y[i] = y[6 - i] + old[i]" }
    nodes { compute: "z = 0; bounds[0] = 1; bounds[1] = 2\n"
                     "for p in prange(bounds[0], 4, bounds[1]):\n"
                     "  if p == 1: bounds[0] = 0; bounds[1] = 1\n"
                     "  first = 5\n"
                     "  for k in range(first, 0, -2):\n"
                     "    first = 0; z[p] += k\n"
                     "for p in prange(1):\n"
                     "  z[0] = 100; seen[0] = sum(z) + sum(steps)" })py");
  block.Replay();
  EXPECT_THAT(Read<int64_t>(block, "steps"), ElementsAre(0, 1, 7, 2, 5, 8));
  EXPECT_THAT(Read(block, "y"), ElementsAre(24.5, 0, 0, 12.5, 0, 0, 0.5));
  EXPECT_THAT(Read(block, "z"), ElementsAre(100, 9, 0, 9));
  EXPECT_THAT(Read(block, "seen"), ElementsAre(118 + 23));

  block.Update({{"reach", 1}});
  EXPECT_THAT(
      [&] { block.Replay(); },
      Fails(Code::kOutOfRange, "`steps[p - 1 + reach] = count`: index 6 is outside \"steps\""));
}

TEST_F(BlocksTest, ATimeLimitEndsAnEndlessItem) {
  const Executable endless = Instantiate(R"(
    buffers { name: "y" shape: "2" }
    nodes { compute: "for p in prange(10 ** 15):\n  for k in range(10 ** 15):\n    y[p % 2] += 1" })");
  EXPECT_TRUE(test::TimeLimitCutsShort(endless));
}

TEST_F(BlocksTest, RefusesWhatABlockCannotMean) {
  const auto load = [&](const std::string& statements) {
    return [this, statements] {
      Load(R"(buffers { name: "y" shape: "n" } buffers { name: "k" shape: "n" type: I32 }
              buffers { name: "A" shape: ["n", "n"] sparse: true } nodes { compute: ")" +
           statements + "\" }");
    };
  };
  EXPECT_THAT(load(R"(for p in range(n):\n y[p] = 1)"),
              Fails("belong in a `for ... in prange(...)` block"));
  EXPECT_THAT(load(R"(for p in prange(n):\ny[p] = 1)"), Fails("expected an indented block"));
  EXPECT_THAT(load(R"(for p in prange(n):\n  y[p] = 1\n y[p] = 2)"), Fails("indentation"));
  EXPECT_THAT(load(R"(for p in prange(n):\n break)"), Fails("`break` ends a sequential `for`"));
  EXPECT_THAT(load(R"(for p in prange(n):\n p = 1)"), Fails("is a loop's index"));
  EXPECT_THAT(load(R"(s = 0\nfor p in prange(n):\n s += y[p])"),
              Fails("all items would assign \"s\""));
  EXPECT_THAT(load(R"(for p in prange(n):\n if p: t = 1\n y[p] = t)"),
              Fails("\"t\" is read before it is assigned"));
  EXPECT_THAT(load(R"(for p in prange(n):\n k[p] += y[p])"), Fails("needs a cast"));
  EXPECT_THAT(load(R"(for p in prange(n):\n for q in prange(n):\n  y[p] = 1)"),
              Fails("do not nest"));
  EXPECT_THAT(load(R"(for p in prange(1):\n A.data[0] = 1; y[0] = (A.T @ y)[0])"),
              Fails("split it in two"));
  EXPECT_THAT(load(R"(A.indices[j] = 0)"), Fails("pattern is fixed"));
  EXPECT_THAT(load(R"(y = y.data)"), Fails("has no attribute \"data\""));
}

TEST_F(BlocksTest, TheTransposeFollowsEveryChangeOfTheValues) {
  // 1 0 2
  // 0 3 4
  const Buffer a = session_.Upload(test::Matrix{2, 3, {0, 2, 4}, {2, 0, 1, 2}, {2, 1, 3, 4}});
  const Executable products = Instantiate(R"(
    params { name: "passes" i64: 2 }
    buffers { name: "A" shape: ["m", "n"] sparse: true } buffers { name: "x" shape: "m" }
    buffers { name: "before" shape: "n" } buffers { name: "after" shape: "n" }
    buffers { name: "lengths" shape: "m" type: I32 } buffers { name: "last" shape: "m" type: I32 }
    nodes { compute: "before = A.T @ x; lengths[i] = A.indptr[i + 1] - A.indptr[i]; last[i] = A.indices[A.indptr[i + 1] - 1]" }
    nodes { loop {
      nodes { compute: "A.data *= 2\n"
                       "for row in prange(m):\n"
                       "  for k in range(A.indptr[row], A.indptr[row + 1]):\n"
                       "    if A.indices[k] == row: A.data[k] += 1\n"
                       "after = x @ A" }
      max_iterations: "passes" } })",
                                          {{"A", a}, {"x", Upload({1, 10})}});
  products.Replay();
  EXPECT_THAT(Read(products, "before"), ElementsAre(1, 30, 42));
  EXPECT_THAT(Read(products, "after"), ElementsAre(7, 150, 168));
  EXPECT_THAT(Read<int32_t>(products, "lengths"), Each(2));
  EXPECT_THAT(Read<int32_t>(products, "last"), ElementsAre(0, 2));
  EXPECT_THAT(a.Read<double>(), ElementsAre(8, 7, 15, 16));

  a.Write(std::vector<double>{-1, -2, -3, -4});
  products.Update({{"passes", 0}});
  products.Replay();
  EXPECT_THAT(Read(products, "before"), ElementsAre(-2, -30, -41));
}

}  // namespace
}  // namespace reprise

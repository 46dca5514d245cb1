// Mistakes get a message that says what to change, and the session carries on.

#include <cstdint>
#include <limits>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include "tests/harness/harness.h"

namespace reprise::test {
namespace {

using ::testing::ElementsAre;

// Each text is wrong in the way that its message says.
using Mistakes = std::vector<std::pair<std::string, std::string>>;

constexpr char kDeclarations[] = R"(
  params { name: "scale" f64: 1 }
  buffers { name: "A" shape: ["n", "n"] sparse: true }
  buffers { name: "x" shape: "n" }
  buffers { name: "longer" shape: "n + 1" }
  buffers { name: "grid" shape: ["n", "n"] }
  buffers { name: "counts" shape: "n" type: I32 }
)";

std::string Repeat(const std::string& text, int times) {
  std::string all;
  for (int k = 0; k < times; ++k) all += text;
  return all;
}

class ErrorsTest : public SessionTest {
 protected:
  void TearDown() override {
    const Executable counter = Instantiate("buffers { name: 'c' }" + Compute("c += 1"));
    counter.Replay();
    EXPECT_THAT(Read(counter, "c"), ElementsAre(1)) << "the session did not carry on";
  }

  void ExpectRefused(const Mistakes& mistakes) const {
    for (const auto& mistake : mistakes) {
      EXPECT_THAT([&] { Load(kDeclarations + mistake.first); },
                  Fails(Code::kInvalidArgument, mistake.second))
          << mistake.first.substr(0, 200);
    }
  }

  void ExpectRefused(const Graph& graph, const Arguments& arguments,
                     const std::string& message) const {
    EXPECT_THAT([&] { Instantiate(graph, arguments); }, Fails(Code::kInvalidArgument, message));
  }
};

TEST_F(ErrorsTest, ATypoIsShownWithItsFileLineNodeAndStatement) {
  const auto load = [&](const std::string& step, const std::string& until) {
    session_.Load(
        "buffers { name: 'x' shape: 'n' }\n"
        "nodes { name: 'solve' loop {\n"
        "  nodes { compute: 'q = 2 * x; alpha = 1 / sum(q)' }\n"
        "  nodes { compute: 'q += 1; " +
            step +
            "' }\n"
            "  max_iterations: '10'\n"
            "  until: '" +
            until + "' } }",
        Format::kText, "cg.txtpb");
  };
  EXPECT_THAT([&] { load("x += alpha * q2", "sum(x) > 1"); },
              Fails(Code::kInvalidArgument,
                    R"(cg.txtpb:4: node "solve/1": `x += alpha * q2`: "q2" is read before it is )"
                    R"(assigned (did you mean "q"?))"));
  EXPECT_THAT([&] { load("x += q", "nrom(x) > 1"); },
              Fails(Code::kInvalidArgument,
                    R"(cg.txtpb:6: node "solve": until `nrom(x) > 1`: there is no function )"
                    R"("nrom" (did you mean "norm"?))"));
}

TEST_F(ErrorsTest, MistakesInStatements) {
  ExpectRefused({
      {Compute("x = (1 +"), "but found the end"},
      {Compute("x = 1 $ 2"), "unexpected character"},
      {Compute("x = i64(99999999999999999999)"), "does not fit 64 bits"},
      {Compute("x = longer"), R"(shape mismatch: "x" is [n], but "longer" is [n + 1])"},
      {Compute("x += grid"), R"(shape mismatch: "x" is [n], but "grid" is [n, n])"},
      {Compute("t = 1; t = x"), R"(shape mismatch: "t" is a scalar, but "x" is [n])"},
      {Compute("x = A @ longer"), "shape mismatch"},
      {Compute("x[i] = x"), "shape mismatch"},
      {Compute("x[i, j] = 0"), R"(too many indices: "x" is [n])"},
      {Compute("x[i] = x[i / 2]"), R"(the index "i / 2" is F64; use // or i64())"},
      {Compute("grid[i, i + 1] = 0"), "a subscript is a new name or a scalar"},
      {Compute("t[i] = 0"), "declare it as a buffer"},
      {Compute("t += 1"), R"("t" is read before it is assigned)"},
      {Compute("counts = x"), "needs a cast, such as i32()"},
      {Compute("counts /= 2"), "needs a cast"},
      {Compute("x = x & 1"), "needs integers"},
      {Compute("scale = 2"), R"("scale" is a parameter, so it cannot be assigned)"},
      {Compute("n = 2"), R"("n" is an extent, so it cannot be assigned)"},
      {Compute("x = max(x, 0)"), R"(did you mean "maximum"?)"},
      {Compute("grid = A + 1"), R"("A" is a sparse matrix)"},
      {Compute("x = iteration"), "outside a loop"},
      {Compute("x = converged(solve)"), R"(no loop is named "solve")"},
  });
}

TEST_F(ErrorsTest, MistakesInDeclarationsAndNodes) {
  const std::string set = Compute("t = 1");
  const std::string loop = "nodes { loop { max_iterations: '3' ";
  const std::string named_loop = "nodes { name: 'a' loop { max_iterations: '3' ";
  ExpectRefused({
      {"params { name: 'x' f64: 1 }", R"("x" is declared twice)"},
      {"params { name: 'p' }", "needs a default"},
      {"buffers { name: '2x' }", "cannot be a name"},
      {"buffers { name: 'y' shape: 'n / 2' }", "an integer is needed"},
      {"buffers { name: 'y' shape: 'x' }", "cannot be an extent"},
      {"buffers { name: 'y' shape: 'n' sparse: true }", "a sparse matrix has 2 axes"},
      {"buffers { name: 'y' size: 3 }", "size"},
      {"nodes { name: 'a' }", "it has no kind"},
      {"nodes { name: 'a' empty {} } nodes { name: 'a' empty {} }", "has the same name"},
      {"nodes { after: 'a' empty {} } nodes { name: 'a' empty {} }", "no earlier node"},
      {"nodes { branch {} }", "a branch needs a condition"},
      {"nodes { loop {} }", "a loop needs max_iterations"},
      {"nodes { loop { max_iterations: '-1' } }", "max_iterations is -1, which is negative"},
      {"nodes { loop { max_iterations: 'scale' } }", "an integer is needed"},
      {"nodes { loop { max_iterations: 'iteration' } }", "outside a loop"},
      {loop + "min_iterations: '4' } }", "min_iterations is 4, which is above max_iterations, 3"},
      {loop + "until: 'x < 1' } }", "a scalar is needed"},
      {loop + "monitors { name: 'm' value: '1' every: 0 } } }", "`every` must be 1 or more"},
      {named_loop + named_loop + "} } } }", R"(two loops are named "a")"},
      {loop + set + " until: 't > 0' } }", "on every path"},
      {loop + set + " min_iterations: 'n' } }" + Compute("x = t"), "on every path"},
      {"nodes { branch { condition: 'n' then_" + set + " } }" + Compute("x = t"), "on every path"},
  });
}

TEST_F(ErrorsTest, DescriptionsBeyondTheLimits) {
  const auto nested = [](int depth) {
    return Repeat("nodes { loop { max_iterations: '1' ", depth) + Compute("x += 1") +
           Repeat("} }", depth);
  };
  const auto monitored = [](int count) {
    std::string loop = "nodes { loop { max_iterations: '1' ";
    for (int k = 0; k < count; ++k)
      loop += "monitors { name: 'm" + std::to_string(k) + "' value: '1' }";
    return loop + "} }";
  };
  const auto named = [](int length) { return "buffers { name: '" + Repeat("y", length) + "' }"; };
  for (const std::string& at_the_limit : {nested(16), monitored(64), named(128)})
    EXPECT_NO_THROW(Load(kDeclarations + at_the_limit));
  ExpectRefused({
      {"buffers { name: 'y' shape: ['1', '1', '1', '1', '1'] }", "5 axes, and the limit is 4"},
      {named(129), "up to 128 letters"},
      {monitored(65), "limit of 64"},
      {nested(17), "limit of 16"},
      {nested(60), "limit of"},
      {Repeat("nodes { empty {} }", 50001), "limit of 50000"},
      {Compute(Repeat("x = 1;", 200000)), "limit of 1048576 bytes"},
      {Compute("x = " + Repeat("(", 100000) + "1" + Repeat(")", 100000)), "limit of 200"},
      {Compute("x = " + Repeat("-", 100000) + "x"), "limit of 200"},
      {Compute("x = x" + Repeat(" + x", 100000)), "limit of"},
      // Each level doubles once the chain is written out.
      {Compute("x = " + Repeat("(0 < ", 60) + "x" + Repeat(" < 2)", 60)), "limit of 20000"},
  });
}

TEST_F(ErrorsTest, MistakesInArguments) {
  const Graph cg = LoadExample("cg.txtpb");
  const Buffer a = session_.Upload(Poisson1d(1138));
  const Buffer b = session_.Zeros<double>({1138});
  ExpectRefused(cg, {{"A", a}, {"b", session_.Zeros<double>({100})}},
                R"(buffer "b" has 100 rows, but "A" makes n = 1138)");
  ExpectRefused(cg, {{"A", a}, {"b", b}, {"n", 5}},
                R"(buffer "A" has 1138 rows, but the argument makes n = 5)");
  ExpectRefused(cg, {{"A", a}}, R"(missing input "b": the graph never writes it)");
  ExpectRefused(cg, {{"b", b}}, R"(missing input "A")");
  ExpectRefused(cg, {{"A", a}, {"b", b}, {"x", b}},
                R"(one buffer is bound to both "b" and "x", and the graph writes "x")");
  ExpectRefused(cg, {{"A", a}, {"b", b}, {"rtoll", 1}}, R"("rtoll" (did you mean "rtol"?))");
  ExpectRefused(cg, {{"A", a}, {"b", b}, {"b", 1}}, R"("b" is given twice)");
  ExpectRefused(cg, {{"A", a}, {"b", b}, {"rtol", b}}, R"("rtol" takes a number)");
  ExpectRefused(cg, {{"A", a}, {"b", b}, {"max_iterations", 1.5}}, "cannot be 1.5");
  ExpectRefused(cg, {{"A", 1}, {"b", b}}, R"("A" is a sparse matrix)");
  ExpectRefused(cg, {{"A", b}, {"b", 1}}, R"(buffer "A" is dense)");
  ExpectRefused(cg, {{"A", a}, {"b", session_.Zeros<float>({1138})}},
                R"(buffer "b" is F32, but the graph declares F64)");
  ExpectRefused(cg, {{"A", a}, {"b", session_.Zeros<double>({2, 569})}}, "declares 1 axis");
}

TEST_F(ErrorsTest, MistakesInSizes) {
  const Graph graph = Load(R"(
    buffers { name: "x" shape: "n * n" required: true type: U8 }
    buffers { name: "y" shape: "m - 1" }
    nodes { compute: "x += 1; y = x" })");
  ExpectRefused(graph, {{"n", 2}, {"m", 5}}, R"(missing input "x": it is required)");
  ExpectRefused(graph, {{"x", 0}, {"n", 2}}, R"(extent "m" has no value)");
  ExpectRefused(graph, {{"x", 256}, {"n", 2}, {"m", 5}}, "is U8, which cannot hold 256");
  ExpectRefused(graph, {{"x", 0}, {"n", 2}, {"m", 0}}, "the size `m - 1` is -1");
  ExpectRefused(graph, {{"x", 0}, {"n", int64_t{1} << 32}, {"m", 1}}, "overflows");
  ExpectRefused(graph, {{"x", 0}, {"n", 2}, {"m", 4}},
                R"(`y = x`: shape mismatch: "y" has m - 1 = 3, but "x" has n * n = 4)");
  const auto too_large = [&] {
    Instantiate(graph, {{"x", 0}, {"n", 1 << 22}, {"m", (int64_t{1} << 44) + 1}});
  };
  EXPECT_THAT(too_large, Fails(Code::kResourceExhausted, R"(buffer "x")"));
}

TEST_F(ErrorsTest, TheCpuRefusesALoopModeThatNeedsAGpu) {
  const Graph graph = Load("buffers { name: 'c' }" + Compute("c += 1"));
  const auto force = [&] { graph.Instantiate({}, LoopMode::kWhile); };
  if (DaemonBackend() == "cpu") {
    EXPECT_THAT(force, Fails(Code::kInvalidArgument, "needs the CUDA back end"));
  } else {
    EXPECT_NO_THROW(force());
  }
}

TEST_F(ErrorsTest, AFailureEndsTheReplayAndTheExecutableRunsAgain) {
  const Graph graph = session_.Load(R"graph(buffers { name: "x" shape: "100" }
    nodes { name: "gather" compute: "y[i] = x[i + shift]" }
    nodes { name: "store" compute: "grid[0, column] = 1" }
    nodes { compute: "k = 7 // divisor + 2 ** power + i32(real); byte = narrow" }
    nodes { compute: "k += argmin(j for j in range(0, count, step))" }
    nodes { name: "endless" loop {
      nodes { compute: "k += i64(x[far if iteration == 11 else 0])" }
      until: "iteration > 11 and far == 0" min_iterations: "least" max_iterations: "most" } }
    buffers [{ name: "y" shape: "100" }, { name: "grid" shape: ["2", "3"] },
             { name: "byte" type: U8 }, { name: "k" type: I64 }]
    params [{ name: "shift" i64: 0 }, { name: "column" i64: 0 }, { name: "divisor" i64: 1 },
            { name: "power" i64: 0 }, { name: "real" f64: 0 }, { name: "narrow" i64: 0 },
            { name: "count" i64: 1 }, { name: "step" i64: 1 }, { name: "far" i64: 0 },
            { name: "least" i64: 0 }, { name: "most" i64: 1000000000000000 }])graph",
                                    Format::kText, "faults.txtpb");
  const Executable program = Instantiate(graph, {{"x", 1}});
  const auto expect_failure = [&](const Argument& bad, const std::string& message) {
    program.Update({bad});
    EXPECT_THAT([&] { program.Replay(); }, Fails(Code::kOutOfRange, message));
    const auto usual = graph.signature().FindParam(bad.name)->default_value;
    program.Update({std::visit([&](auto value) { return Argument(bad.name, value); }, usual)});
    EXPECT_EQ(program.Replay().iterations, 12) << message;
    EXPECT_THAT(Read<int64_t>(program, "k"), ElementsAre(20)) << message;
  };
  expect_failure({"shift", 1}, R"(faults.txtpb:2: node "gather": `y[i] = x[i + shift]`: )"
                               R"(index 100 is outside "x", which has 100 elements)");
  expect_failure({"shift", -1}, R"(index -1 is outside "x")");
  expect_failure({"shift", std::numeric_limits<int64_t>::max()}, R"(is outside "x")");
  expect_failure({"column", 3}, R"(index 3 is outside axis 1 of "grid", which has length 3)");
  expect_failure({"divisor", 0}, "integer division by zero");
  expect_failure({"power", -1}, "the negative power -1");
  expect_failure({"real", 2147483648.0}, "the value 2147483648 does not fit I32");
  expect_failure({"real", std::numeric_limits<double>::quiet_NaN()}, "nan does not fit I32");
  expect_failure({"narrow", 256}, "the value 256 does not fit U8");
  expect_failure({"count", 0}, "argmin of an empty range");
  expect_failure({"step", 0}, "the step of a range is 0");
  expect_failure({"far", 500}, R"(faults.txtpb:7: node "endless/0")");
  expect_failure({"most", -1}, "min_iterations is 0, which is above max_iterations, -1");
}

}  // namespace
}  // namespace reprise::test

// How a loop ends: its restart nodes, its abort messages, and a monitor that is NaN.
#include <nlohmann/json.hpp>
#include <string>
#include <vector>

#include "tests/harness/harness.h"

namespace reprise::test {
namespace {

using ::testing::ElementsAre;
using ::testing::EndsWith;
using ::testing::HasSubstr;

// `estimate` runs twice as fast as x, until a restart puts it right.
constexpr char kHasty[] = R"graph(
  params [{ name: "goal" i64: 8 }, { name: "cap" i64: 99 }, { name: "least" i64: 0 }, { name: "patience" i64: 99 }]
  buffers [{ name: "x" shape: "70" }, { name: "restarts" type: I64 }, { name: "after" }]
  nodes { compute: "x = 0; restarts = 0; after = 0" }
  nodes { name: "chase" loop {
    restart { compute: "estimate = max(x); restarts += 1" }
    restart { sort { keys { buffer: "x" } } }
    nodes { compute: "x += 1; estimate += 2" }
    until: "estimate >= goal"
    abort_if: "restarts > patience or goal == 77"
    abort_message: ["out of patience", "an unlucky goal"]
    min_iterations: "least"
    max_iterations: "cap"
    may_fail: true
    monitors { name: "estimate" value: "estimate" } } }
  nodes { compute: "after = 1 + converged(chase)" })graph";

class EndingsTest : public SessionTest {
 protected:
  // With and without the sort, which keeps the loop from being resident.
  static std::vector<std::string> Hasty() {
    std::string plain = kHasty;
    const size_t sort = plain.find("restart { sort");
    plain.erase(sort, plain.find('\n', sort) - sort);
    return {kHasty, plain};
  }
};

TEST_F(EndingsTest, OnlyTheCheckAfterARestartCountsAndEachIterationHasOneSample) {
  const Daemon pausing({"--slice", "0s"});
  for (const Session& session : {session_, pausing.Open()}) {
    for (const std::string& text : Hasty()) {
      const Executable chase = Instantiate(session.Load(text));
      std::vector<double> samples;
      const Result result = chase.Replay({.on_progress = [&](const Sample& sample) {
        EXPECT_EQ(sample.iteration, std::ssize(samples));
        samples.push_back(sample.monitor("estimate"));
      }});
      EXPECT_EQ(result.summary(), "CONVERGED after 8 iterations, estimate 8");
      EXPECT_EQ(result.loop("chase").total_iterations, 8);
      EXPECT_THAT(samples, ElementsAre(0, 2, 4, 6, 4, 6, 6, 7, 8));
      EXPECT_THAT(Read<int64_t>(chase, "restarts"), ElementsAre(5));
      EXPECT_THAT(Read(chase, "after"), ElementsAre(2));
    }
  }
}

TEST_F(EndingsTest, ARestartComesBeforeEveryKindOfStop) {
  for (const std::string& text : Hasty()) {
    const Graph graph = Load(text);
    const auto expect = [&](const Arguments& arguments, Reason reason, int64_t iterations,
                            int64_t restarts, const std::string& message = "") {
      const Executable chase = Instantiate(graph, arguments);
      const LoopResult loop = chase.Replay().loop("chase");
      EXPECT_EQ(loop.reason, reason);
      EXPECT_EQ(loop.iterations, iterations);
      EXPECT_EQ(loop.monitor("estimate"), iterations);
      EXPECT_EQ(loop.message, message);
      EXPECT_THAT(Read<int64_t>(chase, "restarts"), ElementsAre(restarts));
      EXPECT_THAT(Read(chase, "after"), ElementsAre(1 + (reason == Reason::kConverged)));
    };
    expect({{"goal", 0}}, Reason::kConverged, 0, 1);
    expect({{"goal", 0}, {"least", 3}}, Reason::kConverged, 3, 2);
    expect({{"cap", 3}}, Reason::kMaxIterations, 3, 2);
    expect({{"patience", 2}}, Reason::kAborted, 6, 3, "out of patience");
    expect({{"goal", 77}}, Reason::kAborted, 0, 1, "an unlucky goal");
  }
}

TEST_F(EndingsTest, ALoopThatRestartsAfterEveryPassStopsBetweenTwoOfThem) {
  const Result result = Instantiate(R"(
    params { name: "cap" i64: 1 }
    nodes { loop {
      restart { compute: "done = False" } nodes { compute: "done = True" }
      until: "done" max_iterations: "cap" } })",
                                    {{"cap", kEndless}})
                            .Replay({.timeout = std::chrono::milliseconds(50)});
  EXPECT_EQ(result.reason, Reason::kTimedOut);
  EXPECT_FALSE(result.interrupted);
}

TEST_F(EndingsTest, WithoutAMessageTheSummaryAndTheJsonGiveTheCondition) {
  const Scratch folder;
  const std::string path = folder.Write("graph.txtpb", R"(
    nodes { name: "l" loop { abort_if: "iteration  > 1 or\t False" max_iterations: "9" } })");
  const Result result = Instantiate(session_.LoadFile(path)).Replay();
  EXPECT_EQ(result.message, "iteration > 1 or False");
  EXPECT_THAT(result.summary(), EndsWith("after 2 iterations: iteration > 1 or False"));

  const Outcome run =
      RunProgram({CliPath(), "run", path, "--json", "--server", SharedDaemon().address()});
  EXPECT_EQ(run.status, 3);
  const nlohmann::json json = nlohmann::json::parse(run.out);
  EXPECT_EQ(json["message"], result.message);
  EXPECT_EQ(json["loops"][0]["message"], result.message);
}

TEST_F(EndingsTest, MisusedFieldsAreRefused) {
  const auto loading = [this](const std::string& fields) {
    return [=, this] { Load("nodes { loop { max_iterations: '1' " + fields + " } }"); };
  };
  EXPECT_THAT(loading("abort_message: 'why'"), Fails("but no abort_if"));
  EXPECT_THAT(loading("abort_if: 'True' abort_message: ['a', 'b']"), Fails("one for each"));
  for (const std::string text : {"", "a\\nb", "\\x1b[2J", "\\xc2\\x9b"})
    EXPECT_THAT(loading("abort_if: 'True' abort_message: '" + text + "'"), Fails("one line"));
  EXPECT_THAT(loading("restart { loop { max_iterations: '1' } }"), Fails("cannot hold a loop"));
}

TEST_F(EndingsTest, NoLoopEndsWellWithAMonitorThatIsNan) {
  for (const std::string until : {"", "until: 'iteration == 2'"}) {
    const Graph graph = Load(R"graph(
      params { name: "hole" i64: 0 }
      nodes { loop { max_iterations: "2"
        monitors { name: "ratio" value: "f64(iteration - hole) / (iteration - hole)" } )graph" +
                             until + "} }");
    EXPECT_TRUE(Instantiate(graph, {{"hole", 1}}).Replay().ok());
    EXPECT_THAT(Instantiate(graph, {{"hole", 2}}).Replay().summary(), HasSubstr("NON_FINITE"));
  }
}

}  // namespace
}  // namespace reprise::test

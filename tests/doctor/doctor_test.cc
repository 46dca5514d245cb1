// `reprise doctor`, on the CPU and on the simulator, in good health and in bad.
#include <csignal>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <map>
#include <nlohmann/json.hpp>
#include <string>
#include <vector>

#include "tests/harness/harness.h"

namespace reprise::test {
namespace {

using nlohmann::json;
using ::testing::AllOf;
using ::testing::ContainsRegex;
using ::testing::Each;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::Not;
using ::testing::Pair;
using ::testing::SizeIs;
using Words = std::vector<std::string>;

std::string PathIn(const char* variable) {
  return std::filesystem::absolute(std::getenv(variable));
}

// By the check's name.
std::map<std::string, std::string> Column(const json& report, const std::string& key) {
  std::map<std::string, std::string> column;
  for (const json& check : report.at("checks")) column[check.at("name")] = check.at(key);
  return column;
}

class DoctorTest : public ::testing::Test {
 protected:
  DoctorTest() { std::filesystem::create_directory(files_.Path("tmp")); }
  ~DoctorTest() override { EXPECT_TRUE(std::filesystem::is_empty(files_.Path("tmp"))); }

  void Simulate() { environment_["REPRISE_DAEMON"] = PathIn("DOCTOR_TEST_SIMULATOR"); }

  // See compiler.sh. The code that it makes must stay out of the other tests' cache.
  void BreakCompiler(const std::string& fault) {
    Simulate();
    environment_["DOCTOR_TEST_FAULT"] = fault;
    environment_["DOCTOR_TEST_PID"] = files_.Write("pid", "");
    environment_["REPRISE_CACHE_DIR"] = "";
  }

  bool CompilerIsAlive() const {
    std::string pid, name, state;
    std::ifstream("/proc/" + std::to_string(std::stoi(files_.Read("pid"))) + "/stat") >> pid >>
        name >> state;
    return !state.empty() && state != "Z";
  }

  // A later --timeout wins. This one is for a machine that is busy with other tests.
  static Words Command(Words flags) {
    flags.insert(flags.begin(), {CliPath(), "doctor", "--timeout=30m"});
    return flags;
  }

  Outcome Doctor(const Words& flags) const { return RunProgram(Command(flags), environment_); }

  json Report(int status, Words flags) const {
    flags.emplace_back("--json");
    const Outcome outcome = Doctor(flags);
    EXPECT_EQ(outcome.status, status) << outcome.out << outcome.err;
    const json report = json::parse(outcome.out);
    EXPECT_EQ(report.at("passed"), status == 0);
    return report;
  }

  Scratch files_;
  Environment environment_ = {{"REPRISE_CXX", PathIn("DOCTOR_TEST_WRAPPER")},
                              {"REPRISE_CACHE_DIR", CacheFolder()},
                              {"TMPDIR", files_.Path("tmp")}};
};

TEST_F(DoctorTest, PassesOnTheCpuWithWhatApplies) {
  environment_["REPRISE_SERVER"] = "unix:" + files_.Path("nobody");
  const json report = Report(0, {"--backend=cpu"});
  EXPECT_EQ(report["machine"]["backend"], "cpu");
  EXPECT_THAT(report["machine"]["compiler"].get<std::string>(), HasSubstr("++"));
  EXPECT_THAT(report["checks"], SizeIs(15));
  for (const auto& [name, result] : Column(report, "result")) {
    const bool needs_gpu = name == "kernel" || name.ends_with("/while");
    EXPECT_EQ(result, needs_gpu ? "not applicable" : "passed") << name;
  }
  EXPECT_THAT(report["timings"], SizeIs(6));
  for (const json& timing : report["timings"]) EXPECT_TRUE(timing["model_microseconds"].is_null());
}

TEST_F(DoctorTest, OneRunGivesBothTextAndJson) {
  Outcome outcome =
      Doctor({"--backend=cpu", "--checks=scan", "--json-file", files_.Path("r.json")});
  EXPECT_THAT(outcome.out, HasSubstr("All passed, on cpu"));
  EXPECT_EQ(Column(json::parse(files_.Read("r.json")), "result").at("scan"), "passed");
  outcome = Doctor({"--json-file", files_.Path("none/r.json")});
  EXPECT_EQ(outcome.status, 1);
  EXPECT_EQ(outcome.out, "");
  EXPECT_THAT(outcome.err, HasSubstr("none/r.json: No such file"));
}

TEST_F(DoctorTest, PassesOnTheSimulatorAndShowsTheModel) {
  Simulate();
  const json report = Report(0, {});
  EXPECT_EQ(report["machine"]["backend"], "cuda");
  for (const char* key : {"device", "driver", "nvrtc", "compute_mode", "mps", "mig", "compiler"})
    EXPECT_NE(report["machine"].value(key, ""), "") << key;
  EXPECT_THAT(Column(report, "result"), AllOf(SizeIs(15), Each(Pair(::testing::_, "passed"))));

  EXPECT_THAT(report["timings"], SizeIs(9));
  std::map<int, int> chosen;
  for (const json& timing : report["timings"]) {
    EXPECT_TRUE(timing["microseconds"].is_number());
    EXPECT_EQ(timing["model_microseconds"].is_number(), timing["mode"] != "host") << timing;
    chosen[timing["unknowns"]] += timing["chosen"].get<bool>();
  }
  EXPECT_THAT(chosen, ElementsAre(Pair(1 << 10, 1), Pair(1 << 16, 1), Pair(1 << 20, 1)));
}

TEST_F(DoctorTest, PrintsATableOfTheChosenChecks) {
  const Outcome outcome = Doctor({"--backend=cpu", "--checks=solve,speed/host"});
  EXPECT_EQ(outcome.status, 0);
  EXPECT_THAT(outcome.out, AllOf(ContainsRegex("\nbackend +cpu\n"),
                                 ContainsRegex("\nsolve/while +not applicable +needs a GPU\n"),
                                 ContainsRegex("\nsolve/host +passed +[0-9.]+ s  converged in "),
                                 ContainsRegex("\n 1048576  host +[-0-9.]+ +-"),
                                 Not(HasSubstr("speed/resident")),
                                 HasSubstr("no figure for host mode or for the CPU"),
                                 HasSubstr("\nAll passed, on cpu.\n")));
}

TEST_F(DoctorTest, AFailureOfTheDriverIsOneLine) {
  Simulate();
  environment_["REPRISE_SIM_FAIL"] = "radix_sort:1";
  const Outcome outcome = Doctor({"--checks=sort,scan"});
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.out,
              AllOf(ContainsRegex("\nsort +FAILED [^\n]*radix_sort[^\n]*\nscan +passed"),
                    HasSubstr("\nFAILED: sort.")));
}

TEST_F(DoctorTest, NoticesAWrongAnswer) {
  BreakCompiler("wrong");
  const json report = Report(1, {"--checks=kernel"});
  EXPECT_EQ(Column(report, "result")["kernel"], "failed");
  EXPECT_THAT(Column(report, "detail")["kernel"], HasSubstr("wrong answer: x[1] is -10"));
}

TEST_F(DoctorTest, AHangIsOneLineAndLeavesNoProcess) {
  BreakCompiler("hang");
  environment_["REPRISE_CACHE_DIR"] = files_.Path("cache");
  Report(0, {"--checks=scan"});  // With its code in the cache, this needs little of its time.
  const json report = Report(1, {"--checks=kernel,scan", "--timeout=45s"});
  EXPECT_THAT(
      Column(report, "result"),
      ElementsAre(Pair("kernel", "timed out"), Pair("scan", "passed"), Pair("start", "passed")));
  EXPECT_FALSE(CompilerIsAlive());
}

TEST_F(DoctorTest, EveryCheckGetsItsTurnWhenAllHang) {
  environment_["REPRISE_DAEMON"] = files_.Write("daemon", R"(#!/bin/sh
    [ "$1" = --describe ] || exec sleep 600
    echo '{"backend": "cuda", "compute_mode": "exclusive process", "kernels": "one context"}')");
  std::filesystem::permissions(files_.Path("daemon"), std::filesystem::perms::owner_all);
  const json report = Report(1, {"--timeout=9s"});
  std::map<std::string, std::string> results = Column(report, "result");
  EXPECT_EQ(results.extract("start").mapped(), "passed");
  EXPECT_EQ(results.extract("kernel").mapped(), "not applicable");
  EXPECT_EQ(Column(report, "detail")["kernel"], "one context");
  EXPECT_THAT(results, AllOf(SizeIs(13), Each(Pair(::testing::_, "timed out"))));
}

TEST_F(DoctorTest, CtrlCEndsEveryProcess) {
  BreakCompiler("hang");
  Process doctor(Command({"--checks=kernel"}), environment_);
  ASSERT_TRUE(Eventually([&] { return !files_.Read("pid").empty(); }));
  doctor.Signal(SIGINT);
  const Outcome outcome = doctor.Wait();
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.err, HasSubstr("interrupted"));
  EXPECT_FALSE(CompilerIsAlive());
}

TEST_F(DoctorTest, OnlyTheCpuNeedsACompiler) {
  environment_["REPRISE_CXX"] = files_.Path("missing");
  const json cpu = Report(1, {"--backend=cpu", "--checks=scan"});
  EXPECT_THAT(Column(cpu, "result"), ElementsAre(Pair("scan", "not run"), Pair("start", "failed")));
  EXPECT_THAT(Column(cpu, "detail")["start"], HasSubstr("needs GCC or Clang"));

  Simulate();
  const json gpu = Report(1, {"--checks=scan"});  // The simulator does need one.
  EXPECT_EQ(Column(gpu, "result")["start"], "passed");
  EXPECT_THAT(gpu["machine"]["compiler"].get<std::string>(), HasSubstr("a GPU does not need"));
}

TEST_F(DoctorTest, SaysWhyTheBackEndDoesNotStart) {
  Simulate();
  environment_["REPRISE_SIM_FAIL"] = "cuDevicePrimaryCtxRetain:1";
  EXPECT_THAT(Column(Report(1, {}), "detail")["start"], HasSubstr("cuDevicePrimaryCtxRetain"));
  environment_["REPRISE_DAEMON"] = files_.Path("missing");
  EXPECT_THAT(Column(Report(1, {}), "detail")["start"], HasSubstr("missing: No such file"));
}

TEST_F(DoctorTest, RefusesBadFlags) {
  for (const char* flag : {"--checks=sove", "--timeout=0", "--timeout=soon", "--server=unix:s"})
    EXPECT_EQ(Doctor({flag}).status, 2) << flag;
}

}  // namespace
}  // namespace reprise::test

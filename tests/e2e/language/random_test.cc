// Random programs through real daemons, against the tree interpreter in tests/oracle.
//
// REPRISE_TEST_SEEDS=FIRST:COUNT replaces the seeds of both suites. For many seeds, filter for
// UnoptimisedRandomTest.
#include <chrono>
#include <cmath>
#include <cstdint>
#include <cstdlib>
#include <filesystem>
#include <format>
#include <iostream>
#include <map>
#include <optional>
#include <sstream>
#include <stdexcept>
#include <string>
#include <vector>

#include "tests/harness/harness.h"
#include "tests/oracle/inputs.h"
#include "tests/oracle/interpreter.h"
#include "tests/oracle/printer.h"
#include "tests/oracle/seeds.h"
#include "tests/oracle/walk.h"

namespace reprise::test {
namespace {

using oracle::kSettings;
using oracle::Setting;
using oracle::Value;
using oracle::Variable;
using Role = Variable::Role;

oracle::Seeds GivenSeedsOr(oracle::Seeds seeds) {
  if (const char* given = std::getenv("REPRISE_TEST_SEEDS")) {
    char colon = 0;
    if (!(std::istringstream(given) >> seeds.first >> colon >> seeds.count) || colon != ':') {
      throw std::invalid_argument("REPRISE_TEST_SEEDS must be FIRST:COUNT");
    }
  }
  return seeds;
}

auto Each(oracle::Seeds seeds) { return ::testing::Range(seeds.first, seeds.first + seeds.count); }

// The modes to try beside the one under test, so that the suite's runs on a back end cover them
// all: the CPU has only the `auto` run, and the simulator has one for every mode but `auto`.
std::vector<LoopMode> OtherModes() {
  if (LoopModeUnderTest() == LoopMode::kWhile) return {LoopMode::kAuto};
  if (LoopModeUnderTest() != LoopMode::kAuto) return {};
  std::vector<LoopMode> modes = {LoopMode::kHost, LoopMode::kResident};
  if (BackendUnderTest() != "cpu") modes.push_back(LoopMode::kWhile);
  return modes;
}

// Calls `use` with a zero of the C++ type.
template <typename Use>
auto WithElement(oracle::Type type, Use use) {
  if (type == oracle::Type::kF64) return use(double{});
  if (type == oracle::Type::kF32) return use(float{});
  if (type == oracle::Type::kI32) return use(int32_t{});
  if (type == oracle::Type::kI64) return use(int64_t{});
  if (type == oracle::Type::kU32) return use(uint32_t{});
  if (type == oracle::Type::kU64) return use(uint64_t{});
  return use(uint8_t{});
}

// The language does not fix the sign of a zero or of a NaN.
std::string Show(const oracle::Monitors& monitors) {
  std::string text;
  for (const auto& [name, value] : monitors) {
    text += std::format(" {}={}", name, value == 0 || std::isnan(value) ? std::abs(value) : value);
  }
  return text;
}

// As lines, so that a failure shows as a diff.
std::string Show(const oracle::Outcome& outcome) {
  std::string text = std::format("{}, stopped in \"{}\"\n", outcome.reason, outcome.stopped_in);
  for (const auto& [name, loop] : outcome.loops) {
    text +=
        std::format("{}: {} after {}, {} in all;{}\n", name, loop.reason, loop.iterations,
                    loop.total_iterations, loop.reason == "UNFINISHED" ? "" : Show(loop.monitors));
  }
  for (const oracle::Sample& sample : outcome.samples) {
    text += std::format("sample of {} at {}:{}\n", sample.loop,
                        ::testing::PrintToString(sample.iterations), Show(sample.monitors));
  }
  return text;
}

oracle::Monitors ByName(const std::vector<Monitor>& monitors) {
  oracle::Monitors values;
  for (const Monitor& monitor : monitors) values[monitor.name] = monitor.value;
  return values;
}

// All that one replay shows to a client.
struct Observation {
  oracle::Outcome outcome;
  int64_t iterations = 0;
  // By name.
  std::map<std::string, std::vector<Value>> values;
  std::map<std::string, std::string> bytes;
};

void ExpectValues(const Variable& buffer, const std::vector<Value>& actual,
                  const std::vector<Value>& expected) {
  ASSERT_EQ(actual.size(), expected.size()) << buffer.name;
  // Rounded values are functions good to a few ulp, or sums of 1025 such terms of one sign.
  const Value tolerance = buffer.role == Role::kRounded ? 1100 * 0x1p-52 : 0;
  for (size_t i = 0; i < actual.size(); ++i) {
    const Value a = actual[i], e = expected[i];
    ASSERT_TRUE(a == e || (std::isnan(a) && std::isnan(e)) ||
                std::abs(a - e) < tolerance * std::abs(e))
        << std::format("element {} of {} is {}, not {}", i, buffer.name, a, e);
  }
}

void ExpectSameBits(const Observation& actual, const Observation& expected) {
  EXPECT_EQ(Show(actual.outcome), Show(expected.outcome));
  for (const auto& [name, bytes] : expected.bytes) {
    EXPECT_TRUE(actual.bytes.at(name) == bytes) << name << " has other bits";
  }
}

class RandomTest : public SessionTest, public ::testing::WithParamInterface<uint64_t> {
 protected:
  void TearDown() override {
    if (HasFailure()) std::cout << "# REPRISE_TEST_SEEDS=" << GetParam() << ":1\n" << description_;
  }

  // Uploads fresh buffers.
  Arguments ArgumentsFor(const Session& session, const Setting& setting) const {
    Arguments arguments = {
        {"scale", setting.scale}, {"offset", setting.offset}, {"trap", setting.trap}};
    for (const Variable& variable : program_.variables) {
      if (variable.role == Role::kTemporary) continue;
      const oracle::Array array = oracle::FirstContents(program_.seed, variable, setting);
      std::vector<int64_t> shape;
      shape.reserve(variable.shape.size());
      for (oracle::Axis axis : variable.shape) shape.push_back(setting.Length(axis));
      arguments.emplace_back(
          variable.name, WithElement(variable.type, [&]<typename T>(T) {
            const std::vector<T> values(array.values.begin(), array.values.end());
            if (variable.role != Role::kSparse) return session.Upload(values, shape);
            return session.Upload(
                Csr{shape[0], shape[1], array.row_offsets, array.columns, values});
          }));
    }
    return arguments;
  }

  Observation Observe(const Executable& executable, ReplayOptions options = {}) const {
    Observation seen;
    options.on_progress = [&](const Sample& sample) {
      seen.outcome.samples.push_back(
          {sample.loop, sample.outer_iterations, ByName(sample.monitors)});
      seen.outcome.samples.back().iterations.push_back(sample.iteration);
    };
    const Result result = executable.Replay(options);
    seen.iterations = result.iterations;
    seen.outcome.reason = Name(result.reason);
    seen.outcome.stopped_in = result.stopped_in;
    for (const LoopResult& loop : result.loops) {
      seen.outcome.loops[loop.name] = {Name(loop.reason), loop.iterations, loop.total_iterations,
                                       ByName(loop.monitors)};
    }
    for (const Variable& variable : program_.variables) {
      if (variable.role == Role::kTemporary) continue;
      WithElement(variable.type, [&]<typename T>(T) {
        const std::vector<T> values = Read<T>(executable, variable.name);
        seen.values[variable.name].assign(values.begin(), values.end());
        const auto* bytes = reinterpret_cast<const char*>(values.data());
        seen.bytes[variable.name].assign(bytes, bytes + values.size() * sizeof(T));
      });
    }
    return seen;
  }

  Executable Fresh(const Session& session, const Setting& setting, LoopMode mode) const {
    if (mode == LoopMode::kResident && oracle::SortsInALoop(program_)) mode = LoopMode::kAuto;
    const Graph graph = session.Load(description_);
    const Arguments arguments = ArgumentsFor(session, setting);
    EXPECT_NO_THROW(graph.ExplainIr(arguments, mode)) << "a verifier has found a fault";
    return graph.Instantiate(arguments, mode);
  }

  Observation RunFresh(const Session& session, const Setting& setting,
                       LoopMode mode = LoopModeUnderTest()) const {
    return Observe(Fresh(session, setting, mode));
  }

  // Writes their first contents to the buffers in place, but `entries` to the matrices if given.
  void Rewrite(const Executable& executable, const Setting& setting,
               std::optional<Value> entries = std::nullopt) const {
    for (const Variable& variable : program_.variables) {
      if (variable.role == Role::kTemporary) continue;
      std::vector<Value> values = oracle::FirstContents(program_.seed, variable, setting).values;
      if (entries && variable.role == Role::kSparse) values.assign(values.size(), *entries);
      WithElement(variable.type, [&]<typename T>(T) {
        executable.GetBuffer(variable.name).Write(std::vector<T>(values.begin(), values.end()));
      });
    }
  }

  // Leaves behind whatever the daemon derives from the values of matrices.
  void ReplayWithOtherEntries(const Executable& executable, const Setting& setting) const {
    Rewrite(executable, setting, /*entries=*/1);
    try {
      executable.Replay();
    } catch (const Error& error) {
      EXPECT_THAT(error.message(), ::testing::HasSubstr("node")) << "only the program may fail";
    }
    Rewrite(executable, setting);
  }

  void ExpectAsOracle(const Observation& seen, const oracle::Interpreter& oracle) const {
    const oracle::Outcome& expected = oracle.outcome();
    EXPECT_EQ(Show(seen.outcome), Show(expected));
    EXPECT_EQ(seen.iterations,
              expected.last_loop.empty() ? 0 : expected.loops.at(expected.last_loop).iterations);
    for (const Variable& variable : program_.variables) {
      if (variable.role == Role::kTemporary) continue;
      ExpectValues(variable, seen.values.at(variable.name), oracle.contents(variable).values);
    }
  }

  // The executable is fresh, and its daemon pauses at every check. `expected` is an unbroken run.
  void ExpectToResumeEverywhere(const Session& session, const Executable& executable,
                                const Setting& setting, const Observation& expected) const {
    const Scratch files;
    ExpectSameBits(Observe(executable, {.checkpoint = files.Path("{number}.npz"),
                                        .checkpoint_every = std::chrono::nanoseconds(1)}),
                   expected);
    int64_t passes = 0;
    for (const auto& [name, loop] : expected.outcome.loops) {
      // A resident kernel learns the time at a barrier, which a loop's first check may lack.
      const bool staged =
          LoopModeUnderTest() == LoopMode::kWhile || LoopModeUnderTest() == LoopMode::kHost;
      passes += staged ? loop.total_iterations : loop.iterations - 1;
    }
    int number = 1;
    for (std::string file;
         std::filesystem::exists(file = files.Path(std::format("{}.npz", number))); ++number) {
      SCOPED_TRACE(std::format("from checkpoint {}", number));
      executable.Update(ArgumentsFor(session, setting));
      Observation resumed = Observe(executable, {.resume = file});
      std::vector<oracle::Sample>& samples = resumed.outcome.samples;
      ASSERT_LE(samples.size(), expected.outcome.samples.size());
      samples.insert(samples.begin(), expected.outcome.samples.begin(),
                     expected.outcome.samples.end() - std::ssize(samples));
      ExpectSameBits(resumed, expected);
    }
    EXPECT_GE(number - 1, passes);
  }

  // Arms each of the program's traps in turn. One that the oracle reaches must end the replay.
  void ExpectErrors(const Executable& executable, Setting setting) const {
    for (setting.trap = 1; setting.trap <= program_.traps; ++setting.trap) {
      SCOPED_TRACE(std::format("trap = {}", setting.trap));
      executable.Update(ArgumentsFor(session_, setting));
      oracle::Interpreter oracle(program_, setting);
      try {
        oracle.RunAll();
        ExpectAsOracle(Observe(executable), oracle);
      } catch (const oracle::Fault& fault) {
        EXPECT_THAT([&] { executable.Replay(); }, Fails(oracle.last_compute())) << fault.what();
      }
    }
  }

  const oracle::Program program_ = oracle::ProgramOf(GetParam());
  const std::string description_ = oracle::Print(program_);
};

TEST_P(RandomTest, AgreesWithTheOracle) {
  const Daemon unfused({"--fuse=false"});
  const Daemon sliced(std::vector<std::string>{"--slice", "0s"});
  const Setting& middle = kSettings[2];

  // This one has a history by the time it is compared: errors, then each size after another.
  const Executable updated = Fresh(session_, middle, LoopModeUnderTest());
  ExpectErrors(updated, middle);

  for (const Setting& setting : {kSettings[3], kSettings[0], kSettings[1], middle}) {
    SCOPED_TRACE(std::format("n = {}", setting.n));
    oracle::Interpreter oracle(program_, setting);
    oracle.RunAll();
    Observation fresh;
    ASSERT_NO_THROW(fresh = RunFresh(session_, setting));
    ExpectAsOracle(fresh, oracle);
    {
      SCOPED_TRACE("not fused");
      EXPECT_NO_THROW(ExpectAsOracle(RunFresh(unfused.Open(), setting), oracle));
    }
    {
      SCOPED_TRACE("a slice at every check");
      const Session session = sliced.Open();
      const Executable executable = Fresh(session, setting, LoopModeUnderTest());
      EXPECT_NO_THROW(setting.n == middle.n
                          ? ExpectToResumeEverywhere(session, executable, setting, fresh)
                          : ExpectSameBits(Observe(executable), fresh));
    }
    for (const LoopMode mode : setting.n >= middle.n ? OtherModes() : std::vector<LoopMode>()) {
      SCOPED_TRACE(Name(mode));
      Observation other;
      ASSERT_NO_THROW(other = RunFresh(session_, setting, mode));
      ExpectAsOracle(other, oracle);
      EXPECT_NO_THROW(ExpectSameBits(RunFresh(sliced.Open(), setting, mode), other));
    }
    SCOPED_TRACE("updated");
    updated.Update(ArgumentsFor(session_, setting));
    if (setting.n > middle.n) ReplayWithOtherEntries(updated, setting);
    EXPECT_NO_THROW(ExpectSameBits(Observe(updated), fresh));
  }
}

INSTANTIATE_TEST_SUITE_P(Seeds, RandomTest, Each(GivenSeedsOr(oracle::kThoroughSeeds)),
                         ::testing::PrintToStringParamName());

// Compiling is most of a seed's cost. So these compile unoptimised, and each takes one way through
// the daemon. The periods of its choices share no factor with each other or with that of the kinds
// of program.
class UnoptimisedRandomTest : public RandomTest {
 protected:
  void SetUp() override { session_ = daemon_.Open(); }

  static bool sliced() { return GetParam() % 3 != 1; }

  std::vector<std::string> Flags() const {
    const std::string compiler = files_.Write("c++", R"sh(#!/bin/sh
        exec "${REPRISE_CXX:-c++}" "$@" -O0)sh");
    std::filesystem::permissions(compiler, std::filesystem::perms::owner_all);
    // The cache would not tell this compiler's code from the real one's.
    std::vector<std::string> flags = {"--cxx", compiler, "--cache-dir", files_.Path("cache")};
    if (GetParam() % 7 == 0) flags.emplace_back("--fuse=false");
    if (GetParam() % 11 < 3) flags.emplace_back("--tune=all");
    if (sliced()) flags.insert(flags.end(), {"--slice", "0s"});
    return flags;
  }

  const LoopMode mode_ = GetParam() % 5 < 3 ? LoopMode::kHost : LoopMode::kResident;
  const Scratch files_;
  const Daemon daemon_{Flags()};
};

TEST_P(UnoptimisedRandomTest, AgreesWithTheOracle) {
  const Setting& middle = kSettings[2];
  const Executable executable = Fresh(session_, middle, mode_);
  ExpectErrors(executable, middle);
  for (const Setting& setting : {middle, kSettings[0], kSettings[1], kSettings[3]}) {
    SCOPED_TRACE(std::format("n = {}", setting.n));
    oracle::Interpreter oracle(program_, setting);
    oracle.RunAll();
    executable.Update(ArgumentsFor(session_, setting));
    if (setting.n > middle.n) ReplayWithOtherEntries(executable, setting);
    Observation seen;
    ASSERT_NO_THROW(seen = Observe(executable));
    ExpectAsOracle(seen, oracle);
    if (!sliced() || setting.n != middle.n) continue;
    executable.Update(ArgumentsFor(session_, setting));
    EXPECT_NO_THROW(ExpectToResumeEverywhere(session_, executable, setting, seen));
  }
}

INSTANTIATE_TEST_SUITE_P(Seeds, UnoptimisedRandomTest,
                         Each(BackendUnderTest() == "cpu" ? GivenSeedsOr(oracle::kQuickSeeds)
                                                          : oracle::Seeds{}),
                         ::testing::PrintToStringParamName());
GTEST_ALLOW_UNINSTANTIATED_PARAMETERIZED_TEST(UnoptimisedRandomTest);

}  // namespace
}  // namespace reprise::test

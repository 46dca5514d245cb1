#include "tests/soak/client.h"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <functional>
#include <iostream>
#include <random>
#include <reprise/reprise.hpp>
#include <vector>

#include "absl/log/check.h"
#include "tests/harness/descriptions.h"
#include "tests/harness/environment.h"
#include "tests/harness/matrices.h"

namespace reprise::soak {
namespace {

constexpr char kAccumulate[] = R"(
  params [{ name: "passes" i64: 1 }, { name: "at" i64: 0 }]
  buffers [{ name: "step" shape: "n" }, { name: "total" shape: "n" }]
  nodes { loop { nodes { compute: "total += step" } max_iterations: "passes"
                 monitors { name: "seen" value: "total[at]" } } })";

constexpr char kSort[] = R"(
  buffers { name: "keys" shape: "n" } nodes { sort { keys { buffer: "keys" } } })";

void CheckFails(Code code, const std::function<void()>& call) {
  try {
    call();
  } catch (const Error& error) {
    CHECK_EQ(error.code(), code) << error.message();
    return;
  }
  CHECK(false) << "expected " << code;
}

class Tasks {
 public:
  Tasks(Session session, std::mt19937_64& random) : session_(std::move(session)), random_(random) {}

  void Solve() {
    const test::Matrix a = test::Poisson1d(Between(1, 12));
    const std::vector<double> b = Values(a.rows);
    const Executable cg = session_.LoadFile(test::ExamplePath("cg.txtpb"))
                              .Instantiate({{"A", session_.Upload(a)}, {"b", session_.Upload(b)}});
    CHECK(cg.Replay().converged());
    CHECK_LT(test::RelativeResidual(a, cg.GetBuffer("x").Read<double>(), b), 1e-7);
  }

  void Step() {
    std::vector<double> step(Between(1, 300));
    std::vector<double> total(step.size());
    std::vector<double> expected = total;
    const Buffer input = session_.Upload(step);
    const Executable program = Accumulator({{"step", input}});
    for (int64_t left = Between(1, 4); left > 0; --left) {
      const int64_t passes = Between(0, 6);
      input.Write(step = Values(step.size()));
      program.Update({{"passes", passes}});
      const auto check = [&](const Sample& sample) {
        CHECK_EQ(sample.monitor("seen"), expected[0] + sample.iteration * step[0]);
      };
      const Result result =
          program.Replay({.on_progress = check, .read = {{program.GetBuffer("total"), total}}});
      CHECK_EQ(result.iterations, passes);
      for (size_t k = 0; k < step.size(); ++k) expected[k] += passes * step[k];
      CHECK(total == expected);
    }
    if (Between(0, 1) == 0) program.Release();
  }

  void Sort() {
    std::vector<double> keys = Values(Between(0, 500));
    const Buffer buffer = session_.Upload(keys);
    CHECK(session_.Load(kSort).Instantiate({{"keys", buffer}}).Replay().ok());
    std::ranges::sort(keys);
    CHECK(buffer.Read<double>() == keys);
  }

  void Transfer() {
    const std::vector<double> values = Values(Between(1, int64_t{1} << Between(0, 17)));
    const Buffer copy = session_.Zeros<double>({values.size()});
    CHECK(copy.Read<double>() == std::vector<double>(values.size()));
    copy.CopyFrom(session_.Upload(values));
    CHECK(copy.Read<double>() == values);
  }

  void Stop() {
    const Executable program = Accumulator({{"step", 3}, {"n", 5}, {"passes", test::kEndless}});
    const bool cancel = Between(0, 1) == 0;
    const std::chrono::milliseconds time(Between(1, 20));
    const BackgroundReplay replay = program.Start({.timeout = cancel ? 0 * time : time});
    if (cancel) {
      CHECK(!replay.WaitFor(time));
      replay.Cancel();
    }
    const Result result = replay.Await();
    CHECK_EQ(result.reason, cancel ? Reason::kCancelled : Reason::kTimedOut);
    CHECK(result.interrupted ||
          program.GetBuffer("total").Read<double>() == std::vector(5, 3.0 * result.iterations));
  }

  void Misuse() {
    const Buffer three = session_.Upload(Values(3));
    test::Matrix broken = test::Poisson1d(3);
    broken.columns[Between(0, 6)] = Between(3, 99);
    const std::array<std::pair<Code, std::function<void()>>, 7> mistakes = {{
        {Code::kInvalidArgument, [&] { session_.Load("nodes { compute: 'x = (y' }"); }},
        {Code::kInvalidArgument, [&] { Accumulator({{"n", 3}}); }},
        {Code::kInvalidArgument, [&] { Accumulator({{"step", three}, {"total", three}}); }},
        {Code::kInvalidArgument, [&] { session_.Upload(broken).Read<double>(); }},
        {Code::kResourceExhausted, [&] { session_.Zeros<double>({int64_t{1} << 38}); }},
        {Code::kOutOfRange, [&] { Accumulator({{"step", three}, {"at", 3}}).Replay(); }},
        {Code::kNotFound,
         [&] {
           three.Destroy();
           three.Read<double>();
         }},
    }};
    const auto& [code, mistake] = mistakes[Between(0, mistakes.size() - 1)];
    CheckFails(code, mistake);
  }

  // The session ends with a replay under way.
  void Leave() { Accumulator({{"step", 1}, {"n", 5}, {"passes", test::kEndless}}).Start(); }

  int64_t Between(int64_t least, int64_t most) {
    return std::uniform_int_distribution(least, most)(random_);
  }

 private:
  // Whole numbers, so that sums are exact.
  std::vector<double> Values(size_t count) {
    std::vector<double> values(count);
    for (double& value : values) value = 1 + random_() % 1000;
    return values;
  }

  Executable Accumulator(const Arguments& arguments) {
    return session_.Load(kAccumulate)
        .Instantiate(arguments, Between(0, 3) == 0 ? LoopMode::kHost : LoopMode::kAuto);
  }

  const Session session_;
  std::mt19937_64& random_;
};

constexpr std::array kTasks = {&Tasks::Solve,    &Tasks::Step, &Tasks::Sort,
                               &Tasks::Transfer, &Tasks::Stop, &Tasks::Misuse};

void DestroyIfThere(const std::string& name, const std::string& address) {
  try {
    DestroySession(name, address);
  } catch (const Error& error) {
    CHECK_EQ(error.code(), Code::kNotFound) << error.message();
  }
}

}  // namespace

void RunEachTask(const std::string& address) {
  std::seed_seq seed;
  std::mt19937_64 random(seed);
  Tasks tasks(Session::Open({.address = address}), random);
  for (int round = 0; round < 5; ++round) {
    for (const auto task : kTasks) std::invoke(task, tasks);
  }
}

void RunClient(const std::string& address, const std::string& name, uint64_t seed,
               std::chrono::milliseconds time) {
  constexpr unsigned kHangSeconds = 240;
  const auto end = std::chrono::steady_clock::now() + time;
  std::mt19937_64 random(seed);
  const auto in_time = [&] { return std::chrono::steady_clock::now() < end; };
  do {
    alarm(kHangSeconds);
    DestroyIfThere(name, address);
    const bool named = random() % 4 == 0;
    Tasks tasks(Session::Open({.address = address, .name = named ? name : "", .create = named}),
                random);
    do {
      alarm(kHangSeconds);
      std::invoke(kTasks[tasks.Between(0, kTasks.size() - 1)], tasks);
      std::cout << '.' << std::flush;
    } while (tasks.Between(0, 5) > 0 && in_time());
    if (tasks.Between(0, 3) == 0) tasks.Leave();
  } while (in_time());
}

}  // namespace reprise::soak

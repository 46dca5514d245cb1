// All that an end-to-end test needs.
//
//   class CounterTest : public test::SessionTest {};
//
//   TEST_F(CounterTest, Counts) {
//     Executable counter = Instantiate(R"(buffers { name: "c" } nodes { compute: "c += 1" })");
//     counter.Replay();
//     EXPECT_THAT(Read(counter, "c"), ElementsAre(1));
//     EXPECT_THAT([&] { counter.GetBuffer("d"); }, Fails(Code::kNotFound, "\"d\""));
//   }
#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <chrono>
#include <cstdint>
#include <functional>
#include <reprise/reprise.hpp>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "tests/harness/daemon.h"
#include "tests/harness/descriptions.h"
#include "tests/harness/environment.h"
#include "tests/harness/matrices.h"
#include "tests/harness/process.h"
#include "tests/harness/scratch.h"

namespace reprise::test {

// Matches a function that throws an Error with this code and a message that contains `text`.
inline auto Fails(Code code, const std::string& text = "") {
  return ::testing::Throws<Error>(::testing::AllOf(
      ::testing::Property("code", &Error::code, code),
      ::testing::Property("message", &Error::message, ::testing::HasSubstr(text))));
}

// The same with any code.
inline auto Fails(const std::string& text) {
  return ::testing::ThrowsMessage<Error>(::testing::HasSubstr(text));
}

// The values of an executable's buffer.
template <typename T = double>
std::vector<T> Read(const Executable& executable, const std::string& name) {
  return executable.GetBuffer(name).Read<T>();
}

// Polls for something that another process is about to make true. False if it takes a minute.
[[nodiscard]] bool Eventually(const std::function<bool()>& condition);

// Replays with a short time limit until that ends a pass, since it may run out before one begins.
inline bool TimeLimitCutsShort(const Executable& executable) {
  return Eventually([&] {
    const Result result = executable.Replay({.timeout = std::chrono::milliseconds(20)});
    return result.reason == Reason::kTimedOut && result.interrupted;
  });
}

// A test with a session of its own on the shared daemon. For a daemon with other flags, assign
// `session_ = daemon.Open()`.
class SessionTest : public ::testing::Test {
 protected:
  // From a description in text format.
  Graph Load(std::string_view description) const { return session_.Load(description); }

  // From a file of examples/, such as "cg.txtpb".
  Graph LoadExample(const std::string& file) const { return session_.LoadFile(ExamplePath(file)); }

  // Both use the loop mode under test, or `auto` for a graph that cannot be resident.
  static Executable Instantiate(const Graph& graph, const Arguments& arguments = {}) {
    try {
      return graph.Instantiate(arguments, LoopModeUnderTest());
    } catch (const Error& error) {
      if (std::string_view(error.what()).find("cannot be `resident`") == std::string_view::npos)
        throw;
      return graph.Instantiate(arguments, LoopMode::kAuto);
    }
  }
  Executable Instantiate(std::string_view description, const Arguments& arguments = {}) const {
    return Instantiate(Load(description), arguments);
  }

  // For a test of what holds with a kernel for each stage: `host` stands in for `resident` and
  // `auto`.
  static LoopMode StagedMode() {
    return LoopModeUnderTest() == LoopMode::kWhile ? LoopMode::kWhile : LoopMode::kHost;
  }

  // Upload({1, 2}) has doubles; Upload<int32_t>({1, 2, 3, 4}, {2, 2}) is a matrix of I32.
  template <typename T = double>
  Buffer Upload(const std::vector<std::type_identity_t<T>>& values) const {
    return session_.Upload(values);
  }
  template <typename T = double>
  Buffer Upload(const std::vector<std::type_identity_t<T>>& values, const Shape& shape) const {
    return session_.Upload(values, shape);
  }

  // test::Read, so that tests outside this namespace need not qualify it.
  template <typename T = double>
  static std::vector<T> Read(const Executable& executable, const std::string& name) {
    return test::Read<T>(executable, name);
  }

  Session session_ = SharedDaemon().Open();
};

}  // namespace reprise::test

// What a daemon's flags limit above the back end: objects, sessions, leases and passes.

#include <chrono>
#include <cstdint>
#include <string>
#include <vector>

#include "tests/harness/harness.h"

namespace reprise::test {
namespace {

using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::Property;
using ::testing::SizeIs;

constexpr char kCounter[] = "buffers { name: 'c' } nodes { compute: 'c += 1' }";

auto Refused(const std::string& reason, const std::string& flag) {
  return AllOf(Fails(Code::kResourceExhausted, flag),
               ::testing::Throws<Error>(Property(&Error::reason, reason)));
}

TEST(QuotaTest, ObjectsPastALimitAreRefusedUntilOneGoes) {
  const Daemon daemon({"--max-buffers", "2", "--max-graphs", "1", "--max-executables", "1"});
  const Session session = daemon.Open();
  const Graph graph = session.Load(kCounter);
  const Executable counter = graph.Instantiate({}, LoopModeUnderTest());
  const Buffer first = counter.GetBuffer("c"), second = session.Zeros<double>({1});
  const int64_t bytes = daemon.Status().device_bytes;
  EXPECT_THAT([&] { session.Zeros<double>({1}); }, Refused("TOO_MANY_OBJECTS", "--max-buffers"));
  EXPECT_THAT([&] { counter.GetBuffer("c"); }, Refused("TOO_MANY_OBJECTS", "--max-buffers"));
  EXPECT_THAT([&] { session.Load(kCounter); }, Refused("TOO_MANY_OBJECTS", "--max-graphs"));
  EXPECT_THAT([&] { graph.Instantiate(); }, Refused("TOO_MANY_OBJECTS", "--max-executables"));
  EXPECT_EQ(daemon.Status().device_bytes, bytes);
  counter.Replay();
  EXPECT_THAT(first.Read<double>(), ElementsAre(1));
  EXPECT_TRUE(daemon.Open().Load(kCounter)) << "each session has its own limits";

  second.Destroy();
  graph.Destroy();
  counter.Destroy();
  // A failure takes no place.
  EXPECT_THAT([&] { session.Load("nodes { compute: 'c +' }"); }, Fails(Code::kInvalidArgument));
  const Executable next = session.Load(kCounter).Instantiate({}, LoopModeUnderTest());
  EXPECT_THAT(Read(next, "c"), ElementsAre(0));
}

TEST(QuotaTest, ModulesAndDescriptionsCountWhileAnExecutableHoldsTheirGraph) {
  const Daemon daemon({"--max-modules", "1", "--max-descriptions", "1KiB"});
  const Session session = daemon.Open();
  const auto with_module = [&](size_t bytes) {
    return session.Load(std::string(kCounter) + " modules { name: 'm' cuda_source: '" +
                        std::string(bytes, ' ') + "' }");
  };
  EXPECT_THAT([&] { with_module(1024); }, Refused("TOO_MANY_OBJECTS", "--max-descriptions"));
  const Executable holder = with_module(900).Instantiate({}, LoopModeUnderTest());
  EXPECT_THAT([&] { with_module(1); }, Refused("TOO_MANY_OBJECTS", "--max-modules"));
  holder.Destroy();
  EXPECT_TRUE(with_module(900));
}

TEST(QuotaTest, NamedSessionsCountButJoiningOneDoesNot) {
  const Daemon daemon({"--max-sessions", "2"});
  daemon.Open({.name = "kept", .create = true});
  Session open = daemon.Open();
  EXPECT_THAT([&] { daemon.Open(); }, Refused("TOO_MANY_SESSIONS", "--max-sessions"));
  daemon.Open({.name = "kept"}).Synchronize();
  DestroySession("kept", daemon.address());
  daemon.Open().Synchronize();
}

TEST(QuotaTest, MemoryFlagsReachSessionsAndWorkers) {
  const Daemon daemon({"--max-session-memory", "1MiB", "--max-memory", "1536KiB"});
  const Session session = daemon.Open();
  const std::vector<uint8_t> bytes(1 << 20, 3);
  const Buffer all = session.Upload(bytes);
  EXPECT_TRUE(all.Read<uint8_t>() == bytes);
  const auto refused = Refused("OUT_OF_RESOURCES", "");
  EXPECT_THAT([&] { session.Zeros<uint8_t>({1}); }, refused);
  EXPECT_THAT([&] { daemon.Open().Zeros<uint8_t>({1 << 20}); }, refused);
  EXPECT_THAT([&] { daemon.Open({.kernels = true}).Zeros<uint8_t>({(1 << 20) + 1}); }, refused);
}

TEST(QuotaTest, ANamedSessionExpiresOnlyOnceItHasNoClient) {
  const Daemon daemon({"--lease", "100ms"});
  Session held = daemon.Open({.name = "held", .create = true});
  for (const char* name : {"left", "left later"}) {
    daemon.Open({.name = name, .create = true}).Load(kCounter).Instantiate().Release();
    ASSERT_TRUE(Eventually([&] { return daemon.Status().device_bytes == 0; }));
    EXPECT_THAT([&] { daemon.Open({.name = name}); }, Fails(Code::kNotFound));
  }
  EXPECT_THAT(ListSessions(daemon.address()), SizeIs(1));
  held.Synchronize();
  held = {};
  EXPECT_TRUE(Eventually([&] { return ListSessions(daemon.address()).empty(); }));
}

TEST(QuotaTest, OneLongPassIsAnErrorButManyShortOnesAreNot) {
  const Daemon daemon({"--max-pass", "400ms"});
  for (const bool kernels : {false, true}) {
    const Executable sums = daemon.Open({.kernels = kernels})
                                .Load(R"graph(
      params [{ name: "terms" i64: 1000000000000000 }, { name: "passes" i64: 1000000000000000 }]
      buffers { name: "total" }
      nodes { name: "sums" loop {
        max_iterations: "passes"
        nodes { compute: "total = sum(sqrt(f64(k) * k) for k in range(terms))" } } })graph")
                                .Instantiate({}, LoopModeUnderTest());
    EXPECT_THAT([&] { sums.Replay(); }, Fails(Code::kDeadlineExceeded, "took longer than 400ms"));
    sums.Update({{"terms", 5}});
    if (!kernels) {
      // On a busy machine even a short pass can be held up for too long.
      EXPECT_TRUE(Eventually([&] {
        try {
          return sums.Replay({.timeout = std::chrono::milliseconds(600)}).reason ==
                 Reason::kTimedOut;
        } catch (const Error&) {
          return false;
        }
      }));
    }
    sums.Update({{"passes", 1}});
    EXPECT_TRUE(sums.Replay().ok());
    EXPECT_THAT(Read(sums, "total"), ElementsAre(10));
  }
}

}  // namespace
}  // namespace reprise::test

// A long pass on a GPU that others need, with the default limit.

#include "tests/grpc/rig.h"

namespace reprise::test {
namespace {

TEST(FairnessTest, APassThatHoldsAnotherClientUpIsCutShort) {
  // With no cache, the other client compiles for long enough that the pass has begun.
  const LastingDaemon daemon({"--backend", "cuda", "--cache-dir", ""}, {}, Simulator());
  const BackgroundReplay endless = daemon.Open().Load(kLongPass).Instantiate().Start();
  ASSERT_TRUE(daemon.Runs(1));
  // Loading its code has to wait for the running time slices.
  EXPECT_TRUE(daemon.Open().Load(kCounter).Instantiate().Replay().ok());
  EXPECT_THAT([&] { endless.Await(); },
              Fails(Code::kDeadlineExceeded, "held others up for longer than 10s"));
}

}  // namespace
}  // namespace reprise::test

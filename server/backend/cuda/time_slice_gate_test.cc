#include "server/backend/cuda/time_slice_gate.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <atomic>
#include <latch>
#include <set>
#include <vector>

namespace reprise::cuda {
namespace {

using std::chrono::milliseconds;

class TimeSliceGateTest : public testing::Test {
 protected:
  // Starts replays that never end, and returns once all are under way.
  void StartReplays(int count, milliseconds slice) {
    for (int k = 0; k < count; ++k) {
      const int64_t before = time_slices_;
      replays_.emplace_back([this, slice](const std::stop_token& stop) {
        for (TimeSliceGate::Lane lane; !stop.stop_requested();) {
          gate_.Run(lane, [&] {
            ++running_;
            ++time_slices_;
            std::this_thread::sleep_for(slice);
            --running_;
          });
        }
      });
      while (time_slices_ == before) std::this_thread::yield();
      std::this_thread::sleep_for(slice /
                                  count);  // so that their time slices end at different times
    }
  }

  // Starts one time slice, which lasts until `end` is counted down.
  void StartPass(std::latch& end) {
    replays_.emplace_back([&] {
      TimeSliceGate::Lane lane;
      gate_.Run(lane, [&] {
        ++running_;
        end.wait();
        --running_;
      });
    });
    while (running_ == 0) std::this_thread::yield();
  }

  std::atomic<int> running_ = 0;
  std::atomic<int64_t> time_slices_ = 0;
  TimeSliceGate gate_;
  std::vector<std::jthread> replays_;
};

TEST_F(TimeSliceGateTest, OnAnIdleDeviceACallIsMadeAtOnce) {
  std::thread::id caller;
  gate_.Later([&] { caller = std::this_thread::get_id(); });
  EXPECT_EQ(caller, std::this_thread::get_id());
}

TEST_F(TimeSliceGateTest, ReplaysAndCallsDoNotStarveEachOther) {
  StartReplays(16, milliseconds(2));
  std::set<int64_t> moments;
  for (int call = 0; call < 20; ++call) {
    gate_.Now([&] {
      EXPECT_EQ(running_, 0);
      moments.insert(time_slices_);
    });
  }
  EXPECT_EQ(moments.size(), 20);
}

TEST_F(TimeSliceGateTest, LongSlicesThatOverlapDoNotStarveACall) {
  StartReplays(3, milliseconds(120));
  gate_.Now([&] { EXPECT_EQ(running_, 0); });
}

TEST_F(TimeSliceGateTest, ALongPassHoldsUpNeitherShortSlicesNorWhoeverLeavesACall) {
  std::latch end(1);
  std::latch made(200);
  StartPass(end);
  std::vector<int> order;
  TimeSliceGate::Lane lane;
  for (int call = 0; call < 200; ++call) {
    gate_.AwaitRoom();
    gate_.Later([&, call] {
      EXPECT_EQ(running_, 0);
      order.push_back(call);
      made.count_down();
    });
    gate_.Run(lane, [] { std::this_thread::sleep_for(milliseconds(1)); });
  }
  EXPECT_THAT(order, testing::IsEmpty());
  end.count_down();
  made.wait();
  EXPECT_TRUE(std::ranges::is_sorted(order));
  replays_.clear();
}

TEST_F(TimeSliceGateTest, ALaneSaysWhileItIsHeldBack) {
  TimeSliceGate::Lane lane;
  gate_.Now([&] {
    replays_.emplace_back([&] { gate_.Run(lane, [&] { EXPECT_FALSE(lane.held); }); });
    while (!lane.held) std::this_thread::yield();
  });
  replays_.clear();
}

TEST_F(TimeSliceGateTest, CallsAreBatchedAndDoNotPileUp) {
  StartReplays(8, milliseconds(2));
  constexpr int kCalls = 2000;
  std::latch done(kCalls);
  std::atomic<int> made = 0;
  std::set<int64_t> pauses;
  for (int call = 0; call < kCalls; ++call) {
    gate_.AwaitRoom();
    EXPECT_LE(call - made, 257);
    gate_.Later([&] {
      pauses.insert(time_slices_);
      ++made;
      done.count_down();
    });
  }
  done.wait();
  EXPECT_LT(pauses.size(), kCalls / 20);
}

}  // namespace
}  // namespace reprise::cuda

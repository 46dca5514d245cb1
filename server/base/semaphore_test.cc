#include "server/base/semaphore.h"

#include <gtest/gtest.h>

#include <atomic>
#include <future>
#include <thread>
#include <vector>

namespace reprise {
namespace {

// A thread that stands in a semaphore's line.
struct Waiter {
  Waiter(Semaphore& semaphore, int count)
      : admitted(std::async(std::launch::async, [&, count] {
          return semaphore.Acquire(count, [this] { return gives_up.load(); }, &waiting);
        })) {
    while (!waiting) std::this_thread::yield();
  }

  std::atomic<bool> gives_up = false;
  std::atomic<bool> waiting = false;
  std::future<bool> admitted;
};

TEST(SemaphoreTest, AsksNobodyWhileThereIsRoom) {
  Semaphore semaphore(3);
  EXPECT_TRUE(semaphore.Acquire(2, [] { return true; }));
  EXPECT_FALSE(semaphore.TryAcquire(2));
  EXPECT_TRUE(semaphore.TryAcquire(1));
  EXPECT_FALSE(semaphore.Acquire(1, [] { return true; }));
  EXPECT_FALSE(semaphore.contended());
}

TEST(SemaphoreTest, AdmitsInTheOrderOfArrival) {
  Semaphore semaphore(2);
  ASSERT_TRUE(semaphore.TryAcquire(1));
  Waiter large(semaphore, 2);
  EXPECT_TRUE(semaphore.contended());
  EXPECT_FALSE(semaphore.TryAcquire(1));
  Waiter small(semaphore, 1);
  semaphore.Release(1);
  EXPECT_TRUE(large.admitted.get());
  EXPECT_FALSE(large.waiting);
  EXPECT_TRUE(small.waiting);
  semaphore.Release(2);
  EXPECT_TRUE(small.admitted.get());
}

TEST(SemaphoreTest, OneThatGivesUpTakesNothingAndLetsTheNextIn) {
  Semaphore semaphore(2);
  ASSERT_TRUE(semaphore.TryAcquire(1));
  Waiter large(semaphore, 2);
  Waiter small(semaphore, 1);
  large.gives_up = true;
  EXPECT_FALSE(large.admitted.get());
  EXPECT_FALSE(large.waiting);
  EXPECT_TRUE(small.admitted.get());
  EXPECT_FALSE(semaphore.TryAcquire(1));
  semaphore.Release(2);
  EXPECT_TRUE(semaphore.TryAcquire(2));
}

// A replay notes why it stops while it is asked, so it must not be launched after all.
TEST(SemaphoreTest, GivingUpStandsEvenIfRoomCameMeanwhile) {
  Semaphore semaphore(1);
  ASSERT_TRUE(semaphore.TryAcquire(1));
  EXPECT_FALSE(semaphore.Acquire(1, [&] {
    semaphore.Release(1);
    return true;
  }));
  EXPECT_TRUE(semaphore.TryAcquire(1));
}

TEST(CancellableMutexTest, LetsOneInAtATime) {
  constexpr int kThreads = 4, kRounds = 200;
  CancellableMutex mutex;
  int sum = 0;
  const auto add = [&] {
    for (int round = 0; round < kRounds; ++round) {
      if (!mutex.Lock({})) return;
      const CancellableMutex::Held held(mutex);
      const int before = sum;
      std::this_thread::yield();
      sum = before + 1;
    }
  };
  std::vector<std::jthread> threads(kThreads);
  for (std::jthread& thread : threads) thread = std::jthread(add);
  threads.clear();
  EXPECT_EQ(sum, kThreads * kRounds);
}

}  // namespace
}  // namespace reprise

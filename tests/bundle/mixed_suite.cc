// Tests that end in every way, for run_test.sh to give to the bundle's scripts.
#include <gtest/gtest.h>
#include <unistd.h>

#include <csignal>
#include <cstdlib>
#include <fstream>

namespace {

TEST(Bad, Crashes) { std::raise(SIGKILL); }

TEST(Bad, ExitsEarly) { _exit(0); }

TEST(Bad, Fails) { FAIL() << "the cause"; }

// It leaves a process in a group of its own, as a daemon has, and its number in $STRAY_PID.
TEST(Bad, Hangs) {
  if (fork() == 0) {
    setpgid(0, 0);
    std::ofstream(std::getenv("STRAY_PID")) << getpid();
  }
  sleep(600);
}

TEST(Good, Skips) { GTEST_SKIP(); }

class Numbered : public testing::TestWithParam<int> {};

TEST_P(Numbered, Passes) { EXPECT_STREQ(std::getenv("REPRISE_TEST_LOOP_MODE"), "resident"); }

INSTANTIATE_TEST_SUITE_P(Good, Numbered, testing::Values(1, 2));

class RandomTest : public testing::TestWithParam<int> {};

TEST_P(RandomTest, MayHang) {
  if (std::getenv("RANDOM_TESTS_HANG") != nullptr) sleep(600);
}

INSTANTIATE_TEST_SUITE_P(Seeds, RandomTest, testing::Values(1, 2, 3));

}  // namespace

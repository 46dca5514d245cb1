#include "server/backend/cache/code_cache.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <unistd.h>

#include <chrono>
#include <latch>
#include <thread>
#include <vector>

namespace reprise {
namespace {

namespace fs = std::filesystem;

constexpr int64_t kImageBytes = 1000;

struct FakeCode : Code {
  int ResidentBlocks(int, int) const override { return 1; }
  std::string image;
};

absl::StatusOr<std::shared_ptr<const Code>> Load(const std::string& image) {
  auto code = std::make_shared<FakeCode>();
  code->image = image;
  return code;
}

std::shared_ptr<const Code> Get(CodeCache& cache, const std::string& source,
                                const std::string& toolchain = "cc") {
  std::string image = toolchain + source;
  image.resize(kImageBytes);
  auto code = cache.Get(Sha256(toolchain), source, [&] { return image; }, Load).value();
  EXPECT_EQ(static_cast<const FakeCode&>(*code).image, image);
  return code;
}

class CodeCacheTest : public testing::Test {
 protected:
  ~CodeCacheTest() override { fs::remove_all(folder_.parent_path()); }

  // As a daemon that has just started.
  bool Compiles(const std::string& source, const std::string& toolchain = "cc") const {
    CodeCache cache(folder_, {.max_bytes = 3 * kImageBytes + 500});
    Get(cache, source, toolchain);
    return cache.compilations() == 1;
  }
  fs::path PathOf(const std::string& source) const {
    return folder_ / Sha256(Sha256("cc") + source);
  }
  // File times are coarse, so the test moves them back instead of waiting.
  void LetAnHourPass() const {
    for (const auto& entry : fs::directory_iterator(folder_))
      fs::last_write_time(entry, entry.last_write_time() - std::chrono::hours(1));
  }

  const fs::path folder_ = fs::path(testing::TempDir()) / "made" / "cache";
};

TEST_F(CodeCacheTest, TheKeyIsASha256OfSourceAndToolchain) {
  EXPECT_EQ(Sha256("abc"), "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad");
  EXPECT_TRUE(Compiles("a"));
  EXPECT_TRUE(fs::exists(PathOf("a")));
  EXPECT_TRUE(Compiles("b"));
  EXPECT_TRUE(Compiles("a", "cc -O3"));
  EXPECT_FALSE(Compiles("a"));
}

TEST_F(CodeCacheTest, TheFolderIsTheUsersAlone) {
  EXPECT_TRUE(Compiles("a"));
  EXPECT_EQ(fs::status(folder_).permissions(), fs::perms::owner_all);
  fs::permissions(folder_, fs::perms::others_read, fs::perm_options::add);
  EXPECT_FALSE(Compiles("a"));
  EXPECT_EQ(fs::status(folder_).permissions(), fs::perms::owner_all);

  fs::permissions(folder_, fs::perms::group_write, fs::perm_options::add);
  EXPECT_TRUE(Compiles("a"));
  fs::permissions(folder_, fs::perms::owner_all);
  if (chown(folder_.c_str(), geteuid() + 1, -1) == 0) {  // as root
    EXPECT_TRUE(Compiles("a"));
  }
}

TEST_F(CodeCacheTest, ADamagedOrMisplacedEntryIsAMissAndIsReplacedByRename) {
  EXPECT_TRUE(Compiles("a"));
  EXPECT_TRUE(Compiles("b"));
  const std::string whole = ReadFile(PathOf("a")).value();
  for (const std::string& damaged : {std::string(), whole.substr(0, 10), whole.substr(0, 900),
                                     whole + "x", ReadFile(PathOf("b")).value()}) {
    ASSERT_TRUE(WriteFile(PathOf("a"), damaged).ok());
    const fs::path reader = folder_.parent_path() / "link";
    fs::create_hard_link(PathOf("a"), reader);
    EXPECT_TRUE(Compiles("a"));
    EXPECT_FALSE(Compiles("a"));
    EXPECT_EQ(ReadFile(reader).value(), damaged);
    fs::remove(reader);
  }
}

TEST_F(CodeCacheTest, WhatWasUsedLongestAgoGoesAndOtherFilesStay) {
  EXPECT_TRUE(Compiles("a"));
  const fs::path abandoned = PathOf("z").string() + ".partial.1.1";
  ASSERT_TRUE(WriteFile(abandoned, std::string(kImageBytes, 'x')).ok());
  ASSERT_TRUE(WriteFile(folder_ / "notes", std::string(9 * kImageBytes, 'x')).ok());
  for (const char* source : {"a", "b", "c", "a", "d"}) {
    LetAnHourPass();
    Compiles(source);
  }
  const std::vector<fs::path> left(fs::directory_iterator(folder_), {});
  EXPECT_THAT(left, testing::UnorderedElementsAre(PathOf("a"), PathOf("c"), PathOf("d"),
                                                  folder_ / "notes"));
}

TEST_F(CodeCacheTest, TheFolderMayBeDeletedAtAnyTime) {
  CodeCache cache(folder_);
  fs::remove_all(folder_);
  Get(cache, "a");
  EXPECT_FALSE(Compiles("a"));
}

TEST_F(CodeCacheTest, OnlyRecentCodeAndCodeInUseStayLoaded) {
  CodeCache cache("");
  const std::shared_ptr<const Code> used = Get(cache, "used");
  std::vector<std::weak_ptr<const Code>> unused;
  unused.reserve(200);
  for (int k = 0; k < 200; ++k) unused.push_back(Get(cache, std::to_string(k)));
  EXPECT_EQ(std::ranges::count(unused, false, &std::weak_ptr<const Code>::expired), 64);
  EXPECT_EQ(Get(cache, "used"), used);
  EXPECT_EQ(cache.compilations(), 201);
}

TEST_F(CodeCacheTest, CompilesAreLimitedSharedAndReported) {
  std::atomic<int> reports = 0;
  CodeCache cache("", {.max_compiles = 2, .on_compile = [&](double seconds) {
                         EXPECT_GE(seconds, 0.002);
                         ++reports;
                       }});
  std::atomic<int> running = 0;
  std::latch side_by_side(2);
  std::atomic<int> started = 0;
  const auto compile = [&] {
    EXPECT_LE(++running, 2);
    if (++started <= 2) side_by_side.arrive_and_wait();
    std::this_thread::sleep_for(std::chrono::milliseconds(2));
    --running;
    return std::string("image");
  };
  {
    std::vector<std::jthread> clients(24);
    for (int k = 0; k < std::ssize(clients); ++k) {
      clients[k] = std::jthread(
          [&, k] { EXPECT_TRUE(cache.Get("cc", std::to_string(k % 8), compile, Load).ok()); });
    }
  }
  EXPECT_EQ(reports, 8);
  EXPECT_EQ(cache.compilations(), 8);
}

}  // namespace
}  // namespace reprise

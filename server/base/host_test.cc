#include "server/base/host.h"

#include <gtest/gtest.h>

#include <filesystem>
#include <fstream>
#include <map>

namespace reprise {
namespace {

using Limits = std::pair<int64_t, int64_t>;
constexpr int64_t kNone = std::numeric_limits<int64_t>::max();
constexpr char kUnified[] = "35 24 0:30 / /sys/fs/cgroup rw shared:9 - cgroup2 cgroup2 rw\n";

CgroupLimits ReadFrom(const std::map<std::string, std::string>& files) {
  const std::string root = ::testing::TempDir() + "/machine";
  std::filesystem::remove_all(root);
  for (const auto& [path, text] : files) {
    std::filesystem::create_directories(std::filesystem::path(root + path).parent_path());
    std::ofstream(root + path) << text;
  }
  return ReadCgroupLimits(root);
}

Limits LimitsWith(const std::map<std::string, std::string>& files) {
  const CgroupLimits limits = ReadFrom(files);
  return {limits.bytes, limits.processors};
}

TEST(HostTest, ATaskOfABatchJobHasTheLimitsOfItsAncestors) {
  EXPECT_EQ(LimitsWith({{"/proc/self/cgroup", "0::/job_7/step_0/task_1\n"},
                        {"/proc/self/mountinfo", kUnified},
                        {"/sys/fs/cgroup/job_7/memory.max", "8000\n"},
                        {"/sys/fs/cgroup/job_7/cpu.max", "250000 100000\n"},
                        {"/sys/fs/cgroup/job_7/step_0/memory.max", "9000\n"},
                        {"/sys/fs/cgroup/job_7/step_0/task_1/memory.max", "max\n"},
                        {"/sys/fs/cgroup/job_7/step_0/task_1/cpu.max", "max 100000\n"},
                        {"/sys/fs/cgroup/job_8/memory.max", "1\n"}}),
            Limits(8000, 3));
}

TEST(HostTest, WhatOtherProcessesOfTheGroupHoldIsNotFreeButCachedFilesAre) {
  for (const char* counts :
       {"anon 500\nfile 400\nshmem 100\n", "rss 1\nshmem 1\ntotal_rss 500\ntotal_shmem 100\n"}) {
    EXPECT_EQ(ReadFrom({{"/proc/self/cgroup", "0::/job/task\n"},
                        {"/proc/self/mountinfo", kUnified},
                        {"/sys/fs/cgroup/job/memory.max", "1000\n"},
                        {"/sys/fs/cgroup/job/memory.stat", counts}})
                  .free_bytes,
              400);
  }
}

TEST(HostTest, AContainerWithANamespaceSeesItsOwnGroupAsTheRoot) {
  EXPECT_EQ(LimitsWith({{"/proc/self/cgroup", "0::/\n"},
                        {"/proc/self/mountinfo", kUnified},
                        {"/sys/fs/cgroup/memory.max", "4096\n"},
                        {"/sys/fs/cgroup/cpu.max", "50000 100000\n"}}),
            Limits(4096, 1));
}

TEST(HostTest, InVersionOneEachControllerHasItsOwnMount) {
  EXPECT_EQ(LimitsWith({{"/proc/self/cgroup", "4:memory:/pods/a:b\n2:cpu,cpuacct:/other\n0::/\n"},
                        {"/proc/self/mountinfo",
                         "1 0 0:1 /pods/a:b /my\\040groups/memory ro - cgroup cgroup rw,memory\n"
                         "2 0 0:2 / /groups/cpu ro master:3 - cgroup cgroup rw,cpu,cpuacct\n"},
                        {"/my groups/memory/memory.limit_in_bytes", "5000\n"},
                        {"/groups/cpu/cpu.cfs_quota_us", "-1\n"},
                        {"/groups/cpu/cpu.cfs_period_us", "100000\n"},
                        {"/groups/cpu/other/cpu.cfs_quota_us", "200000\n"},
                        {"/groups/cpu/other/cpu.cfs_period_us", "100000\n"}}),
            Limits(5000, 2));
}

TEST(HostTest, WithoutGroupsOrOutsideTheMountedOneThereIsNoLimit) {
  EXPECT_EQ(LimitsWith({}), Limits(kNone, kNone));
  EXPECT_EQ(LimitsWith({{"/proc/self/cgroup", "0::/../elsewhere\n"},
                        {"/proc/self/mountinfo", kUnified},
                        {"/sys/fs/cgroup/memory.max", "4096\n"}}),
            Limits(kNone, kNone));
}

}  // namespace
}  // namespace reprise

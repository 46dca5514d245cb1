#include "server/base/host.h"

#include <sched.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <map>
#include <string_view>
#include <vector>

#include "absl/strings/str_split.h"
#include "server/base/file.h"

namespace reprise {
namespace {

using Strings = std::vector<std::string>;

Strings LinesOf(const std::string& path) {
  return absl::StrSplit(ReadFile(path).value_or(""), '\n', absl::SkipEmpty());
}

// A path in mountinfo has a space as \040.
std::filesystem::path Unescaped(const std::string& field) {
  std::string path;
  return absl::CUnescape(field, &path) ? path : field;
}

// The memory of a group and its descendants that cannot be dropped.
int64_t HeldBytes(const std::filesystem::path& group) {
  std::map<std::string, int64_t> counts;
  std::ifstream file(group / "memory.stat");
  for (std::string name; file >> name;) file >> counts[name];
  return counts.contains("anon") ? counts["anon"] + counts["shmem"]
                                 : counts["total_rss"] + counts["total_shmem"];
}

// A file that is absent, or says "max" or -1, sets no limit.
void Tighten(const std::filesystem::path& group, CgroupLimits& limits) {
  for (const char* file : {"memory.max", "memory.limit_in_bytes"}) {
    if (int64_t bytes = 0; std::ifstream(group / file) >> bytes && bytes > 0) {
      limits.bytes = std::min(limits.bytes, bytes);
      limits.free_bytes = std::min(limits.free_bytes, bytes - HeldBytes(group));
    }
  }
  int64_t quota = 0;
  int64_t period = 0;
  if (!(std::ifstream(group / "cpu.max") >> quota >> period)) {
    std::ifstream(group / "cpu.cfs_quota_us") >> quota;
    std::ifstream(group / "cpu.cfs_period_us") >> period;
  }
  if (quota > 0 && period > 0)
    limits.processors = std::min(limits.processors, (quota - 1) / period + 1);
}

// Whether the mount with this type and these options is that of a line of /proc/self/cgroup.
bool Serves(const std::string& type, const Strings& options, std::string_view controllers) {
  if (controllers.empty()) return type == "cgroup2";
  return type == "cgroup" &&
         std::ranges::count(options, controllers.substr(0, controllers.find(','))) > 0;
}

}  // namespace

CgroupLimits ReadCgroupLimits(const std::string& root) {
  CgroupLimits limits;
  const Strings memberships = LinesOf(root + "/proc/self/cgroup");
  for (const std::string& line : LinesOf(root + "/proc/self/mountinfo")) {
    // ID PARENT DEVICE SUBTREE PLACE ... - TYPE SOURCE OPTIONS
    const Strings mount = absl::StrSplit(line, ' ');
    if (mount.size() < 10) continue;
    for (const std::string& membership : memberships) {
      // ID:CONTROLLERS:PATH
      const Strings fields = absl::StrSplit(membership, absl::MaxSplits(':', 2));
      if (fields.size() < 3 ||
          !Serves(mount.end()[-3], absl::StrSplit(mount.back(), ','), fields[1]))
        continue;
      const auto below = std::filesystem::path(fields[2]).lexically_relative(Unescaped(mount[3]));
      if (below.empty() || *below.begin() == "..") continue;
      std::filesystem::path group = root + Unescaped(mount[4]).string();
      Tighten(group, limits);
      for (const auto& part : below) Tighten(group /= part, limits);
    }
  }
  return limits;
}

int64_t UsableHostBytes() {
  const int64_t limit = ReadCgroupLimits().bytes;
  return std::min(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE),
                  limit - std::min(limit / 4, int64_t{2} << 30));
}

int UsableProcessors() {
  cpu_set_t allowed;
  const int count = sched_getaffinity(0, sizeof(allowed), &allowed) == 0 ? CPU_COUNT(&allowed) : 1;
  return static_cast<int>(std::min<int64_t>(count, ReadCgroupLimits().processors));
}

}  // namespace reprise

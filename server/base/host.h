// How much of the machine this process may use: a pod or a batch job has less than all.
#pragma once

#include <cstdint>
#include <limits>
#include <string>

namespace reprise {

// The tightest of its control groups and their ancestors, in version 1 or 2.
struct CgroupLimits {
  int64_t bytes = std::numeric_limits<int64_t>::max();
  // Of those, what no process holds now. The kernel can drop cached files, so they count as free.
  int64_t free_bytes = std::numeric_limits<int64_t>::max();
  int64_t processors = std::numeric_limits<int64_t>::max();  // rounded up
};

// `root` stands before every path.
CgroupLimits ReadCgroupLimits(const std::string& root = "");

// What sessions may hold in the host's memory. Of a control group's limit, a quarter but at most
// 2 GiB is left for the daemon itself and its compilers, since passing it gets them all killed.
int64_t UsableHostBytes();

int UsableProcessors();

}  // namespace reprise

#include "tests/sim/module.h"

#include <dlfcn.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <utility>

namespace reprise::sim {
namespace {

// An image is this, the shared object's size as 8 bytes, and the shared object.
constexpr std::string_view kMagic = "REPRSIM1";

}  // namespace

std::string MakeImage(std::string_view shared_object) {
  const uint64_t size = shared_object.size();
  return absl::StrCat(kMagic, std::string_view(reinterpret_cast<const char*>(&size), sizeof size),
                      shared_object);
}

Result Module::Load(const void* image, const reprise_sim::Runtime& runtime,
                    std::shared_ptr<Module>* module) {
  const char* bytes = static_cast<const char*>(image);
  SIM_REQUIRE(std::strncmp(bytes, kMagic.data(), kMagic.size()) == 0, INVALID_IMAGE,
              "not an image from the simulator's compiler");
  int64_t size = 0;
  std::memcpy(&size, bytes + kMagic.size(), sizeof size);
  bytes += kMagic.size() + sizeof size;

  // The file stays open because the loader knows a library by its path.
  auto loaded = std::make_shared<Module>();
  loaded->file_ = memfd_create("sim-module", MFD_CLOEXEC);
  SIM_REQUIRE(loaded->file_ >= 0 && write(loaded->file_, bytes, size) == size, OUT_OF_MEMORY,
              "cannot store the image: ", std::strerror(errno));
  const std::string path = absl::StrCat("/proc/self/fd/", loaded->file_);
  loaded->library_ = dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL);
  SIM_REQUIRE(loaded->library_ != nullptr, INVALID_IMAGE, dlerror());
  auto* slot = static_cast<reprise_sim::Runtime*>(dlsym(loaded->library_, "sim_runtime"));
  SIM_REQUIRE(slot != nullptr, INVALID_IMAGE, "the image has no sim_runtime");
  *slot = runtime;
  *module = std::move(loaded);
  return {};
}

Module::~Module() {
  if (library_ != nullptr) dlclose(library_);
  if (file_ >= 0) close(file_);
}

const reprise_sim::KernelEntry* Module::FindKernel(std::string_view name) const {
  return static_cast<const reprise_sim::KernelEntry*>(
      dlsym(library_, absl::StrCat("sim_kernel_", name).c_str()));
}

int Function::MaxThreadsPerBlock() const {
  const int limit = entry.takes_one_struct ? kMaxThreadsPerBlock : kMaxThreadsPerUserBlock;
  return entry.max_threads == 0 ? limit : std::min<int>(limit, entry.max_threads);
}

}  // namespace reprise::sim

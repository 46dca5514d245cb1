#include "tests/sim/module.h"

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
  uint64_t size = 0;
  std::memcpy(&size, bytes + kMagic.size(), sizeof size);
  bytes += kMagic.size() + sizeof size;

  absl::StatusOr<SharedObject> object = SharedObject::Load({bytes, size});
  SIM_REQUIRE(object.ok(), INVALID_IMAGE, object.status().message());
  auto* slot = static_cast<reprise_sim::Runtime*>(object->Find("sim_runtime"));
  SIM_REQUIRE(slot != nullptr, INVALID_IMAGE, "the image has no sim_runtime");
  *slot = runtime;
  *module = std::make_shared<Module>(*std::move(object));
  return {};
}

const reprise_sim::KernelEntry* Module::FindKernel(std::string_view name) const {
  return static_cast<const reprise_sim::KernelEntry*>(
      object_.Find(absl::StrCat("sim_kernel_", name)));
}

int Function::MaxThreadsPerBlock() const {
  const int limit = entry.takes_one_struct ? hardware.threads_per_block : kMaxThreadsPerUserBlock;
  return entry.max_threads == 0 ? limit : std::min<int>(limit, entry.max_threads);
}

}  // namespace reprise::sim

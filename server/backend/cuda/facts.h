// What the driver says of a GPU.
#pragma once

#include <map>
#include <string>

#include "server/backend/backend.h"
#include "server/backend/cuda/device.h"

namespace reprise::cuda {

absl::StatusOr<DeviceInfo> InfoOf(const Device& device);
// 90 for sm_90.
absl::StatusOr<int> ArchitectureOf(const Device& device);
// See Backend::Describe.
absl::StatusOr<std::map<std::string, std::string>> FactsOf(const Device& device);

}  // namespace reprise::cuda

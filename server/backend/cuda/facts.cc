#include "server/backend/cuda/facts.h"

#include <array>

#include "absl/strings/match.h"

namespace reprise::cuda {

absl::StatusOr<DeviceInfo> InfoOf(const Device& device) {
  std::array<char, 256> name{};
  size_t capacity = 0;
  RETURN_IF_ERROR(REPRISE_CU(device, cuDeviceGetName, name.data(), name.size(), device.id()));
  RETURN_IF_ERROR(REPRISE_CU(device, cuDeviceTotalMem, &capacity, device.id()));
  DeviceInfo info = {"cuda", name.data(), Target::kCuda, {}, static_cast<int64_t>(capacity)};
  ASSIGN_OR_RETURN(info.limits.processors,
                   device.Attribute(CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT));
  ASSIGN_OR_RETURN(info.limits.threads_per_processor,
                   device.Attribute(CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR));
  ASSIGN_OR_RETURN(info.limits.threads_per_block,
                   device.Attribute(CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK));
  ASSIGN_OR_RETURN(info.limits.mps, device.Attribute(CU_DEVICE_ATTRIBUTE_MPS_ENABLED));
  info.limits.blas = device.Enter().has_cublas;
  info.limits.fft = device.Enter().has_cufft;
  info.limits.solver = device.Enter().has_cusolver;
  ASSIGN_OR_RETURN(const int mode, device.Attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_MODE));
  // Under the Multi-Process Service, the one process is its server.
  info.exclusive = mode == CU_COMPUTEMODE_EXCLUSIVE_PROCESS && !info.limits.mps;
  return info;
}

absl::StatusOr<int> ArchitectureOf(const Device& device) {
  ASSIGN_OR_RETURN(const int major, device.Attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR));
  ASSIGN_OR_RETURN(const int minor, device.Attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR));
  return 10 * major + minor;
}

absl::StatusOr<std::map<std::string, std::string>> FactsOf(const Device& device) {
  ASSIGN_OR_RETURN(const DeviceInfo info, InfoOf(device));
  ASSIGN_OR_RETURN(const int architecture, ArchitectureOf(device));
  ASSIGN_OR_RETURN(const int mode, device.Attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_MODE));
  int version = 0;
  RETURN_IF_ERROR(REPRISE_CU(device, cuDriverGetVersion, &version));
  const std::string& compiler = device.Enter().compiler_identity;
  return std::map<std::string, std::string>{
      {"driver", absl::StrCat("CUDA ", version / 1000, ".", version % 1000 / 10)},
      {"nvrtc", compiler.substr(0, compiler.find(" -"))},
      {"compute_capability", absl::StrCat(architecture / 10, ".", architecture % 10)},
      {"compute_mode", mode == CU_COMPUTEMODE_EXCLUSIVE_PROCESS ? "exclusive process" : "default"},
      {"cublas", info.limits.blas ? "found" : "missing"},
      {"cufft", info.limits.fft ? "found" : "missing"},
      {"cusolver", info.limits.solver ? "found" : "missing"},
      {"mps", info.limits.mps ? "on" : "off"},
      // The driver has no attribute for it, but names an instance "NVIDIA H100 MIG 1g.10gb".
      {"mig", absl::StrContains(info.name, " MIG ") ? "on" : "off"}};
}

}  // namespace reprise::cuda

#include "server/backend/cuda/nvrtc.h"

#include <dlfcn.h>
#include <nvrtc.h>

#include <algorithm>
#include <iostream>
#include <iterator>
#include <vector>

#include "absl/strings/numbers.h"
#include "server/backend/tool.h"

namespace reprise::cuda {
namespace {

constexpr char kLibrary[] = "libnvrtc.so.13";
constexpr char kSelf[] = "/proc/self/exe";
constexpr char kStandard[] = "--std=c++20";
// Lambdas and constexpr variables then need no annotation.
constexpr char kSpace[] = "--device-as-default-execution-space";
// For its cache, NVRTC would load the driver and start it in every child.
constexpr char kNoCache[] = "--no-cache";
constexpr char kUnoptimised[] = "--Ofast-compile=max";

#define REPRISE_NVRTC(name) reinterpret_cast<decltype(&(name))>(dlsym(library, #name))

}  // namespace

absl::StatusOr<std::string> CompileWithNvrtc(std::string_view source, int architecture) {
  return RunTool({kSelf, std::string(kNvrtcCommand), absl::StrCat(architecture)}, source);
}

absl::Status CheckWithNvrtc(std::string_view source, int architecture) {
  const std::string target = absl::StrCat(architecture);
  return RunTool({kSelf, std::string(kNvrtcCommand), target, kUnoptimised}, source).status();
}

absl::StatusOr<std::string> NvrtcIdentity() {
  absl::StatusOr<std::string> identity = RunTool({kSelf, std::string(kNvrtcCommand)}, "");
  if (identity.ok()) return identity;
  return absl::FailedPreconditionError(absl::StrCat(
      "the CUDA back end needs ", kLibrary, " from CUDA 13: ", identity.status().message()));
}

NvrtcOutput RunNvrtc(const std::string& source, int architecture,
                     std::span<const char* const> more_options) {
  void* library = dlopen(kLibrary, RTLD_NOW);
  if (library == nullptr) return {false, "", dlerror()};
  int count = 0;
  REPRISE_NVRTC(nvrtcGetNumSupportedArchs)(&count);
  std::vector<int> known(count);  // ascending
  REPRISE_NVRTC(nvrtcGetSupportedArchs)(known.data());
  const auto newer = std::ranges::upper_bound(known, architecture);
  const bool ptx = newer != known.begin() && newer[-1] != architecture;
  const std::string target = ptx ? absl::StrCat("--gpu-architecture=compute_", newer[-1])
                                 : absl::StrCat("--gpu-architecture=sm_", architecture);
  std::vector<const char*> options = {target.c_str(), kStandard, kSpace, kNoCache,
                                      "--disable-warnings"};
  options.insert(options.end(), more_options.begin(), more_options.end());
  nvrtcProgram program = nullptr;
  if (REPRISE_NVRTC(nvrtcCreateProgram)(&program, source.c_str(), "kernels.cu", 0, nullptr,
                                        nullptr) != NVRTC_SUCCESS)
    return {false, "", "NVRTC is out of memory"};
  const auto fetch = [&](auto get_size, auto get) {
    size_t size = 0;
    get_size(program, &size);
    std::string bytes(size, '\0');
    get(program, bytes.data());
    return bytes;
  };
  NvrtcOutput output;
  output.compiled = REPRISE_NVRTC(nvrtcCompileProgram)(program, static_cast<int>(options.size()),
                                                       options.data()) == NVRTC_SUCCESS;
  output.log = fetch(REPRISE_NVRTC(nvrtcGetProgramLogSize), REPRISE_NVRTC(nvrtcGetProgramLog));
  std::erase(output.log, '\0');
  if (output.compiled) {
    output.image = ptx ? fetch(REPRISE_NVRTC(nvrtcGetPTXSize), REPRISE_NVRTC(nvrtcGetPTX))
                       : fetch(REPRISE_NVRTC(nvrtcGetCUBINSize), REPRISE_NVRTC(nvrtcGetCUBIN));
  }
  REPRISE_NVRTC(nvrtcDestroyProgram)(&program);
  return output;
}

int NvrtcMain(std::span<char* const> arguments) {
  if (arguments.empty()) {
    void* library = dlopen(kLibrary, RTLD_NOW);
    if (library == nullptr) {
      std::cerr << dlerror();
      return 1;
    }
    int major = 0;
    int minor = 0;
    REPRISE_NVRTC(nvrtcVersion)(&major, &minor);
    std::cout << "NVRTC " << major << "." << minor << " " << kStandard << " " << kSpace;
    return 0;
  }
  int architecture = 0;
  if (!absl::SimpleAtoi(arguments.front(), &architecture)) return 2;
  const NvrtcOutput output =
      RunNvrtc({std::istreambuf_iterator<char>(std::cin), {}}, architecture, arguments.subspan(1));
  if (!output.compiled) std::cerr << output.log;
  return output.compiled && std::cout << output.image << std::flush ? 0 : 1;
}

}  // namespace reprise::cuda

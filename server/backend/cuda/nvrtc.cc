#include "server/backend/cuda/nvrtc.h"

#include <dlfcn.h>
#include <nvrtc.h>

#include <array>
#include <iostream>
#include <iterator>

#include "server/backend/tool.h"

namespace reprise::cuda {
namespace {

constexpr char kLibrary[] = "libnvrtc.so.13";
constexpr char kSelf[] = "/proc/self/exe";
constexpr char kStandard[] = "--std=c++20";
// Lambdas and constexpr variables then need no annotation.
constexpr char kSpace[] = "--device-as-default-execution-space";

#define REPRISE_NVRTC(name) reinterpret_cast<decltype(&(name))>(dlsym(library, #name))

}  // namespace

absl::StatusOr<std::string> CompileWithNvrtc(std::string_view source, int architecture) {
  return RunTool({kSelf, std::string(kNvrtcCommand), absl::StrCat(architecture)}, source);
}

absl::StatusOr<std::string> NvrtcIdentity() {
  absl::StatusOr<std::string> identity = RunTool({kSelf, std::string(kNvrtcCommand)}, "");
  if (identity.ok()) return identity;
  return absl::FailedPreconditionError(absl::StrCat(
      "the CUDA back end needs ", kLibrary, " from CUDA 13: ", identity.status().message()));
}

int NvrtcMain(const char* architecture) {
  void* library = dlopen(kLibrary, RTLD_NOW);
  if (library == nullptr) {
    std::cerr << dlerror();
    return 1;
  }
  if (architecture == nullptr) {
    int major = 0;
    int minor = 0;
    REPRISE_NVRTC(nvrtcVersion)(&major, &minor);
    std::cout << "NVRTC " << major << "." << minor << " " << kStandard << " " << kSpace;
    return 0;
  }
  const std::string source(std::istreambuf_iterator<char>(std::cin), {});
  const std::string target = absl::StrCat("--gpu-architecture=sm_", architecture);
  const std::array options = {target.c_str(), kStandard, kSpace, "--disable-warnings"};
  nvrtcProgram program = nullptr;
  if (REPRISE_NVRTC(nvrtcCreateProgram)(&program, source.c_str(), "kernels.cu", 0, nullptr,
                                        nullptr) != NVRTC_SUCCESS)
    return 1;
  const bool compiled =
      REPRISE_NVRTC(nvrtcCompileProgram)(program, options.size(), options.data()) == NVRTC_SUCCESS;
  size_t size = 0;
  (compiled ? REPRISE_NVRTC(nvrtcGetCUBINSize) : REPRISE_NVRTC(nvrtcGetProgramLogSize))(program,
                                                                                        &size);
  std::string output(size, '\0');
  (compiled ? REPRISE_NVRTC(nvrtcGetCUBIN) : REPRISE_NVRTC(nvrtcGetProgramLog))(program,
                                                                                output.data());
  REPRISE_NVRTC(nvrtcDestroyProgram)(&program);
  if (!compiled) std::cerr << output.substr(0, output.find('\0'));
  return compiled && std::cout << output << std::flush ? 0 : 1;
}

}  // namespace reprise::cuda

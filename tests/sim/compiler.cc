#include "tests/sim/compiler.h"

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <sstream>
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "re2/re2.h"
#include "tests/sim/module.h"

namespace reprise::sim {
namespace {

// Rewrites the two things that no macro can express, keeping every line where it is.
std::string ForHost(std::string_view source) {
  static const LazyRE2 kKernel = {
      R"(extern "C" __global__ void(?: __launch_bounds__\((.*?)\))?(\s+)(\w+)\(([^()]*)\))"};
  static const LazyRE2 kShared = {R"(__shared__ ([\w:<>,* ]+?) ?\b(\w+)((?:\[[^;\n]*\])?);)"};
  std::string text(source);
  RE2::GlobalReplace(&text, *kKernel, R"(\2SIM_KERNEL(\3, \4, \1))");
  RE2::GlobalReplace(&text, *kShared, R"(SIM_SHARED(\2, \1\3);)");
  return absl::StrCat(kPrelude, "#line 1 \"generated.cu\"\n", text);
}

}  // namespace

Compiler::Compiler(std::string command, bool check_with_nvrtc)
    : command_{std::move(command),
               "-std=c++20",
               "-O1",
               "-pipe",
               "-w",
               "-fPIC",
               "-shared",
               // What a module needs of libc, libm and the sanitizers is already in the process.
               "-nostdlib",
               "-nostdinc",
               "-fno-exceptions",
               "-fno-rtti",
               "-fvisibility=hidden",
               "-fno-math-errno",
#if defined(__SANITIZE_THREAD__)
               "-g1",
               "-fsanitize=thread",
#elif defined(__SANITIZE_ADDRESS__)
               "-g1",
               // A GPU faults on a misaligned access.
               "-fsanitize=address,alignment",
               "-fsanitize-undefined-trap-on-error",
#endif
      },
      check_with_nvrtc_(check_with_nvrtc) {
}

absl::StatusOr<std::string> Compiler::Compile(std::string_view source) const {
  char name[] = "/tmp/simXXXXXX";
  const std::string dir = mkdtemp(name);
  std::ofstream(dir + "/a.cc") << ForHost(source);
  const int status = std::system(
      absl::StrCat(absl::StrJoin(command_, " "), " ", dir, "/a.cc -o ", dir, "/a.so").c_str());
  std::stringstream bytes;
  bytes << std::ifstream(dir + "/a.so").rdbuf();
  std::filesystem::remove_all(dir);
  if (status != 0) return absl::InternalError("failed");
  return MakeImage(bytes.str());
}

std::string Compiler::Identity() const {
  return absl::StrCat("sim ", check_with_nvrtc_ ? "with NVRTC " : "", absl::StrJoin(command_, " "),
                      " ", std::hash<std::string>()(ForHost("")));
}

}  // namespace reprise::sim

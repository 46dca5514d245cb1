// Compiles CUDA source with NVRTC, in a child process: a copy of this program.
#pragma once

#include <span>
#include <string>
#include <string_view>

#include "server/base/status.h"

namespace reprise::cuda {

// A program that calls the functions below must hand over to NvrtcMain when this is its first
// argument.
inline constexpr std::string_view kNvrtcCommand = "--nvrtc";

// `architecture` is 90 for sm_90. Gives a cubin or, for a GPU that NVRTC does not know, PTX for the
// newest older one, which the driver compiles.
absl::StatusOr<std::string> CompileWithNvrtc(std::string_view source, int architecture);
// Whether `source` compiles and assembles. Quicker, since nothing is optimised.
absl::Status CheckWithNvrtc(std::string_view source, int architecture);
// NVRTC's version and our flags.
absl::StatusOr<std::string> NvrtcIdentity();

struct NvrtcOutput {
  bool compiled = false;
  std::string image;
  std::string log;
};
// What the child process does.
NvrtcOutput RunNvrtc(const std::string& source, int architecture,
                     std::span<const char* const> more_options);

// Compiles standard input to standard output. `arguments` are the architecture, then further
// options for NVRTC. With no arguments, prints the identity.
int NvrtcMain(std::span<char* const> arguments);

}  // namespace reprise::cuda

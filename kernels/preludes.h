// The files of kernels/ as text, joined in the order that each target's generated source needs.
#pragma once

namespace reprise {

extern const char kCudaPrelude[];
extern const char kCpuPrelude[];

}  // namespace reprise

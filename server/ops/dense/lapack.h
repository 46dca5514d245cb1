// Factorisations on the host, by OpenBLAS. Each takes one thread, so its bits are the same however
// many there are.
#pragma once

#include <cstdint>

#include "server/ops/dense/call.h"

namespace reprise::dense {

int64_t LapackWorkBytes(const Call& call);
// The matrix is finite and not empty. Thread-safe.
void RunLapack(const Call& call);

}  // namespace reprise::dense

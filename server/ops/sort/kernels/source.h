// kernels.cuh and what it includes, as text.
#pragma once

namespace reprise {

extern const char kSortSource[];

}  // namespace reprise

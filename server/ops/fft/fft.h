// Large Fourier transforms, for library/_fourier.py.
#pragma once

#include <memory>
#include <string_view>
#include <vector>

#include "server/backend/operation.h"
#include "server/compiler/ir/array/program.h"

namespace reprise {

// Null unless `name` is fft, ifft, rfft or irfft. The first two have one array, and the others an
// input and an output. Each has the batch as its first axis, and a complex one has its two parts as
// its last.
std::shared_ptr<const Operation> NewFft(std::string_view name, const std::vector<Symbol>& arrays);

}  // namespace reprise

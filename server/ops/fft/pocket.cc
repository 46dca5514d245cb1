#include "server/ops/fft/pocket.h"

#include <complex>
#include <cstddef>
#include <functional>
#include <numeric>

#define POCKETFFT_NO_MULTITHREADING
#define POCKETFFT_CACHE_SIZE 8
#include "pocketfft.hpp"

namespace reprise::fft {
namespace {

template <typename T>
void RunAs(const Transform& transform, int axis, int part, int parts) {
  using Complex = std::complex<T>;
  const auto at = transform.lengths.begin() + axis;
  const int64_t outer =
      std::reduce(transform.lengths.begin(), at, transform.batch, std::multiplies());
  const int64_t inner = std::reduce(at + 1, transform.lengths.end(), int64_t{1}, std::multiplies());
  const bool by_outer = outer >= inner;
  const int64_t lines = by_outer ? outer : inner;
  const int64_t first = lines * part / parts;
  const size_t share = lines * (part + 1) / parts - first;
  if (share == 0) return;
  const pocketfft::shape_t shape = {by_outer ? share : outer, static_cast<size_t>(*at),
                                    by_outer ? inner : share};
  const auto strides = [&](int64_t length, ptrdiff_t size) {
    return pocketfft::stride_t{length * inner * size, inner * size, size};
  };
  const int64_t half = *at / 2 + 1;
  if (transform.kind == Transform::kOfReal) {
    pocketfft::r2c(shape, strides(*at, sizeof(T)), strides(half, sizeof(Complex)), 1, true,
                   static_cast<T*>(transform.input) + first * *at,
                   static_cast<Complex*>(transform.output) + first * half, T{1});
  } else if (transform.kind == Transform::kToReal) {
    pocketfft::c2r(shape, strides(half, sizeof(Complex)), strides(*at, sizeof(T)), 1, false,
                   static_cast<Complex*>(transform.input) + first * half,
                   static_cast<T*>(transform.output) + first * *at, T{1});
  } else {
    Complex* const data =
        static_cast<Complex*>(transform.input) + first * (by_outer ? *at * inner : 1);
    const pocketfft::stride_t both = strides(*at, sizeof(Complex));
    pocketfft::c2c(shape, both, both, {1}, transform.kind == Transform::kForward, data, data, T{1});
  }
}

}  // namespace

void RunPocketFft(const Transform& transform, int axis, int part, int parts) {
  transform.wide ? RunAs<double>(transform, axis, part, parts)
                 : RunAs<float>(transform, axis, part, parts);
}

}  // namespace reprise::fft

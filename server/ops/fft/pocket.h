// Fourier transforms on the host, by pocketfft.
#pragma once

#include <cstdint>
#include <vector>

namespace reprise::fft {

// Not scaled. Complex numbers are pairs, and no array is empty.
struct Transform {
  enum Kind { kForward, kBackward, kOfReal, kToReal };

  Kind kind;
  bool wide;  // of doubles
  int64_t batch;
  // Up to 3, or 1 if a side is real. They are that side's.
  std::vector<int64_t> lengths;
  // One array, unless a side is real. The input does not last.
  void* input = nullptr;
  void* output = nullptr;
};

// One of `parts` shares of the work along one axis. The axes may come in any order.
void RunPocketFft(const Transform& transform, int axis, int part, int parts);

}  // namespace reprise::fft

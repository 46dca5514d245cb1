// One factorisation of one matrix, as both LAPACK and cuSOLVER take it.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>

namespace reprise::dense {

// Matrices are column-major and packed. Their elements are doubles, or pairs of them.
struct Call {
  // After the matrix, which it overwrites, each has these arrays.
  enum Kind {
    kSolve,     // the pivots, and `count` right-hand sides; `info` is not 0 if it is singular
    kCholesky,  // none; it reads and writes the lower triangle, and `info` is not 0 unless it is
                // definite
    kReflect,   // the factors of its reflections; R is then in the upper triangle
    kExpand,    // `count` such factors; the reflections become the columns of Q
    kEigh,      // the real eigenvalues; the lower triangle becomes the vectors
    kSvd,       // the real singular values, U and the adjoint of V
  };

  Kind kind;
  bool complex;
  int rows;
  int columns;
  int count;
  std::array<void*, 4> arrays = {};
  int32_t* info = nullptr;
  void* work = nullptr;

  std::array<int64_t, 4> ArrayBytes() const {
    const int64_t size = complex ? 16 : 8;
    const int64_t matrix = size * rows * columns;
    const int64_t least = std::min(rows, columns);
    switch (kind) {
      case kSolve:
        return {matrix, 4 * least, size * rows * count};
      case kCholesky:
        return {matrix};
      case kReflect:
        return {matrix, size * least};
      case kExpand:
        return {matrix, size * count};
      case kEigh:
        return {matrix, 8 * least};
      case kSvd:
        return {matrix, 8 * least, size * rows * least, size * least * columns};
    }
    return {};
  }
};

}  // namespace reprise::dense

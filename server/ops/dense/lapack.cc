#include "server/ops/dense/lapack.h"

#include <algorithm>
#include <cstddef>

// Fortran's interface, in which each letter has its length at the end.
// NOLINTBEGIN(readability-identifier-naming)
extern "C" {
using In = const int*;
using Getrf = void(In m, In n, void* a, In lda, void* pivots, int* info);
using Getrs = void(const char* trans, In n, In count, void* a, In lda, void* pivots, void* b,
                   In ldb, int* info, size_t);
using Potrf = void(const char* uplo, In n, void* a, In lda, int* info, size_t);
using Geqrf = void(In m, In n, void* a, In lda, void* tau, void* work, In lwork, int* info);
using Orgqr = void(In m, In n, In k, void* a, In lda, void* tau, void* work, In lwork, int* info);
Getrf dgetrf_, zgetrf_;
Getrs dgetrs_, zgetrs_;
Potrf dpotrf_, zpotrf_;
Geqrf dgeqrf_, zgeqrf_;
Orgqr dorgqr_, zungqr_;
void dsyevd_(const char* job, const char* uplo, In n, void* a, In lda, void* w, void* work,
             In lwork, void* iwork, In liwork, int* info, size_t, size_t);
void zheevd_(const char* job, const char* uplo, In n, void* a, In lda, void* w, void* work,
             In lwork, void* rwork, In lrwork, void* iwork, In liwork, int* info, size_t, size_t);
void dgesdd_(const char* job, In m, In n, void* a, In lda, void* s, void* u, In ldu, void* vt,
             In ldvt, void* work, In lwork, void* iwork, int* info, size_t);
void zgesdd_(const char* job, In m, In n, void* a, In lda, void* s, void* u, In ldu, void* vt,
             In ldvt, void* work, In lwork, void* rwork, void* iwork, int* info, size_t);
void openblas_set_num_threads(int count);
int blas_thread_shutdown_();
}
// NOLINTEND(readability-identifier-naming)

namespace reprise::dense {
namespace {

// OpenBLAS starts a thread for each processor as it is loaded.
[[maybe_unused]] const int kWithoutThreads = (openblas_set_num_threads(1), blas_thread_shutdown_());

// The lengths of the three work arrays: what LAPACK's manual asks, and room for blocks.
struct WorkLengths {
  int elements = 0;
  int reals = 0;
  int integers = 0;
};

WorkLengths WorkLengthsOf(const Call& call) {
  constexpr int kBlock = 64;
  const int n = std::min(call.rows, call.columns);
  const int most = std::max(call.rows, call.columns);
  switch (call.kind) {
    case Call::kReflect:
    case Call::kExpand:
      return {std::max(call.columns, kBlock * std::min(call.columns, 1 << 16))};
    case Call::kEigh:
      return {1 + (6 + kBlock) * n + 2 * n * n, call.complex ? 1 + 5 * n + 2 * n * n : 0,
              3 + 5 * n};
    case Call::kSvd:
      return {4 * n * n + (7 + 2 * kBlock) * n + most,
              call.complex ? 5 * n * n + 7 * n + 2 * most * n : 0, 8 * n};
    default:
      return {};
  }
}

}  // namespace

int64_t LapackWorkBytes(const Call& call) {
  const WorkLengths lengths = WorkLengthsOf(call);
  return int64_t{call.complex ? 16 : 8} * lengths.elements + int64_t{8} * lengths.reals +
         int64_t{4} * lengths.integers;
}

void RunLapack(const Call& call) {
  const auto [length, reals, integers] = WorkLengthsOf(call);
  std::byte* const real_work =
      static_cast<std::byte*>(call.work) + size_t{call.complex ? 16U : 8U} * length;
  std::byte* const integer_work = real_work + sizeof(double) * reals;
  const auto [a, second, third, fourth] = call.arrays;
  const In m = &call.rows;
  const In n = &call.columns;
  const int least = std::min(*m, *n);
  switch (call.kind) {
    case Call::kSolve:
      (call.complex ? zgetrf_ : dgetrf_)(n, n, a, n, second, call.info);
      if (*call.info == 0 && call.count > 0)
        (call.complex ? zgetrs_ : dgetrs_)("N", n, &call.count, a, n, second, third, n, call.info,
                                           1);
      return;
    case Call::kCholesky:
      return (call.complex ? zpotrf_ : dpotrf_)("L", n, a, n, call.info, 1);
    case Call::kReflect:
      return (call.complex ? zgeqrf_ : dgeqrf_)(m, n, a, m, second, call.work, &length, call.info);
    case Call::kExpand:
      return (call.complex ? zungqr_ : dorgqr_)(m, n, &call.count, a, m, second, call.work, &length,
                                                call.info);
    case Call::kEigh:
      return call.complex ? zheevd_("V", "L", n, a, n, second, call.work, &length, real_work,
                                    &reals, integer_work, &integers, call.info, 1, 1)
                          : dsyevd_("V", "L", n, a, n, second, call.work, &length, integer_work,
                                    &integers, call.info, 1, 1);
    case Call::kSvd:
      return call.complex ? zgesdd_("S", m, n, a, m, second, third, m, fourth, &least, call.work,
                                    &length, real_work, integer_work, call.info, 1)
                          : dgesdd_("S", m, n, a, m, second, third, m, fourth, &least, call.work,
                                    &length, integer_work, call.info, 1);
  }
}

}  // namespace reprise::dense

// The part of Device that stands in for cuBLAS, cuFFT and cuSOLVER.
#include <cstdint>
#include <functional>
#include <numeric>

#include "server/ops/dense/lapack.h"
#include "tests/sim/device.h"

namespace reprise::sim {

Result Device::dense_product(cuda::ProductRequest* request) {
  SIM_RETURN_IF_ERROR(CheckContext());
  const cuda::ProductRequest r = *request;
  SIM_REQUIRE(
      r.rows > 0 && r.columns > 0 && r.terms > 0 && r.result != r.left && r.result != r.right,
      INVALID_VALUE, "an empty product, or one that overwrites a factor");
  SIM_REQUIRE(reinterpret_cast<uintptr_t>(r.workspace) % 256 == 0, INVALID_VALUE,
              "the workspace is not aligned");
  SIM_RETURN_IF_ERROR(memory_.CheckDeviceRange(r.workspace, r.workspace_bytes));
  SIM_RETURN_IF_ERROR(memory_.CheckDeviceRange(r.left, r.rows * r.terms * sizeof(double)));
  SIM_RETURN_IF_ERROR(memory_.CheckDeviceRange(r.right, r.terms * r.columns * sizeof(double)));
  SIM_RETURN_IF_ERROR(memory_.CheckDeviceRange(r.result, r.rows * r.columns * sizeof(double)));
  const auto multiply = [r] {
    for (int64_t at = 0; at < r.rows * r.columns; ++at) {
      const int64_t row = at / r.columns, column = at % r.columns;
      r.result[at] = 0;
      for (int64_t k = 0; k < r.terms; ++k) {
        r.result[at] += r.left[r.left_transposed ? k * r.rows + row : row * r.terms + k] *
                        r.right[r.right_transposed ? column * r.terms + k : k * r.columns + column];
      }
    }
  };
  CUgraphNode before = r.tail;
  return graphs_.AddLibrary(r.graph, {&before, before != nullptr ? 1U : 0U}, {multiply},
                            &request->tail);
}

Result Device::fourier_transform(fft::FftRequest* request) {
  SIM_RETURN_IF_ERROR(CheckContext());
  const fft::Transform t = request->transform;
  if (request->step == fft::FftRequest::kPlan) request->work_bytes = 1024;
  if (request->step != fft::FftRequest::kCapture) return {};
  const int64_t size = t.wide ? 8 : 4;
  const int64_t points =
      std::reduce(t.lengths.begin(), t.lengths.end(), t.batch, std::multiplies());
  const bool real = t.kind == fft::Transform::kOfReal || t.kind == fft::Transform::kToReal;
  const int64_t complex_bytes = 2 * size * (real ? t.batch * (t.lengths[0] / 2 + 1) : points);
  SIM_REQUIRE(points > 0 && real == (t.input != t.output), INVALID_VALUE,
              "an empty transform, or a real one in place");
  SIM_RETURN_IF_ERROR(memory_.CheckDeviceRange(request->work, request->work_bytes));
  SIM_RETURN_IF_ERROR(memory_.CheckDeviceRange(
      t.input, t.kind == fft::Transform::kOfReal ? size * points : complex_bytes));
  SIM_RETURN_IF_ERROR(memory_.CheckDeviceRange(
      t.output, t.kind == fft::Transform::kToReal ? size * points : complex_bytes));
  const auto transform = [t] {
    for (size_t axis = 0; axis < t.lengths.size(); ++axis) fft::RunPocketFft(t, axis, 0, 1);
  };
  CUgraphNode before = request->tail;
  return graphs_.AddLibrary(request->graph, {&before, before != nullptr ? 1U : 0U}, {transform},
                            &request->tail);
}

Result Device::factorisation(dense::SolverRequest* request) {
  SIM_RETURN_IF_ERROR(CheckContext());
  const dense::Call call = request->call;
  SIM_REQUIRE(call.kind != dense::Call::kEigh && call.kind != dense::Call::kSvd, NOT_SUPPORTED,
              "the routine cannot be captured");
  if (request->graph == nullptr) {
    request->work_bytes = dense::LapackWorkBytes(call) + 16;
    return {};
  }
  SIM_RETURN_IF_ERROR(memory_.CheckDeviceRange(call.work, request->work_bytes));
  SIM_RETURN_IF_ERROR(memory_.CheckDeviceRange(call.info, sizeof(*call.info)));
  for (size_t k = 0; k < call.arrays.size(); ++k) {
    if (const int64_t bytes = call.ArrayBytes().at(k); bytes > 0) {
      SIM_RETURN_IF_ERROR(memory_.CheckDeviceRange(call.arrays.at(k), bytes));
    }
  }
  CUgraphNode before = request->tail;
  return graphs_.AddLibrary(request->graph, {&before, before != nullptr ? 1U : 0U},
                            {[call] { dense::RunLapack(call); }}, &request->tail);
}

}  // namespace reprise::sim

#include "server/ops/fft/vendor_fft.h"

#include <vector>

#include "server/backend/cuda/vendor.h"

namespace reprise::fft {
namespace {

using cuda::kCufft;

CUresult MakePlan(FftRequest& request) {
  const Transform& transform = request.transform;
  // cufftType
  const int single = transform.kind == Transform::kOfReal   ? 0x2a
                     : transform.kind == Transform::kToReal ? 0x2c
                                                            : 0x29;
  std::vector<int64_t> lengths = transform.lengths;
  CUresult result = kCufft.Call("cufftCreate", &request.plan);
  if (result != CUDA_SUCCESS) return result;
  result = kCufft.Call("cufftSetAutoAllocation", request.plan, 0);
  // Without embeddings the arrays are packed, whatever the strides.
  int64_t* const packed = nullptr;
  const int64_t stride = 1;
  if (result == CUDA_SUCCESS) {
    result =
        kCufft.Call("cufftMakePlanMany64", request.plan, static_cast<int>(lengths.size()),
                    lengths.data(), packed, stride, stride, packed, stride, stride,
                    transform.wide ? single + 0x40 : single, transform.batch, &request.work_bytes);
  }
  if (result != CUDA_SUCCESS) kCufft.Call("cufftDestroy", request.plan);
  return result;
}

}  // namespace

CUresult CallCufft(FftRequest* request) {
  return cuda::WithCaptureStream([&](cuda::CaptureStream& stream) {
    if (request->step == FftRequest::kPlan) return MakePlan(*request);
    if (request->step == FftRequest::kDestroy) return kCufft.Call("cufftDestroy", request->plan);
    CUresult result = kCufft.Call("cufftSetStream", request->plan, stream.handle());
    if (result == CUDA_SUCCESS)
      result = kCufft.Call("cufftSetWorkArea", request->plan, request->work);
    if (result != CUDA_SUCCESS) return result;
    const Transform& transform = request->transform;
    const bool forward =
        transform.kind == Transform::kForward || transform.kind == Transform::kOfReal;
    return stream.Capture(request->graph, request->tail, [&] {
      return kCufft.Call("cufftXtExec", request->plan, transform.input, transform.output,
                         forward ? -1 : 1);
    });
  });
}

}  // namespace reprise::fft

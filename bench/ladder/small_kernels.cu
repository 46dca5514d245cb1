#include "bench/ladder/runtime.cuh"
#include "bench/ladder/small_kernel.cuh"
#include "bench/ladder/small_kernels.h"
#include "bench/timing.h"

namespace reprise::bench {
namespace {

__global__ void CountPass(int* done, int passes, cudaGraphConditionalHandle loop) {
  cudaGraphSetConditional(loop, ++*done < passes);
}

}  // namespace

double MeasureWhileGraph(const SmallKernelLoop& loop, std::vector<uint32_t>& x) {
  constexpr int kItems = SmallKernelLoop::kItems;
  const DeviceArray<uint32_t> values = ToDevice(std::vector<uint32_t>(kItems));
  const DeviceArray<int> done = ToDevice(std::vector<int>(1));
  CUDA_CHECK(cudaDeviceSynchronize());
  const Stream owner = NewStream();
  cudaStream_t stream = owner.get();
  const GraphExec graph = CaptureWhileGraph(stream, [&](cudaGraphConditionalHandle handle) {
    for (int step = 0; step < loop.kernels; ++step) {
      Launch(small_step, {SmallKernelLoop::kBlocks, SmallKernelLoop::kThreads}, stream, {},
             values.get(), kItems, step);
    }
    Launch(CountPass, {1, 1}, stream, {}, done.get(), loop.passes, handle);
  });

  const auto run = [&] {
    CUDA_CHECK(cudaMemsetAsync(values.get(), 0, kItems * sizeof(uint32_t), stream));
    CUDA_CHECK(cudaMemsetAsync(done.get(), 0, sizeof(int), stream));
    CUDA_CHECK(cudaStreamSynchronize(stream));
    return Microseconds([&] {
      CUDA_CHECK(cudaGraphLaunch(graph.get(), stream));
      CUDA_CHECK(cudaStreamSynchronize(stream));
    });
  };
  run();  // The first launch also uploads the graph.
  std::vector<double> times(kSolves);
  for (double& time : times) time = run();
  x = ToHost(values.get(), kItems);
  return Median(times);
}

}  // namespace reprise::bench

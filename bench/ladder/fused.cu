// One kernel for each global dependency. Every block of a consumer sums the partials again. Once
// the solver is done the kernels return at once, so the body can be unrolled.
#include "bench/ladder/ladder.h"
#include "bench/ladder/rig.cuh"

namespace reprise::bench {
namespace {

// With kOverlap, a kernel is launched before its producer has ended, and waits here.
template <bool kOverlap>
__device__ void AwaitProducer() {
#if __CUDA_ARCH__ >= 900
  if (!kOverlap) return;
  cudaTriggerProgrammaticLaunchCompletion();
  cudaGridDependencySynchronize();
#endif
}

template <bool kOverlap>
__global__ void MultiplyAndDot(Solver s) {
  AwaitProducer<kOverlap>();
  State& t = *s.state;
  const int done = t.done;
  if (blockIdx.x == 0 && threadIdx.x == 0) {
    t.rr = t.rr_next;
    t.done_seen = done;
  }
  if (done) return;
  const double pq = BlockSum(Multiply(s));
  if (threadIdx.x == 0) s.part_pq[blockIdx.x] = pq;
}

template <bool kOverlap>
__global__ void StepAndDot(Solver s) {
  AwaitProducer<kOverlap>();
  if (s.state->done_seen) return;
  const double rr = BlockSum(Step(s, s.state->rr / SumPartials(s.part_pq, gridDim.x)));
  if (threadIdx.x == 0) s.part_rr[blockIdx.x] = rr;
}

template <bool kOverlap>
__global__ void TurnAndTest(Solver s, cudaGraphConditionalHandle loop) {
  AwaitProducer<kOverlap>();
  State& t = *s.state;
  if (t.done_seen) return;
  const double rr = SumPartials(s.part_rr, gridDim.x);
  Turn(s, rr / t.rr);
  if (blockIdx.x != 0 || threadIdx.x != 0) return;
  t.rr_next = rr;
  t.done = ++t.iteration >= t.limit || rr <= t.target;
  if (t.done) cudaGraphSetConditional(loop, 0);
}

template <bool kOverlap>
void MeasureRung(Rig& rig, const char* name, int unroll) {
  cudaLaunchAttribute attribute = {};
  if (kOverlap) {
    attribute.id = cudaLaunchAttributeProgrammaticStreamSerialization;
    attribute.val.programmaticStreamSerializationAllowed = 1;
  }
  const int sms = rig.device().multiProcessorCount;
  for (const LaunchShape shape : {rig.Shape(256, sms * 8), rig.Shape(512, sms * 4),
                                  rig.Shape(1024, sms * 2), rig.Shape(1024, sms)}) {
    const auto body = [&](cudaGraphConditionalHandle loop) {
      for (int i = 0; i < unroll; ++i) {
        Launch(MultiplyAndDot<kOverlap>, shape, rig.stream(), attribute, rig.solver());
        Launch(StepAndDot<kOverlap>, shape, rig.stream(), attribute, rig.solver());
        Launch(TurnAndTest<kOverlap>, shape, rig.stream(), attribute, rig.solver(), loop);
      }
    };
    rig.TimeGraph(name, shape, CaptureWhileGraph(rig.stream(), body));
  }
}

}  // namespace

void MeasureFusedRungs(Rig& rig) {
  MeasureRung<false>(rig, "while, 3 fused kernels", 1);
  MeasureRung<false>(rig, kUnrolledRung, 8);
  if (rig.device().major >= 9) MeasureRung<true>(rig, "unrolled, dependent launch", 8);
}

}  // namespace reprise::bench

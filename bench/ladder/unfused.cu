// One kernel for each operation: what a graph of library calls amounts to.
#include "bench/ladder/rig.cuh"

namespace reprise::bench {
namespace {

__global__ void Spmv(Solver s) { FOR_ROWS(i, s) s.q[i] = RowTimesP(s, i); }

__global__ void Dot(Solver s, const double* a, const double* b, double* partials) {
  double v = 0;
  FOR_ROWS(i, s) v += a[i] * b[i];
  v = BlockSum(v);
  if (threadIdx.x == 0) partials[blockIdx.x] = v;
}

__global__ void FinishAlpha(Solver s, int blocks) {
  const double pq = SumPartials(s.part_pq, blocks);
  if (threadIdx.x == 0) s.state->alpha = s.state->rr_next / pq;
}

__global__ void StepX(Solver s) {
  const double alpha = s.state->alpha;
  FOR_ROWS(i, s) s.x[i] += alpha * s.p[i];
}

__global__ void StepR(Solver s) {
  const double alpha = s.state->alpha;
  FOR_ROWS(i, s) s.r[i] -= alpha * s.q[i];
}

// `loop` is 0 outside a while node.
__global__ void FinishBeta(Solver s, int blocks, cudaGraphConditionalHandle loop) {
  const double rr = SumPartials(s.part_rr, blocks);
  if (threadIdx.x != 0) return;
  State& t = *s.state;
  t.beta = rr / t.rr_next;
  t.rr_next = rr;
  t.done = ++t.iteration >= t.limit || rr <= t.target;
  if (loop != 0) cudaGraphSetConditional(loop, !t.done);
}

__global__ void StepP(Solver s) { Turn(s, s.state->beta); }

void Iterate(const Rig& rig, LaunchShape shape, cudaGraphConditionalHandle loop) {
  const Solver& s = rig.solver();
  const LaunchShape one_block = {1, shape.threads};
  Launch(Spmv, shape, rig.stream(), {}, s);
  Launch(Dot, shape, rig.stream(), {}, s, s.p, s.q, s.part_pq);
  Launch(FinishAlpha, one_block, rig.stream(), {}, s, shape.blocks);
  Launch(StepX, shape, rig.stream(), {}, s);
  Launch(StepR, shape, rig.stream(), {}, s);
  Launch(Dot, shape, rig.stream(), {}, s, s.r, s.r, s.part_rr);
  Launch(FinishBeta, one_block, rig.stream(), {}, s, shape.blocks, loop);
  Launch(StepP, shape, rig.stream(), {}, s);
}

}  // namespace

void MeasureUnfusedRungs(Rig& rig) {
  const LaunchShape shape = rig.Shape(256, rig.device().multiProcessorCount * 8);
  const GraphExec once = CaptureGraph(rig.stream(), [&] {
    Iterate(rig, shape, 0);
    rig.FetchState();
  });
  rig.Time("resubmitted by the host", shape, [&] {
    do {
      CUDA_CHECK(cudaGraphLaunch(once.get(), rig.stream()));
      CUDA_CHECK(cudaStreamSynchronize(rig.stream()));
    } while (!rig.state().done);
  });

  const auto body = [&](cudaGraphConditionalHandle loop) { Iterate(rig, shape, loop); };
  rig.TimeGraph("while, 8 kernels", shape, CaptureWhileGraph(rig.stream(), body));
}

}  // namespace reprise::bench

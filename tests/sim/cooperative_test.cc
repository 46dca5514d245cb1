// Kernels whose blocks wait for each other, and what else a loop inside one kernel needs.
#include "gmock/gmock.h"
#include "tests/sim/fixture.h"

namespace reprise::sim {
namespace {

using testing::Each;
using testing::ElementsAre;
using testing::HasSubstr;

constexpr char kKernels[] = R"(
using Word = unsigned long long;

// Returns the sum of all blocks' words. Odd and even rounds have their own slots, unless `banks` is 1.
template <typename T> __device__ T GridBarrier(Word* slots, T mine, unsigned round, unsigned banks) {
  static __shared__ T words[8];
  Word* bank = slots + round % banks * 2 * gridDim.x;
  unsigned tag = 2 * round;
  __syncthreads();
  if (threadIdx.x == 0) Post<true>(bank + 2 * blockIdx.x, mine, tag);
  if (threadIdx.x < gridDim.x) {
    unsigned long long word[1];
    Await<true>(bank + 2 * threadIdx.x, 0, word, tag);
    words[threadIdx.x] = word[0];
  }
  __syncthreads();
  return [&] {
    T sum = 0;
    for (unsigned b = 0; b < gridDim.x; ++b) sum += words[b];
    return sum;
  }();
}

// Each pass takes a value from the next block, and adds 1. Words: cells, slots, passes, banks.
extern "C" __global__ void __launch_bounds__(512, 1) Rotate(const __grid_constant__ Words<4> a) {
  const unsigned n = gridDim.x * blockDim.x, i = blockIdx.x * blockDim.x + threadIdx.x;
  long long* cells = At(a.word[0]);
  for (unsigned pass = 0; pass < a.word[2]; ++pass) {
    long long next = __ldcg(cells + pass % 2 * n + (i + blockDim.x + 1) % n) + 1;
    cells[(pass + 1) % 2 * n + i] = next;
    if (a.word[3] == 0) continue;
    const Word word = 0x100000001ull * (pass + 1);
    if (GridBarrier(At<Word>(a.word[1]), word, pass + 1, a.word[3]) != word * gridDim.x) cells[2 * n] = 1;
  }
}

extern "C" __global__ void Broadcast(__grid_constant__ const Words<1> a) {
  extern __shared__ __align__(16) long long mine[];
  const auto reversed = [&](auto value) {
    __shared__ decltype(value) cells[64];
    cells[threadIdx.x] = value;
    __syncthreads();
    return cells[63 - threadIdx.x];
  };
  mine[threadIdx.x] = reversed(threadIdx.x);
  At(a.word[0])[threadIdx.x] = __shfl_sync(~0u, mine[threadIdx.x], 3);
}

// Loads a cell, changes it if word 1 is set, and loads it again if word 2 is.
extern "C" __global__ void Cached(const Words<3> a) {
  long long* cell = At(a.word[0]);
  const long long old = __ldg(cell);
  if (a.word[1]) *cell = old + 1;
  if (a.word[2]) __ldg(cell);
  if (a.word[2]) *cell = old;
}
)";

class CooperativeTest : public SimTest {
 protected:
  void SetUp() override {
    SimTest::SetUp();
    Load(kKernels);
  }

  CUresult SetCooperative(CUgraphNode node) const {
    const CUkernelNodeAttrValue value = {.cooperative = 1};
    return cu_.cuGraphKernelNodeSetAttribute(node, CU_KERNEL_NODE_ATTRIBUTE_COOPERATIVE, &value);
  }

  // `cells` has room for two values a thread, and a flag.
  CUgraph Rotation(CUdeviceptr cells, unsigned blocks, bool cooperative, uint64_t banks = 2) {
    CUgraph graph = NewGraph();
    CUgraphNode node = AddKernel(graph, "Rotate", {cells, NewCells(size_t{4} * blocks), 50, banks},
                                 {}, {blocks, 64});
    if (cooperative) {
      EXPECT_CUDA(SetCooperative(node));
    }
    return graph;
  }

  std::string FaultOf(unsigned blocks, bool cooperative, uint64_t banks) {
    SetUp();
    CUgraphExec executable = Instantiate(Rotation(NewCells(1024), blocks, cooperative, banks));
    testing::internal::CaptureStderr();
    EXPECT_EQ(Launch(executable), CUDA_ERROR_LAUNCH_FAILED);
    return testing::internal::GetCapturedStderr();
  }
};

TEST_F(CooperativeTest, GridsMeetAtBarriersOnSeveralStreamsAtOnce) {
  setenv("REPRISE_SIM_SHAPE", "9x64", 1);  // which holds them all
  SetUp();
  unsetenv("REPRISE_SIM_SHAPE");
  std::vector<std::pair<CUstream, CUdeviceptr>> runs;
  for (unsigned blocks = 1; blocks <= 4; ++blocks) {
    const auto [stream, cells] = runs.emplace_back(NewStream(), NewCells(1024));
    EXPECT_CUDA(cu_.cuGraphLaunch(Instantiate(Rotation(cells, blocks, blocks > 1)), stream));
  }
  for (size_t k = 0; k < runs.size(); ++k) {
    const auto [stream, cells] = runs[k];
    const size_t threads = 64 * (k + 1);
    EXPECT_CUDA(cu_.cuStreamSynchronize(stream));
    EXPECT_THAT(Read(cells, threads), Each(50));
    EXPECT_EQ(Read(cells, 1024)[2 * threads], 0) << "a word arrived changed";
  }
}

TEST_F(CooperativeTest, RefusesAGridThatTheDeviceCannotHold) {
  int each = 0, multiprocessors = 0;
  EXPECT_CUDA(cu_.cuOccupancyMaxActiveBlocksPerMultiprocessor(&each, Function("Rotate"), 64, 0));
  EXPECT_CUDA(
      cu_.cuDeviceGetAttribute(&multiprocessors, CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT, 0));
  const unsigned most = each * multiprocessors;
  EXPECT_CUDA(SetCooperative(AddKernel(NewGraph(), "Rotate", {0, 0, 0, 0}, {}, {most, 64})));
  EXPECT_EQ(SetCooperative(AddKernel(NewGraph(), "Rotate", {0, 0, 0, 0}, {}, {most + 1, 64})),
            CUDA_ERROR_COOPERATIVE_LAUNCH_TOO_LARGE);
  EXPECT_EQ(SetCooperative(nullptr), CUDA_ERROR_INVALID_HANDLE);
}

TEST_F(CooperativeTest, AnUpdateCannotChangeTheAttribute) {
  const CUdeviceptr cells = NewCells(1024);
  for (const bool cooperative : {false, true}) {
    CUgraphExec executable = Instantiate(Rotation(cells, 1, cooperative));
    CUgraphExecUpdateResultInfo info = {};
    EXPECT_CUDA(cu_.cuGraphExecUpdate(executable, Rotation(cells, 2, cooperative), &info));
    EXPECT_EQ(cu_.cuGraphExecUpdate(executable, Rotation(cells, 1, !cooperative), &info),
              CUDA_ERROR_GRAPH_EXEC_UPDATE_FAILURE);
    EXPECT_EQ(info.result, CU_GRAPH_EXEC_UPDATE_ERROR_ATTRIBUTES_CHANGED);
  }
}

TEST_F(CooperativeTest, ReportsWhatCouldHang) {
  EXPECT_THAT(FaultOf(2, false, 2), HasSubstr("the launch is not cooperative"));
  EXPECT_THAT(FaultOf(5, false, 2), HasSubstr("the launch is not cooperative"));
  EXPECT_THAT(FaultOf(4, true, 1), HasSubstr("or that was overwritten"));
}

TEST_F(CooperativeTest, SharedMemoryWorksInLambdas) {
  CUdeviceptr cells = NewCells(64);
  void* argument = &cells;
  const CUDA_KERNEL_NODE_PARAMS params = {Function("Broadcast"), 1, 1, 1, 64, 1, 1, 512, &argument};
  CUgraph graph = NewGraph();
  CUgraphNode node = nullptr;
  EXPECT_CUDA(cu_.cuGraphAddKernelNode(&node, graph, nullptr, 0, &params));
  EXPECT_CUDA(Launch(Instantiate(graph)));
  EXPECT_THAT(Read(cells + 31 * sizeof(int64_t), 2), ElementsAre(60, 28));
}

TEST_F(CooperativeTest, WhatIsLoadedAsReadOnlyMustNotChange) {
  EXPECT_CUDA(RunKernel("Cached", {NewCells(1), 0, 0}, {}));
  for (const uint64_t restored : {0, 1}) {
    SetUp();
    testing::internal::CaptureStderr();
    EXPECT_EQ(RunKernel("Cached", {NewCells(1), 1, restored}, {}), CUDA_ERROR_LAUNCH_FAILED);
    EXPECT_THAT(testing::internal::GetCapturedStderr(), HasSubstr("__ldg"));
  }
}

#ifdef __SANITIZE_THREAD__
TEST_F(CooperativeTest, AMissingGridBarrierIsARace) {
  EXPECT_DEATH((Launch(Instantiate(Rotation(NewCells(1024), 2, true, 0))), _exit(1)), "data race");
}
#endif

}  // namespace
}  // namespace reprise::sim

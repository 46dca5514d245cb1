// What kernels see: their threads, barriers, warp operations and shared memory.
#include <cstdlib>
#include <set>

#include "gmock/gmock.h"
#include "tests/sim/fixture.h"

namespace reprise::sim {
namespace {

using testing::Each;
using testing::ElementsAre;
using testing::HasSubstr;

constexpr char kKernels[] = R"(
__device__ unsigned Index() { return blockIdx.x * blockDim.x + threadIdx.x; }

template <typename T> __device__ T BlockSum(T v) {
  __shared__ T warps[2];
  for (int d = 16; d; d /= 2) v += __shfl_xor_sync(~0u, v, d);
  __syncthreads();
  if (threadIdx.x % 32 == 0) warps[threadIdx.x / 32] = v;
  __syncthreads();
  return warps[0] + warps[1];
}

extern "C" __global__ void __launch_bounds__(64, 1) Sum(const Words<2> a) {
  const double sum = BlockSum(double(Index())) + BlockSum(1.0f);
  if (threadIdx.x == 0) atomicAdd(At<double>(a.word[0]), ::sqrt(sum * sum));
  if (__syncthreads_or(Index() == 70)) atomicAdd(At<int>(a.word[1]), 1);
}

// Group g of 8 lanes scans ones g + 1 times over, so the groups diverge.
extern "C" __global__ void Scan(const Words<1> a) {
  const unsigned lane = threadIdx.x % 8, group = threadIdx.x / 8, mask = 0xffu << group % 4 * 8;
  long long total = 0;
  for (unsigned round = 0; round <= group; ++round) {
    int v = 1;
    for (unsigned d = 1; d < 8; d *= 2) {
      const int below = __shfl_up_sync(mask, v, d);
      if (lane >= d) v += below;
    }
    total += v;
  }
  total += 1000 * __any_sync(mask, threadIdx.x == 9);
  At(a.word[0])[threadIdx.x] = total + 10000 * __any_sync(~0u, threadIdx.x == 40);
}

extern "C" __global__ void Order(const Words<2> a) {
  At(a.word[1])[Index()] = atomicAdd(At<unsigned long long>(a.word[0]), 1ull);
}

// Each block sees poison, then its own values although all blocks are under way at once.
extern "C" __global__ void Resident(const Words<2> a) {
  __shared__ long long mine[1];
  const long long fresh = mine[0];
  mine[0] = blockIdx.x;
  atomicAdd(At<unsigned>(a.word[0]), 1u);
  while (LoadRelaxed(At<unsigned>(a.word[0])) < gridDim.x) {}
  At(a.word[1])[blockIdx.x] = 10 * mine[0] + fresh;
}

extern "C" __global__ void Misbehave(const Words<1> a) {
  if (a.word[0] == 0 && threadIdx.x != 5) __syncthreads();
  if (a.word[0] == 1 && threadIdx.x != 5) __shfl_xor_sync(~0u, 1, 1);
  if (a.word[0] == 2) __syncwarp(0xffff);
  if (a.word[0] == 3 && threadIdx.x < 32) __syncthreads();
  if (a.word[0] == 3 && threadIdx.x >= 32) __syncthreads();
  if (a.word[0] == 4) cudaGraphSetConditional(12345, 1);
}

// Lanes swap values through memory, ordered by nothing, a shuffle, __syncwarp or __syncthreads.
extern "C" __global__ void Swap(const Words<3> a) {
  __shared__ long long cells[64];
  cells[threadIdx.x] = threadIdx.x;
  if (a.word[0] == 1) __shfl_xor_sync(~0u, 1, 1);
  if (a.word[0] == 2) __syncwarp(~0u);
  if (a.word[0] == 3) __syncthreads();
  At(a.word[2])[Index()] = cells[threadIdx.x ^ a.word[1]] ^ threadIdx.x;
}

extern "C" __global__ void AllBlocksWrite(const Words<1> a) {
  __syncthreads();
  if (threadIdx.x == 0) *At(a.word[0]) = blockIdx.x;
  __syncthreads();
}
)";

class KernelTest : public SimTest {
 protected:
  void SetUp() override {
    SimTest::SetUp();
    Load(kKernels);
  }

  std::string FaultOf(uint64_t misbehaviour) {
    SetUp();
    testing::internal::CaptureStderr();
    EXPECT_EQ(RunKernel("Misbehave", {misbehaviour}, {2, 64}), CUDA_ERROR_LAUNCH_FAILED);
    return testing::internal::GetCapturedStderr();
  }

  std::vector<int64_t> OrderUnder(const char* seed) {
    setenv("REPRISE_SIM_SEED", seed, 1);
    SetUp();
    const CUdeviceptr order = NewCells(200);
    EXPECT_CUDA(RunKernel("Order", {NewCells(1), order}, {5, 40}));
    return Read(order, 200);
  }
};

TEST_F(KernelTest, ReducesAcrossMoreBlocksThanAreResident) {
  for (const int64_t blocks : {1, 4, 11}) {
    const CUdeviceptr total = NewCells(1), votes = NewCells(1);
    EXPECT_CUDA(RunKernel("Sum", {total, votes}, {unsigned(blocks), 64}));
    const int64_t n = blocks * 64;
    EXPECT_THAT(Read<double>(total, 1), ElementsAre(n * (n + 1) / 2));
    EXPECT_THAT(Read(votes, 1), ElementsAre(blocks > 1 ? 64 : 0));
  }
}

TEST_F(KernelTest, GroupsOfLanesDiverge) {
  const CUdeviceptr cells = NewCells(64);
  EXPECT_CUDA(RunKernel("Scan", {cells}, {1, 64}));
  const std::vector<int64_t> values = Read(cells, 64);
  for (int i = 0; i < 64; ++i) {
    EXPECT_EQ(values[i], (i % 8 + 1) * (i / 8 + 1) + 1000 * (i / 8 == 1) + 10000 * (i >= 32)) << i;
  }
}

TEST_F(KernelTest, TheSeedPicksTheOrderOfThreads) {
  const std::vector<int64_t> order = OrderUnder("7");
  EXPECT_EQ(std::set(order.begin(), order.end()).size(), 200);
  EXPECT_EQ(OrderUnder("7"), order);
  EXPECT_NE(OrderUnder("8"), order);
}

TEST_F(KernelTest, ResidentBlocksMayWaitForEachOtherAndHaveTheirOwnSharedMemory) {
  for (int launch = 0; launch < 2; ++launch) {
    const CUdeviceptr cells = NewCells(3);
    EXPECT_CUDA(RunKernel("Resident", {NewCells(1), cells}, {3, 1}));
    EXPECT_THAT(Read(cells, 3), ElementsAre(-1, 9, 19));
  }
}

TEST_F(KernelTest, ReportsWhatWouldHangOrBeUndefined) {
  EXPECT_THAT(FaultOf(0), HasSubstr("a barrier that not all threads of its block reach"));
  EXPECT_THAT(FaultOf(1), HasSubstr("a warp operation that not all lanes of its mask reach"));
  EXPECT_THAT(FaultOf(2), HasSubstr("is not in the mask"));
  EXPECT_THAT(FaultOf(3), HasSubstr("is at another barrier"));
  EXPECT_THAT(FaultOf(4), HasSubstr("sets a conditional handle of another graph"));
  CUdeviceptr address = 0;
  EXPECT_EQ(cu_.cuMemAlloc(&address, 8), CUDA_ERROR_LAUNCH_FAILED) << "the context stays dead";
}

TEST_F(KernelTest, BarriersOrderMemory) {
  const CUdeviceptr cells = NewCells(128);
  EXPECT_CUDA(RunKernel("Swap", {2, 1, cells}, {2, 64}));
  EXPECT_THAT(Read(cells, 128), Each(1));
  EXPECT_CUDA(RunKernel("Swap", {3, 32, cells}, {2, 64}));
  EXPECT_THAT(Read(cells, 128), Each(32));
}

#ifdef __SANITIZE_THREAD__
TEST_F(KernelTest, AMissingBarrierIsARace) {
  const auto run = [&](const char* name, const std::vector<uint64_t>& words) {
    RunKernel(name, words, {2, 64});
    _exit(1);
  };
  const CUdeviceptr cells = NewCells(128);
  EXPECT_DEATH(run("Swap", {0, 1, cells}), "data race");
  EXPECT_DEATH(run("Swap", {1, 1, cells}), "data race") << "a shuffle orders no memory";
  EXPECT_DEATH(run("Swap", {2, 32, cells}), "data race") << "__syncwarp orders one warp";
  EXPECT_DEATH(run("AllBlocksWrite", {cells}), "data race") << "__syncthreads orders one block";
}
#endif

TEST_F(KernelTest, WhatTheShimLacksDoesNotCompile) {
  EXPECT_FALSE(cu_.compile("__device__ void F() { __threadfence_system(); }", 90).ok());
}

}  // namespace
}  // namespace reprise::sim

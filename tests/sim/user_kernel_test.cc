// Kernels as users write them: any parameters, any launch shape, and faults.
#include <utility>

#include "gmock/gmock.h"
#include "tests/sim/fixture.h"

namespace reprise::sim {
namespace {

using testing::Each;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Pair;

constexpr char kKernels[] = R"(
// extern "C" __global__ void gone(int) {}
namespace inner { extern "C" __global__ void nothing() {} } extern "C" __global__ void mix(
    unsigned char a, double* __restrict__ out, int b, float c) { *out = a + b * c; }

extern "C" __global__ __launch_bounds__(512) void reverse(long long* out) {
  extern __shared__ long long cells[];
  const int size = blockDim.x * blockDim.y * blockDim.z;
  const int t = (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
  const int b = (blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x;
  cells[t] = t;
  __syncthreads();
  out[b * size + t] = t + cells[size - 1 - t];
}
)";

class UserKernelTest : public SimTest {
 protected:
  void SetUp() override {
    SimTest::SetUp();
    Load(kKernels);
  }

  CUresult Run(const CUDA_KERNEL_NODE_PARAMS& params) {
    CUgraph graph = NewGraph();
    CUgraphNode node = nullptr;
    const CUresult added = cu_.cuGraphAddKernelNode(&node, graph, nullptr, 0, &params);
    return added == CUDA_SUCCESS ? Launch(Instantiate(graph)) : added;
  }

  CUresult Mix(CUdeviceptr out) {
    unsigned char a = 7;
    int b = -3;
    float c = 0.5;
    void* arguments[] = {&a, &out, &b, &c};
    return Run({Function("mix"), 1, 1, 1, 1, 1, 1, 0, arguments});
  }

  int Attribute(const char* name, CUfunction_attribute attribute) {
    int value = 0;
    EXPECT_CUDA(cu_.cuFuncGetAttribute(&value, attribute, Function(name)));
    return value;
  }
};

TEST_F(UserKernelTest, ReportsAndPassesParameters) {
  std::vector<std::pair<size_t, size_t>> found;
  size_t offset = 0, size = 0;
  while (cu_.cuFuncGetParamInfo(Function("mix"), found.size(), &offset, &size) == CUDA_SUCCESS) {
    found.emplace_back(offset, size);
  }
  EXPECT_THAT(found, ElementsAre(Pair(0, 1), Pair(8, 8), Pair(16, 4), Pair(20, 4)));
  EXPECT_EQ(cu_.cuFuncGetParamInfo(Function("nothing"), 0, &offset, &size),
            CUDA_ERROR_INVALID_VALUE);

  const CUdeviceptr out = NewCells(1);
  EXPECT_CUDA(Mix(out));
  EXPECT_THAT(Read<double>(out, 1), ElementsAre(5.5));
}

TEST_F(UserKernelTest, BlocksMayBeAsLargeAsOnAGpu) {
  EXPECT_EQ(Attribute("nothing", CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK), 1024);
  EXPECT_EQ(Attribute("reverse", CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK), 512);
  EXPECT_CUDA(Run({Function("nothing"), 3, 1, 1, 1024, 1, 1}));
  EXPECT_EQ(Run({Function("nothing"), 1, 1, 1, 1025, 1, 1}), CUDA_ERROR_INVALID_VALUE);
}

TEST_F(UserKernelTest, LargeDynamicSharedMemoryMustBeAskedFor) {
  constexpr auto kLimit = CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES;
  constexpr int kThreads = 2 * 3 * 2 * 300;
  CUdeviceptr out = NewCells(kThreads);
  void* argument = &out;
  const CUDA_KERNEL_NODE_PARAMS params = {Function("reverse"), 2, 3, 2, 10, 6, 5, 50000, &argument};
  EXPECT_EQ(Attribute("reverse", kLimit), 48 << 10);
  EXPECT_EQ(Run(params), CUDA_ERROR_INVALID_VALUE);
  EXPECT_EQ(cu_.cuFuncSetAttribute(params.func, kLimit, 1 << 20), CUDA_ERROR_INVALID_VALUE);
  EXPECT_CUDA(cu_.cuFuncSetAttribute(params.func, kLimit, 50000));
  EXPECT_CUDA(Run(params));
  EXPECT_THAT(Read(out, kThreads), Each(299));
}

TEST_F(UserKernelTest, AnIllegalAddressKillsOnlyTheContext) {
  for (const CUdeviceptr address : {0ULL, 0xdead'0000'0000'0000ULL}) {
    SetUp();
    EXPECT_EQ(Mix(address), CUDA_ERROR_ILLEGAL_ADDRESS);
    EXPECT_EQ(cu_.cuStreamSynchronize(stream_), CUDA_ERROR_ILLEGAL_ADDRESS);
  }
}

TEST_F(UserKernelTest, ErrorsKeepTheirLines) {
  const auto image = cu_.compile("extern \"C\" __global__ void f(\nint* x) {\n  *x = y;\n}", 90);
  EXPECT_THAT(image.status().message(), HasSubstr("kernels.cu:3:"));
}

TEST_F(UserKernelTest, RefusesOtherImages) {
  EXPECT_EQ(cu_.cuModuleLoadData(&module_, ".version 8.0\n.target sm_80\n"),
            CUDA_ERROR_INVALID_IMAGE);
}

}  // namespace
}  // namespace reprise::sim

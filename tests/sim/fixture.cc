#include "tests/sim/fixture.h"

#include <cstdlib>
#include <map>
#include <utility>

#include "absl/strings/str_cat.h"
#include "tests/sim/driver.h"

namespace reprise::sim {
namespace {

constexpr std::string_view kHelpers = R"(
template <int N> struct Words { unsigned long long word[N]; };
template <typename T = long long> __device__ T* At(unsigned long long word) { return (T*)word; }
)";

}  // namespace

void SimTest::SetUp() {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  absl::StatusOr<cuda::Driver> driver = LoadDriver();
  ASSERT_TRUE(driver.ok()) << driver.status();
  cu_ = *std::move(driver);
  EXPECT_CUDA(cu_.cuInit(0));
  EXPECT_CUDA(cu_.cuDevicePrimaryCtxRetain(&context_, 0));
  EXPECT_CUDA(cu_.cuCtxSetCurrent(context_));
  stream_ = NewStream();
}

void SimTest::TearDown() {
  for (const char* name :
       {"REPRISE_SIM_FAIL", "REPRISE_SIM_FAULT", "REPRISE_SIM_SEED", "REPRISE_SIM_STATS"}) {
    unsetenv(name);
  }
  EXPECT_TRUE(LoadDriver().ok());
}

void SimTest::Load(std::string_view source) {
  static auto* const images = new std::map<std::string, std::string>;
  std::string& image = (*images)[std::string(source)];
  if (image.empty()) {
    absl::StatusOr<std::string> compiled = cu_.compile(absl::StrCat(kHelpers, source), 90);
    ASSERT_TRUE(compiled.ok()) << compiled.status();
    image = *std::move(compiled);
  }
  EXPECT_CUDA(cu_.cuModuleLoadData(&module_, image.data()));
}

CUfunction SimTest::Function(const char* name) {
  CUfunction function = nullptr;
  EXPECT_CUDA(cu_.cuModuleGetFunction(&function, module_, name));
  return function;
}

CUstream SimTest::NewStream() {
  CUstream stream = nullptr;
  EXPECT_CUDA(cu_.cuStreamCreate(&stream, CU_STREAM_NON_BLOCKING));
  return stream;
}

CUdeviceptr SimTest::NewCells(size_t count) {
  CUdeviceptr address = 0;
  EXPECT_CUDA(cu_.cuMemAlloc(&address, count * sizeof(int64_t)));
  EXPECT_CUDA(cu_.cuMemsetD8Async(address, 0, count * sizeof(int64_t), stream_));
  EXPECT_CUDA(cu_.cuStreamSynchronize(stream_));
  return address;
}

CUgraph SimTest::NewGraph() {
  CUgraph graph = nullptr;
  EXPECT_CUDA(cu_.cuGraphCreate(&graph, 0));
  return graph;
}

CUgraphConditionalHandle SimTest::NewHandle(CUgraph graph, unsigned default_value, unsigned flags) {
  CUgraphConditionalHandle handle = 0;
  EXPECT_CUDA(cu_.cuGraphConditionalHandleCreate(&handle, graph, context_, default_value, flags));
  return handle;
}

CUresult SimTest::TryAddKernel(CUgraph graph, CUfunction function, std::vector<uint64_t> arguments,
                               const Nodes& after, Shape shape, CUgraphNode* node) {
  void* argument = arguments.data();
  const CUDA_KERNEL_NODE_PARAMS params = {function, shape.blocks, 1, 1, shape.threads, 1, 1,
                                          0,        &argument};
  return cu_.cuGraphAddKernelNode(node, graph, after.data(), after.size(), &params);
}

CUgraphNode SimTest::AddKernel(CUgraph graph, const char* name, std::vector<uint64_t> arguments,
                               const Nodes& after, Shape shape) {
  CUgraphNode node = nullptr;
  EXPECT_CUDA(TryAddKernel(graph, Function(name), std::move(arguments), after, shape, &node));
  return node;
}

CUgraphNodeParams SimTest::ConditionalParams(CUgraphConditionalHandle handle,
                                             CUgraphConditionalNodeType type,
                                             unsigned bodies) const {
  CUgraphNodeParams params = {.type = CU_GRAPH_NODE_TYPE_CONDITIONAL};
  params.conditional = {.handle = handle, .type = type, .size = bodies, .ctx = context_};
  return params;
}

SimTest::Conditional SimTest::AddConditional(CUgraph graph, CUgraphConditionalHandle handle,
                                             CUgraphConditionalNodeType type, const Nodes& after,
                                             unsigned bodies) {
  CUgraphNodeParams params = ConditionalParams(handle, type, bodies);
  CUgraphNode node = nullptr;
  EXPECT_CUDA(cu_.cuGraphAddNode(&node, graph, after.data(), nullptr, after.size(), &params));
  return {node, params.conditional.phGraph_out};
}

CUgraphExec SimTest::Instantiate(CUgraph graph) {
  CUgraphExec executable = nullptr;
  EXPECT_CUDA(cu_.cuGraphInstantiateWithFlags(&executable, graph, 0));
  return executable;
}

CUresult SimTest::Launch(CUgraphExec executable) {
  EXPECT_CUDA(cu_.cuGraphLaunch(executable, stream_));
  return cu_.cuStreamSynchronize(stream_);
}

CUresult SimTest::RunKernel(const char* name, std::vector<uint64_t> arguments, Shape shape) {
  CUgraph graph = NewGraph();
  AddKernel(graph, name, std::move(arguments), {}, shape);
  return Launch(Instantiate(graph));
}

}  // namespace reprise::sim

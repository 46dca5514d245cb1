// A fresh simulated device for each test, with short ways to use it.
#pragma once

#include <cuda.h>

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "gtest/gtest.h"
#include "server/backend/cuda/driver.h"

#define EXPECT_CUDA(call) EXPECT_EQ(call, CUDA_SUCCESS)

namespace reprise::sim {

// The helpers fail the test if a call fails. What they make is discarded with the device.
class SimTest : public testing::Test {
 protected:
  struct Shape {
    unsigned blocks = 1;
    unsigned threads = 1;
  };
  struct Conditional {
    CUgraphNode node;
    CUgraph* bodies;
  };
  using Nodes = std::vector<CUgraphNode>;

  // Starts a device as the environment says, with a current context and a stream.
  void SetUp() override;
  void TearDown() override;

  // Loads kernels as `module_`. They may use Words<N>, and At<T>(word) for a pointer.
  void Load(std::string_view source);
  CUfunction Function(const char* name);

  CUstream NewStream();
  // Zeroed, in 64-bit words.
  CUdeviceptr NewCells(size_t count);
  template <typename T = int64_t>
  std::vector<T> Read(CUdeviceptr address, size_t count) {
    std::vector<T> values(count);
    EXPECT_CUDA(cu_.cuMemcpyDtoHAsync(values.data(), address, count * sizeof(T), stream_));
    EXPECT_CUDA(cu_.cuStreamSynchronize(stream_));
    return values;
  }

  CUgraph NewGraph();
  CUgraphConditionalHandle NewHandle(CUgraph graph, unsigned default_value,
                                     unsigned flags = CU_GRAPH_COND_ASSIGN_DEFAULT);
  CUresult TryAddKernel(CUgraph graph, CUfunction function, std::vector<uint64_t> arguments,
                        const Nodes& after, Shape shape, CUgraphNode* node);
  CUgraphNode AddKernel(CUgraph graph, const char* name, std::vector<uint64_t> arguments,
                        const Nodes& after = {}, Shape shape = {1, 1});
  CUgraphNodeParams ConditionalParams(CUgraphConditionalHandle handle,
                                      CUgraphConditionalNodeType type, unsigned bodies) const;
  Conditional AddConditional(CUgraph graph, CUgraphConditionalHandle handle,
                             CUgraphConditionalNodeType type, const Nodes& after = {},
                             unsigned bodies = 1);
  CUgraphExec Instantiate(CUgraph graph);
  // These launch, and return what waiting for the launch returns.
  CUresult Launch(CUgraphExec executable);
  CUresult RunKernel(const char* name, std::vector<uint64_t> arguments, Shape shape);

  cuda::Driver cu_;
  CUcontext context_ = nullptr;
  CUstream stream_ = nullptr;
  CUmodule module_ = nullptr;
};

}  // namespace reprise::sim

// The simulated device and its one context: a method for each function of the driver's table.
#pragma once

#include <cuda.h>

#include <atomic>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <set>
#include <string>
#include <tuple>
#include <vector>

#include "absl/base/thread_annotations.h"
#include "absl/synchronization/mutex.h"
#include "server/backend/cuda/cublas.h"
#include "server/ops/dense/cusolver.h"
#include "server/ops/fft/vendor_fft.h"
#include "server/ops/sort/kernels/radix_sort.h"
#include "tests/sim/graphs.h"
#include "tests/sim/handle_table.h"
#include "tests/sim/memory.h"
#include "tests/sim/module.h"
#include "tests/sim/program.h"
#include "tests/sim/result.h"
#include "tests/sim/stats.h"
#include "tests/sim/stream.h"

namespace reprise::sim {

// The methods mean what cuda.h says. Where it leaves behaviour undefined, they fail. A fault on the
// device kills the context: queued work is dropped, and every later call reports the fault.
// Thread-safe.
class Device {
 public:
  // `seed` picks the order of nodes, blocks and threads.
  explicit Device(uint64_t seed) : seed_(seed) {}

  // Fills in the live objects, and the counts that only the device knows.
  void Count(Stats* stats) const;
  bool faulted() const { return fault_.load(std::memory_order_relaxed) != CUDA_SUCCESS; }
  // Kills the context.
  void Fault(const Result& fault);

  // In device.cc. These need no context.
  Result cuInit(unsigned flags);
  static Result cuGetErrorString(CUresult error, const char** text);
  static Result cuDriverGetVersion(int* version);
  Result cuDeviceGetCount(int* count);
  Result cuDeviceGet(CUdevice* device, int ordinal);
  Result cuDeviceGetName(char* name, int size, CUdevice device);
  Result cuDeviceGetAttribute(int* value, CUdevice_attribute attribute, CUdevice device);
  Result cuDeviceTotalMem(size_t* bytes, CUdevice device);
  Result cuDevicePrimaryCtxRetain(CUcontext* context, CUdevice device);
  Result cuDevicePrimaryCtxRelease(CUdevice device);
  Result cuCtxSetCurrent(CUcontext context);

  // In device_streams.cc. The default stream is not simulated. Streams take the hardware queues in
  // turn, and in one of those all work runs in order.
  Result cuStreamCreate(CUstream* stream, unsigned flags);
  Result cuStreamDestroy(CUstream stream);
  Result cuStreamSynchronize(CUstream stream);
  Result cuEventCreate(CUevent* event, unsigned flags);
  Result cuEventDestroy(CUevent event);
  Result cuEventRecord(CUevent event, CUstream stream);
  Result cuEventQuery(CUevent event);
  Result cuEventSynchronize(CUevent event);

  // In device_memory.cc.
  Result cuMemAlloc(CUdeviceptr* address, size_t size);
  Result cuMemFree(CUdeviceptr address);
  Result cuDeviceGetDefaultMemPool(CUmemoryPool* pool, CUdevice device);
  // Takes only the release threshold. A wait shrinks the pool to that, live memory included.
  Result cuMemPoolSetAttribute(CUmemoryPool pool, CUmemPool_attribute attribute, void* value);
  Result cuMemPoolGetAttribute(CUmemoryPool pool, CUmemPool_attribute attribute, void* value);
  Result cuMemPoolTrimTo(CUmemoryPool pool, size_t kept);
  Result cuMemAllocAsync(CUdeviceptr* address, size_t size, CUstream stream);
  Result cuMemFreeAsync(CUdeviceptr address, CUstream stream);
  Result cuMemHostRegister(void* address, size_t size, unsigned flags);
  Result cuMemHostUnregister(void* address);
  Result cuMemHostAlloc(void** address, size_t size, unsigned flags);
  Result cuMemFreeHost(void* address);
  Result cuMemsetD8Async(CUdeviceptr target, unsigned char value, size_t size, CUstream stream);
  // Pageable memory is read before the call returns, and pinned memory when the copy runs.
  Result cuMemcpyHtoDAsync(CUdeviceptr target, const void* source, size_t size, CUstream stream);
  // Asynchronous even into pageable memory, which CUDA allows.
  Result cuMemcpyDtoHAsync(void* target, CUdeviceptr source, size_t size, CUstream stream);
  Result cuMemcpyDtoDAsync(CUdeviceptr target, CUdeviceptr source, size_t size, CUstream stream);

  // In device_functions.cc.
  Result cuModuleLoadData(CUmodule* module, const void* image);
  // Takes only an error log, which gets the reason for a refusal.
  Result cuModuleLoadDataEx(CUmodule* module, const void* image, unsigned count,
                            CUjit_option* options, void** values);
  Result cuModuleUnload(CUmodule module);
  Result cuModuleGetFunction(CUfunction* function, CUmodule module, const char* name);
  Result cuFuncGetParamInfo(CUfunction function, size_t index, size_t* offset, size_t* size);
  Result cuFuncGetAttribute(int* value, CUfunction_attribute attribute, CUfunction function);
  Result cuFuncSetAttribute(CUfunction function, CUfunction_attribute attribute, int value);
  Result cuOccupancyMaxActiveBlocksPerMultiprocessor(int* blocks, CUfunction function, int threads,
                                                     size_t shared_bytes);

  // In device_graphs.cc.
  Result cuGraphCreate(CUgraph* graph, unsigned flags);
  Result cuGraphDestroy(CUgraph graph);
  Result cuGraphConditionalHandleCreate(CUgraphConditionalHandle* handle, CUgraph graph,
                                        CUcontext context, unsigned default_value, unsigned flags);
  Result cuGraphAddNode(CUgraphNode* node, CUgraph graph, const CUgraphNode* dependencies,
                        const CUgraphEdgeData* edges, size_t count, CUgraphNodeParams* params);
  Result cuGraphAddKernelNode(CUgraphNode* node, CUgraph graph, const CUgraphNode* dependencies,
                              size_t count, const CUDA_KERNEL_NODE_PARAMS* params);
  // Takes only CU_KERNEL_NODE_ATTRIBUTE_COOPERATIVE.
  Result cuGraphKernelNodeSetAttribute(CUgraphNode node, CUkernelNodeAttrID attribute,
                                       const CUkernelNodeAttrValue* value);
  // Its kernels are loaded on first use, which waits for all work.
  Result radix_sort(sorting::RadixSort* sort);
  Result dense_product(cuda::ProductRequest* request);
  Result fourier_transform(fft::FftRequest* request);
  Result factorisation(dense::SolverRequest* request);
  Result cuGraphInstantiateWithFlags(CUgraphExec* executable, CUgraph graph,
                                     unsigned long long flags);
  Result cuGraphExecUpdate(CUgraphExec executable, CUgraph graph,
                           CUgraphExecUpdateResultInfo* info);
  Result cuGraphExecDestroy(CUgraphExec executable);
  Result cuGraphLaunch(CUgraphExec executable, CUstream stream);

 private:
  struct LoadedModule {
    std::shared_ptr<Module> module;
    absl::Mutex mutex;
    std::map<std::string, CUfunction> functions ABSL_GUARDED_BY(mutex);
  };

  struct Executable {
    absl::Mutex mutex;
    // A launch keeps the program it was given.
    std::shared_ptr<const Program> program ABSL_GUARDED_BY(mutex);
    // Its newest launch, which the next one runs behind.
    std::weak_ptr<Stream> stream ABSL_GUARDED_BY(mutex);
    Stream::Ticket ticket ABSL_GUARDED_BY(mutex) = 0;
  };

  struct Event {
    bool blocking;
    absl::Mutex mutex;
    std::shared_ptr<Stream> stream ABSL_GUARDED_BY(mutex);
    Stream::Ticket ticket ABSL_GUARDED_BY(mutex) = 0;
  };

  Result CheckDevice(CUdevice device) const;
  // Succeeds if the context is current on this thread, and alive.
  Result CheckContext() const;
  Result FindStream(CUstream handle, std::shared_ptr<Stream>* stream) const;
  Result FindFunction(CUfunction handle, std::shared_ptr<Function>* function) const;
  // Checks a launch, and copies its arguments.
  Result MakeKernelNode(const CUDA_KERNEL_NODE_PARAMS& params, KernelNode* node) const;
  // Queues work that is dropped if the context dies first, and kills it by failing.
  Stream::Ticket Enqueue(Stream& stream, std::function<Result()> work);
  // Waits for what all streams hold now, as several calls of the real driver do.
  void WaitForAllWork() const;
  Result Await(Stream& stream, Stream::Ticket ticket, bool spins);
  // Gives back the pool's unused memory beyond that size.
  void Shrink(uint64_t kept);
  Result Free(Memory::Kind kind, void* address);

  std::atomic<uint64_t> seed_;
  std::atomic<bool> initialised_ = false;
  std::atomic<int> retained_ = 0;
  std::atomic<CUresult> fault_ = CUDA_SUCCESS;
  CUcontext context_ = NewHandle<CUcontext>();
  CUmemoryPool pool_ = NewHandle<CUmemoryPool>();
  std::atomic<int64_t> allocating_calls_ = 0;
  std::atomic<int64_t> registered_copies_ = 0;
  mutable std::atomic<int64_t> waiting_calls_ = 0;
  mutable std::atomic<int64_t> stalled_calls_ = 0;
  std::atomic<int> unfinished_launches_ = 0;
  std::atomic<int64_t> waits_ = 0;
  std::atomic<int64_t> spinning_waits_ = 0;
  Grids grids_;
  mutable absl::Mutex mutex_;
  uint64_t release_threshold_ ABSL_GUARDED_BY(mutex_) = 0;
  uint64_t pool_bytes_ ABSL_GUARDED_BY(mutex_) = 0;
  int64_t unmaps_ ABSL_GUARDED_BY(mutex_) = 0;
  std::set<std::tuple<sorting::KeyType, int, bool, bool>> loaded_sorts_ ABSL_GUARDED_BY(mutex_);
  size_t streams_made_ ABSL_GUARDED_BY(mutex_) = 0;
  Memory memory_;
  HandleTable<CUmodule, LoadedModule> modules_;
  HandleTable<CUfunction, Function> functions_;
  Graphs graphs_;
  HandleTable<CUgraphExec, Executable> executables_;
  // Last, so that their work ends before what it uses.
  std::vector<std::shared_ptr<Stream>> hardware_queues_ ABSL_GUARDED_BY(mutex_);
  HandleTable<CUevent, Event> events_;
  HandleTable<CUstream, Stream> streams_;
};

}  // namespace reprise::sim

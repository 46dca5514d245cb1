// The device's modules and their functions.
#include <cstdio>
#include <cstring>
#include <span>
#include <utility>

#include "tests/sim/device.h"
#include "tests/sim/hardware.h"

namespace reprise::sim {
namespace {

constexpr char kUnknownModule[] = "an unknown or unloaded module";

Result CheckShape(const KernelNode& node) {
  const auto& [function, grid, block, shared_bytes, argument] = node;
  SIM_REQUIRE(grid.x > 0 && grid.y > 0 && grid.z > 0, INVALID_VALUE, "an empty grid");
  SIM_REQUIRE(grid.x <= INT32_MAX && grid.y <= UINT16_MAX && grid.z <= UINT16_MAX, INVALID_VALUE,
              "too large a grid");
  const double threads = 1.0 * block.x * block.y * block.z;
  SIM_REQUIRE(threads > 0 && threads <= function->MaxThreadsPerBlock() && block.z <= 64,
              INVALID_VALUE, "a block of ", threads, " threads for ", function->name);
  SIM_REQUIRE(std::cmp_less_equal(shared_bytes, function->max_dynamic_shared_bytes.load()),
              INVALID_VALUE, shared_bytes, " bytes of dynamic shared memory for ", function->name);
  return {};
}

}  // namespace

Result Device::cuModuleLoadData(CUmodule* module, const void* image) {
  SIM_RETURN_IF_ERROR(CheckContext());
  WaitForAllWork();
  auto loaded = std::make_shared<LoadedModule>();
  SIM_RETURN_IF_ERROR(Module::Load(image, ProgramRuntime(), &loaded->module));
  *module = modules_.Add(std::move(loaded));
  return {};
}

Result Device::cuModuleLoadDataEx(CUmodule* module, const void* image, unsigned count,
                                  CUjit_option* options, void** values) {
  SIM_REQUIRE(count == 2 && options[0] == CU_JIT_ERROR_LOG_BUFFER &&
                  options[1] == CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES,
              NOT_SUPPORTED, "options other than an error log");
  Result result = cuModuleLoadData(module, image);
  std::snprintf(static_cast<char*>(values[0]), reinterpret_cast<uintptr_t>(values[1]), "%s",
                result.why.c_str());
  return result;
}

Result Device::cuModuleUnload(CUmodule module) {
  SIM_RETURN_IF_ERROR(CheckContext());
  WaitForAllWork();
  const auto loaded = modules_.Remove(module);
  SIM_REQUIRE(loaded != nullptr, INVALID_HANDLE, kUnknownModule);
  const absl::MutexLock lock(loaded->mutex);
  for (const auto& [name, function] : loaded->functions) functions_.Remove(function);
  return {};
}

Result Device::cuModuleGetFunction(CUfunction* function, CUmodule module, const char* name) {
  SIM_RETURN_IF_ERROR(CheckContext());
  const auto loaded = modules_.Find(module);
  SIM_REQUIRE(loaded != nullptr, INVALID_HANDLE, kUnknownModule);
  const absl::MutexLock lock(loaded->mutex);
  if (!loaded->functions.contains(name)) {
    const reprise_sim::KernelEntry* entry = loaded->module->FindKernel(name);
    SIM_REQUIRE(entry != nullptr, NOT_FOUND, "the module has no kernel ", name);
    loaded->functions[name] =
        functions_.Add(std::make_shared<Function>(name, loaded->module, *entry));
  }
  *function = loaded->functions.at(name);
  return {};
}

Result Device::cuFuncGetParamInfo(CUfunction function, size_t index, size_t* offset, size_t* size) {
  std::shared_ptr<Function> found;
  SIM_RETURN_IF_ERROR(FindFunction(function, &found));
  // This is how a caller counts the parameters, so it needs no explanation.
  if (index >= found->entry.parameter_count) return {CUDA_ERROR_INVALID_VALUE, ""};
  *offset = found->entry.parameters[index].offset;
  if (size != nullptr) *size = found->entry.parameters[index].size;
  return {};
}

Result Device::cuFuncGetAttribute(int* value, CUfunction_attribute attribute, CUfunction function) {
  std::shared_ptr<Function> found;
  SIM_RETURN_IF_ERROR(FindFunction(function, &found));
  const bool threads = attribute == CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK;
  SIM_REQUIRE(threads || attribute == CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
              INVALID_VALUE, "attribute ", attribute, " is not simulated");
  *value = threads ? found->MaxThreadsPerBlock() : found->max_dynamic_shared_bytes.load();
  return {};
}

Result Device::cuFuncSetAttribute(CUfunction function, CUfunction_attribute attribute, int value) {
  std::shared_ptr<Function> found;
  SIM_RETURN_IF_ERROR(FindFunction(function, &found));
  SIM_REQUIRE(attribute == CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, INVALID_VALUE,
              "attribute ", attribute, " cannot be set");
  SIM_REQUIRE(value >= 0 && std::cmp_less_equal(value, kMaxDynamicSharedBytes), INVALID_VALUE,
              "a block cannot have ", value, " bytes of dynamic shared memory");
  found->max_dynamic_shared_bytes = value;
  return {};
}

Result Device::cuOccupancyMaxActiveBlocksPerMultiprocessor(int* blocks, CUfunction function,
                                                           int threads, size_t shared_bytes) {
  std::shared_ptr<Function> found;
  SIM_RETURN_IF_ERROR(FindFunction(function, &found));
  SIM_REQUIRE(threads > 0, INVALID_VALUE, "an empty block");
  const bool fits = threads <= found->MaxThreadsPerBlock() &&
                    std::cmp_less_equal(shared_bytes, found->max_dynamic_shared_bytes.load());
  *blocks = fits ? hardware.BlocksPerMultiprocessor(threads) : 0;
  return {};
}

Result Device::FindFunction(CUfunction handle, std::shared_ptr<Function>* function) const {
  SIM_RETURN_IF_ERROR(CheckContext());
  *function = functions_.Find(handle);
  SIM_REQUIRE(*function != nullptr, INVALID_HANDLE,
              "an unknown function, or one of an unloaded module");
  return {};
}

Result Device::MakeKernelNode(const CUDA_KERNEL_NODE_PARAMS& params, KernelNode* node) const {
  std::shared_ptr<Function> function;
  SIM_RETURN_IF_ERROR(FindFunction(params.func, &function));
  *node = {.function = function,
           .grid = {params.gridDimX, params.gridDimY, params.gridDimZ},
           .block = {params.blockDimX, params.blockDimY, params.blockDimZ},
           .dynamic_shared_bytes = params.sharedMemBytes};
  SIM_RETURN_IF_ERROR(CheckShape(*node));
  SIM_REQUIRE(params.extra == nullptr, NOT_SUPPORTED, "arguments must come in kernelParams");
  for (size_t i = 0; i < function->entry.parameter_count; ++i) {
    SIM_REQUIRE(params.kernelParams != nullptr && params.kernelParams[i] != nullptr, INVALID_VALUE,
                "argument ", i, " is missing");
    const auto [offset, size] = function->entry.parameters[i];
    node->argument.resize((offset + size + sizeof(uint64_t) - 1) / sizeof(uint64_t));
    std::memcpy(std::as_writable_bytes(std::span(node->argument)).data() + offset,
                params.kernelParams[i], size);
  }
  return {};
}

}  // namespace reprise::sim

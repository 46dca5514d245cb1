#include "server/ops/user_kernel/cuda.h"

#include <array>
#include <utility>

#include "server/backend/cuda/code.h"
#include "server/base/sha256.h"

namespace reprise::cuda {
namespace {

struct LoadedModule : Code {
  explicit LoadedModule(const Device& device) : module(device) {}
  // Its launches are the client's to shape.
  int ResidentBlocks(int, int) const override { return 1; }

  Module module;
};

absl::StatusOr<std::shared_ptr<const Code>> Load(const Device& device, const std::string& image) {
  auto code = std::make_shared<LoadedModule>(device);
  // PTX is compiled here, and the log has the lines of its errors.
  std::array<char, 4096> log{};
  std::array options = {CU_JIT_ERROR_LOG_BUFFER, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES};
  // NOLINTNEXTLINE(performance-no-int-to-ptr): the driver takes a number in place of a pointer.
  std::array<void*, 2> values = {log.data(), reinterpret_cast<void*>(log.size() - 1)};
  const absl::Status status =
      REPRISE_CU(device, cuModuleLoadDataEx, code->module.out(), image.data(), options.size(),
                 options.data(), values.data());
  if (absl::IsInternal(status))
    return Invalid("it does not load: ", status.message(), " ", log.data());
  RETURN_IF_ERROR(status);
  return code;
}

}  // namespace

absl::StatusOr<LoadedKernel> LoadUserKernel(const Toolkit& toolkit, const UserModule& module,
                                            const std::string& entry, unsigned shared_bytes) {
  const Device& device = toolkit.device();
  const int architecture = toolkit.architecture();
  const Driver& driver = device.Enter();
  const CodeCache::Compiler compile = [&]() -> absl::StatusOr<std::string> {
    absl::StatusOr<std::string> image = driver.compile(module.code, architecture);
    return absl::IsInternal(image.status()) ? Invalid(image.status().message()) : image;
  };
  const std::string toolchain =
      module.is_source ? Toolchain(device, architecture) : Sha256("image");
  LoadedKernel kernel;
  ASSIGN_OR_RETURN(
      kernel.module,
      toolkit.cache().Get(toolchain, module.code, module.is_source ? compile : nullptr,
                          [&](const std::string& image) { return Load(device, image); }));

  const CUresult found = driver.cuModuleGetFunction(
      &kernel.function, static_cast<const LoadedModule&>(*kernel.module).module.get(),
      entry.c_str());
  if (found == CUDA_ERROR_NOT_FOUND)
    return Invalid("it has no kernel ", Quoted(entry),
                   "; in source, declare it extern \"C\" __global__");
  RETURN_IF_ERROR(device.Check(found, "cuModuleGetFunction"));
  for (size_t offset = 0, bytes = 0;;) {
    const CUresult result =
        driver.cuFuncGetParamInfo(kernel.function, kernel.parameter_bytes.size(), &offset, &bytes);
    if (result == CUDA_ERROR_INVALID_VALUE) break;  // past the last
    RETURN_IF_ERROR(device.Check(result, "cuFuncGetParamInfo"));
    kernel.parameter_bytes.push_back(bytes);
  }
  int allowed = 0;
  RETURN_IF_ERROR(REPRISE_CU(device, cuFuncGetAttribute, &kernel.most_threads,
                             CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK, kernel.function));
  RETURN_IF_ERROR(REPRISE_CU(device, cuFuncGetAttribute, &allowed,
                             CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, kernel.function));
  if (std::cmp_greater(shared_bytes, allowed) &&
      driver.cuFuncSetAttribute(kernel.function, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
                                shared_bytes) != CUDA_SUCCESS) {
    return Invalid("the device cannot give ", Quoted(entry), " ", shared_bytes,
                   " bytes of shared memory");
  }
  return kernel;
}

}  // namespace reprise::cuda

#include "server/backend/cuda/queue/memory_pool.h"

namespace reprise::cuda {

absl::Status MemoryPool::Open() {
  RETURN_IF_ERROR(REPRISE_CU(device_, cuDeviceGetDefaultMemPool, &pool_, device_.id()));
  // The threshold counts live memory too, so past any other value each free would unmap.
  cuuint64_t threshold = UINT64_MAX;
  RETURN_IF_ERROR(REPRISE_CU(device_, cuMemPoolSetAttribute, pool_,
                             CU_MEMPOOL_ATTR_RELEASE_THRESHOLD, &threshold));
  return REPRISE_CU(device_, cuStreamCreate, stream_.out(), CU_STREAM_NON_BLOCKING);
}

absl::StatusOr<uint64_t> MemoryPool::Allocate(int64_t bytes) const {
  CUdeviceptr address = 0;
  // Whole words, since an atomic addition to a byte works on the 32 bits around it.
  RETURN_IF_ERROR(
      REPRISE_CU(device_, cuMemAllocAsync, &address, (bytes + 3) / 4 * 4, stream_.get()));
  absl::Status status = REPRISE_CU(device_, cuStreamSynchronize, stream_.get());
  if (status.ok()) return address;
  Free(address);
  return status;
}

void MemoryPool::Free(uint64_t address) const {
  REPRISE_CU(device_, cuMemFreeAsync, address, stream_.get()).IgnoreError();
  Trim().IgnoreError();
}

// Keeps some freed memory, so that small allocations are quick, and leaves the rest to other
// processes.
absl::Status MemoryPool::Trim() const {
  constexpr cuuint64_t kMostSpare = cuuint64_t{128} << 20;
  // Memory counts as in use until its free has been waited for.
  RETURN_IF_ERROR(REPRISE_CU(device_, cuStreamSynchronize, stream_.get()));
  cuuint64_t reserved = 0;
  cuuint64_t used = 0;
  RETURN_IF_ERROR(REPRISE_CU(device_, cuMemPoolGetAttribute, pool_,
                             CU_MEMPOOL_ATTR_RESERVED_MEM_CURRENT, &reserved));
  RETURN_IF_ERROR(
      REPRISE_CU(device_, cuMemPoolGetAttribute, pool_, CU_MEMPOOL_ATTR_USED_MEM_CURRENT, &used));
  if (reserved <= used + kMostSpare) return absl::OkStatus();
  return REPRISE_CU(device_, cuMemPoolTrimTo, pool_, used + kMostSpare / 2);
}

}  // namespace reprise::cuda

#include "server/backend/cuda/queue/side_channel.h"

namespace reprise::cuda {

absl::Status SideChannel::Allocate() {
  RETURN_IF_ERROR(REPRISE_CU(device_, cuMemHostAlloc, host_.out(), sizeof(Cells), 0));
  host() = {1, 0, 0};
  RETURN_IF_ERROR(REPRISE_CU(device_, cuMemAlloc, cell_.out(), sizeof(uint32_t)));
  return REPRISE_CU(device_, cuStreamCreate, stream_.out(), CU_STREAM_NON_BLOCKING);
}

absl::Status SideChannel::Signal(uint64_t address) {
  RETURN_IF_ERROR(REPRISE_CU(device_, cuMemcpyHtoDAsync, address, &host().one, sizeof(uint32_t),
                             stream_.get()));
  ++signals_;
  return absl::OkStatus();
}

absl::Status SideChannel::Settle() {
  const int64_t signals = signals_;
  if (landed_ >= signals) return absl::OkStatus();
  RETURN_IF_ERROR(REPRISE_CU(device_, cuStreamSynchronize, stream_.get()));
  landed_ = signals;
  return absl::OkStatus();
}

absl::Status SideChannel::Probe() {
  const absl::MutexLock lock(probing_);
  Cells& cells = host();
  ++cells.sent;
  absl::Status status = REPRISE_CU(device_, cuMemcpyHtoDAsync, cell_.get(), &cells.sent,
                                   sizeof(uint32_t), stream_.get());
  if (status.ok())
    status = REPRISE_CU(device_, cuMemcpyDtoHAsync, &cells.received, cell_.get(), sizeof(uint32_t),
                        stream_.get());
  status.Update(REPRISE_CU(device_, cuStreamSynchronize, stream_.get()));
  if (!status.ok() || cells.received == cells.sent) return status;
  return absl::DataLossError(
      absl::StrCat("the GPU gave back ", cells.received, " where ", cells.sent, " was written"));
}

}  // namespace reprise::cuda

#include "server/backend/memory_meter.h"

#include <limits>
#include <utility>

#include "server/base/host.h"

namespace reprise {

std::shared_ptr<MemoryMeter> MemoryMeter::ForDaemon(const DeviceInfo& device,
                                                    const BackendOptions& options) {
  auto meter = std::make_shared<MemoryMeter>();
  meter->ledger_ = options.ledger ? options.ledger : Ledger::Create(0).value();
  meter->ledger_->SetLimits(options.max_bytes > 0 ? options.max_bytes : device.capacity_bytes,
                            UsableHostBytes());
  return meter;
}

std::shared_ptr<MemoryMeter> MemoryMeter::ForSession(int64_t limit) {
  auto meter = std::make_shared<MemoryMeter>();
  meter->daemon_ = shared_from_this();
  meter->limit_ = limit > 0 ? limit : std::numeric_limits<int64_t>::max();
  return meter;
}

absl::Status MemoryMeter::Add(int64_t bytes, Ledger::Place place) {
  const absl::MutexLock lock(mutex_);
  if (bytes > limit_ - charged_) {
    return absl::ResourceExhaustedError(absl::StrCat("cannot allocate ", bytes,
                                                     " bytes: ", charged_, " of the session's ",
                                                     limit_, " are in use (--max-session-memory)"));
  }
  RETURN_IF_ERROR(daemon_->ledger_->Add(bytes, place));
  charged_ += bytes;
  return absl::OkStatus();
}

void MemoryMeter::Subtract(int64_t bytes, Ledger::Place place) {
  const absl::MutexLock lock(mutex_);
  charged_ -= bytes;
  daemon_->ledger_->Subtract(bytes, place);
}

absl::StatusOr<HostCharge> MemoryMeter::Charge(int64_t bytes) {
  RETURN_IF_ERROR(Add(bytes, Ledger::Place::kHost));
  return HostCharge(this, [self = shared_from_this(), bytes](const void*) {
    self->Subtract(bytes, Ledger::Place::kHost);
  });
}

absl::StatusOr<Memory> MemoryMeter::Take(int64_t bytes,
                                         absl::FunctionRef<absl::StatusOr<uint64_t>()> allocate,
                                         std::function<void(const Allocation&)> release) {
  if (bytes == 0) return std::make_shared<const Allocation>();
  RETURN_IF_ERROR(Add(bytes, Ledger::Place::kDevice));
  const absl::StatusOr<uint64_t> address = allocate();
  if (!address.ok()) {
    Subtract(bytes, Ledger::Place::kDevice);
    return Within(absl::StrCat("cannot allocate ", bytes, " bytes"), address.status());
  }
  device_bytes_ += bytes;
  daemon_->device_bytes_ += bytes;
  return Memory(new Allocation{*address, bytes},
                [self = shared_from_this(), release = std::move(release)](const Allocation* gone) {
                  release(*gone);
                  self->Subtract(gone->bytes, Ledger::Place::kDevice);
                  self->device_bytes_ -= gone->bytes;
                  self->daemon_->device_bytes_ -= gone->bytes;
                  delete gone;
                });
}

}  // namespace reprise

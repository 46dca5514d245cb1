#include "server/backend/ledger.h"

#include <sys/mman.h>

#include <algorithm>
#include <utility>

namespace reprise {

absl::StatusOr<std::shared_ptr<Ledger>> Ledger::Create(int workers) {
  ASSIGN_OR_RETURN(Descriptor file, MemoryFile(""));
  if (ftruncate(file.get(), (workers + off_t{1}) * off_t{sizeof(Account)}) != 0)
    return absl::ErrnoToStatus(errno, "cannot make the file that counts memory");
  ASSIGN_OR_RETURN(std::shared_ptr<Ledger> ledger, Join(std::move(file), 0));
  ledger->accounts_[0].open = ledger->accounts_[0].ever_opened = true;
  return ledger;
}

absl::StatusOr<std::shared_ptr<Ledger>> Ledger::Join(Descriptor file, int account) {
  const size_t size = lseek(file.get(), 0, SEEK_END);
  void* start = mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_SHARED, file.get(), 0);
  if (start == MAP_FAILED) return absl::ErrnoToStatus(errno, "cannot map the count of memory");
  auto ledger = std::make_shared<Ledger>();
  ledger->file_ = std::move(file);
  ledger->accounts_ = {static_cast<Account*>(start), size / sizeof(Account)};
  ledger->own_ = account;
  return ledger;
}

Ledger::~Ledger() { munmap(accounts_.data(), accounts_.size_bytes()); }

absl::StatusOr<std::shared_ptr<const int>> Ledger::OpenAccount() {
  for (int number = 0; number < std::ssize(accounts_); ++number) {
    if (accounts_[number].open.exchange(true)) continue;
    accounts_[number].ever_opened = true;
    return std::shared_ptr<const int>(new int(number),
                                      [self = shared_from_this()](const int* gone) {
                                        Account& account = self->accounts_[*gone];
                                        account.bytes = account.host_bytes = 0;
                                        account.open = false;
                                        delete gone;
                                      });
  }
  return absl::InternalError("every account of memory is in use");
}

void Ledger::SetLimits(int64_t bytes, int64_t host_bytes) {
  limit_ = bytes;
  host_limit_ = std::min(bytes, host_bytes);
}

int64_t Ledger::limit(Place place) const { return place == Place::kHost ? host_limit_ : limit_; }

absl::Status Ledger::RequireRoom(int64_t bytes, Place place, int64_t already_added) const {
  int64_t all = -already_added;
  int64_t on_host = -already_added;
  for (size_t k = 0; k < accounts_.size() && accounts_[k].ever_opened; ++k) {
    all += accounts_[k].bytes;
    on_host += accounts_[k].host_bytes;
  }
  if (bytes > limit_ - all) {
    return absl::ResourceExhaustedError(absl::StrCat("cannot allocate ", bytes, " bytes: ", all,
                                                     " of the daemon's ", limit_,
                                                     " are in use (--max-memory)"));
  }
  if (place == Place::kHost && bytes > host_limit_ - on_host) {
    return absl::ResourceExhaustedError(
        absl::StrCat("cannot allocate ", bytes, " bytes: ", on_host, " of the ", host_limit_,
                     " that the daemon may take of its host's memory are in use"));
  }
  return absl::OkStatus();
}

void Ledger::Post(int64_t bytes, Place place) {
  accounts_[own_].bytes += bytes;
  if (place == Place::kHost) accounts_[own_].host_bytes += bytes;
}

absl::Status Ledger::Add(int64_t bytes, Place place) {
  const absl::MutexLock lock(mutex_);
  RETURN_IF_ERROR(RequireRoom(bytes, place, 0));
  Post(bytes, place);
  // Another process may have found the same room.
  absl::Status status = RequireRoom(bytes, place, bytes);
  if (!status.ok()) Post(-bytes, place);
  return status;
}

void Ledger::Subtract(int64_t bytes, Place place) { Post(-bytes, place); }

}  // namespace reprise

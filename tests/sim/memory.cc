#include "tests/sim/memory.h"

#include <sanitizer/asan_interface.h>
#include <sys/mman.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <utility>

#include "absl/log/check.h"
#include "tests/sim/hardware.h"

namespace reprise::sim {
namespace {

constexpr size_t kPageBytes = 4096;
constexpr size_t kAlignment = 256;
constexpr size_t kQuarantineLength = 256;
constexpr size_t kAtomicBytes = 8;
constexpr unsigned char kCanary = 0xfb;

size_t RoundUp(size_t size, size_t unit) { return (size + unit - 1) / unit * unit; }

// -1, which pkey_mprotect takes for no key, where the processor has none.
int DeviceKey() {
  static const int key = pkey_alloc(0, PKEY_DISABLE_ACCESS);
  return key;
}

void SetKey(std::span<unsigned char> pages, int key) {
  if (DeviceKey() < 0) return;
  PCHECK(pkey_mprotect(pages.data(), pages.size(), PROT_READ | PROT_WRITE, key) == 0);
}

// What lies between the end of an allocation and its guard page.
std::span<unsigned char> Slack(std::span<unsigned char> bytes) {
  return {bytes.data() + bytes.size(), RoundUp(bytes.size(), kAlignment) - bytes.size()};
}

}  // namespace

Memory::~Memory() {
  for (const auto& [start, allocation] : allocations_) {
    ASAN_UNPOISON_MEMORY_REGION(Slack(allocation.bytes).data(), Slack(allocation.bytes).size());
    munmap(allocation.mapping.data(), allocation.mapping.size());
  }
}

void Memory::ActAsDevice() {
  if (DeviceKey() >= 0) PCHECK(pkey_set(DeviceKey(), 0) == 0);
}

Result Memory::Allocate(Kind kind, size_t size, void** address) {
  SIM_REQUIRE(size > 0, INVALID_VALUE, "an allocation of 0 bytes");
  const absl::MutexLock lock(mutex_);
  Usage& usage = usage_.at(kind);
  SIM_REQUIRE(size <= kMemoryBytes - usage.bytes, OUT_OF_MEMORY, "no room for ", size, " bytes");
  const size_t usable = RoundUp(size, kPageBytes);
  void* start = mmap(nullptr, usable + kPageBytes, PROT_READ | PROT_WRITE,
                     MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0);
  SIM_REQUIRE(start != MAP_FAILED, OUT_OF_MEMORY, "the host has no room for ", size, " bytes");
  const std::span mapping(static_cast<unsigned char*>(start), usable + kPageBytes);
  PCHECK(mprotect(mapping.data() + usable, kPageBytes, PROT_NONE) == 0);

  const auto bytes = mapping.subspan(usable - RoundUp(size, kAlignment), size);
  const auto slack = Slack(bytes);
  std::memset(bytes.data(), kPoison, bytes.size());
  std::memset(slack.data(), kCanary, slack.size());
  ASAN_POISON_MEMORY_REGION(slack.data(), slack.size());
  if (kind == Kind::kDevice) SetKey(mapping.first(usable), DeviceKey());

  allocations_.emplace(start, Allocation{.kind = kind, .bytes = bytes, .mapping = mapping});
  ++usage.allocations;
  usage.bytes += size;
  *address = bytes.data();
  return {};
}

Result Memory::Retire(void* address) {
  const absl::MutexLock lock(mutex_);
  const Allocation* found = Find(address);
  SIM_REQUIRE(found && found->kind == Kind::kDevice && found->Holds(address, found->bytes.size()),
              INVALID_VALUE, "not the start of a live allocation of device memory");
  allocations_.at(found->mapping.data()).retired = true;
  --usage_.at(Kind::kDevice).allocations;
  usage_.at(Kind::kDevice).bytes -= found->bytes.size();
  return {};
}

Result Memory::Free(Kind kind, void* address, bool retired) {
  const absl::MutexLock lock(mutex_);
  const Allocation* found = Find(address);
  SIM_REQUIRE(found && !found->freed && found->retired == retired && found->kind == kind &&
                  found->bytes.data() == address,
              INVALID_VALUE, "not the start of a live allocation of this kind");
  const auto mapping = found->mapping;
  const auto slack = Slack(found->bytes);
  const size_t size = found->bytes.size();
  SetKey(mapping.last(2 * kPageBytes), 0);
  ASAN_UNPOISON_MEMORY_REGION(slack.data(), slack.size());
  const bool intact = std::ranges::count(slack, kCanary) == std::ssize(slack);

  PCHECK(mmap(mapping.data(), mapping.size(), PROT_NONE,
              MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED | MAP_NORESERVE, -1, 0) != MAP_FAILED);
  allocations_.at(mapping.data()).freed = true;
  if (!retired) {
    --usage_.at(kind).allocations;
    usage_.at(kind).bytes -= size;
  }
  quarantine_.push_back(mapping);
  if (quarantine_.size() > kQuarantineLength) {
    allocations_.erase(quarantine_.front().data());
    munmap(quarantine_.front().data(), quarantine_.front().size());
    quarantine_.pop_front();
  }
  SIM_REQUIRE(intact, ILLEGAL_ADDRESS, "something wrote past the end of ", size, " bytes");
  return {};
}

Result Memory::Register(const void* address, size_t size) {
  SIM_REQUIRE(address != nullptr && size > 0, INVALID_VALUE, "an empty range");
  const absl::MutexLock lock(mutex_);
  SIM_REQUIRE(Find(address) == nullptr, INVALID_VALUE, "the driver's own memory");
  const auto next = registered_.lower_bound(address);
  SIM_REQUIRE(
      FindRegistered(address).empty() &&
          (next == registered_.end() ||
           std::less_equal<const void*>()(static_cast<const char*>(address) + size, next->first)),
      HOST_MEMORY_ALREADY_REGISTERED, "the range overlaps one that is registered");
  registered_.emplace(address, size);
  ++usage_.at(Kind::kPinned).allocations;
  usage_.at(Kind::kPinned).bytes += size;
  return {};
}

Result Memory::Unregister(const void* address) {
  const absl::MutexLock lock(mutex_);
  const auto entry = registered_.extract(address);
  SIM_REQUIRE(!entry.empty(), HOST_MEMORY_NOT_REGISTERED, "not the start of a registered range");
  --usage_.at(Kind::kPinned).allocations;
  usage_.at(Kind::kPinned).bytes -= entry.mapped();
  return {};
}

bool Memory::IsRegistered(const void* address) const {
  const absl::MutexLock lock(mutex_);
  return !FindRegistered(address).empty();
}

std::span<const unsigned char> Memory::FindRegistered(const void* address) const {
  const auto after = registered_.upper_bound(address);
  if (after == registered_.begin()) return {};
  const auto& [start, size] = *std::prev(after);
  const std::span bytes(static_cast<const unsigned char*>(start), size);
  return std::less<const void*>()(address, std::to_address(bytes.end())) ? bytes : bytes.first(0);
}

Result Memory::CheckDeviceRange(const void* address, size_t size) const {
  const absl::MutexLock lock(mutex_);
  const Allocation* found = Find(address);
  SIM_REQUIRE(found && found->kind == Kind::kDevice && found->Holds(address, size), INVALID_VALUE,
              size, " bytes are not within one live allocation of device memory");
  return {};
}

Result Memory::CheckHostRange(const void* address, size_t size, bool* pinned) const {
  SIM_REQUIRE(address != nullptr, INVALID_VALUE, "a null host address");
  const absl::MutexLock lock(mutex_);
  const Allocation* found = Find(address);
  const std::span registered = FindRegistered(address);
  *pinned = found != nullptr || !registered.empty();
  SIM_REQUIRE(registered.empty() ||
                  std::cmp_less_equal(size, std::to_address(registered.end()) -
                                                static_cast<const unsigned char*>(address)),
              INVALID_VALUE, size, " bytes run past the end of a registered range");
  SIM_REQUIRE(!found || (found->kind == Kind::kPinned && found->Holds(address, size)),
              INVALID_VALUE, size, " bytes are not within one live allocation of pinned memory");
  return {};
}

Memory::Usage Memory::usage(Kind kind) const {
  const absl::MutexLock lock(mutex_);
  return usage_.at(kind);
}

bool Memory::Allocation::Holds(const void* address, size_t size) const {
  const size_t offset = static_cast<const unsigned char*>(address) - bytes.data();
  return !freed && !retired && offset <= bytes.size() && size <= bytes.size() - offset;
}

const Memory::Allocation* Memory::Find(const void* address) const {
  const auto after = allocations_.upper_bound(address);
  if (after == allocations_.begin()) return nullptr;
  const Allocation& before = std::prev(after)->second;
  return std::less<const void*>()(address, std::to_address(before.mapping.end())) ? &before
                                                                                  : nullptr;
}

void CopyBytes(void* target, const void* source, size_t size) {
  const auto alignment = std::bit_cast<uintptr_t>(target) | std::bit_cast<uintptr_t>(source) | size;
  if (size > kAtomicBytes || alignment % sizeof(unsigned) != 0) {
    std::memcpy(target, source, size);
    return;
  }
  for (size_t i = 0; i < size / sizeof(unsigned); ++i) {
    const unsigned bits =
        __atomic_load_n(static_cast<const unsigned*>(source) + i, __ATOMIC_RELAXED);
    __atomic_store_n(static_cast<unsigned*>(target) + i, bits, __ATOMIC_RELAXED);
  }
}

void FillBytes(void* target, unsigned char value, size_t size) {
  if (size > kAtomicBytes) {
    std::memset(target, value, size);
    return;
  }
  alignas(unsigned) std::array<unsigned char, kAtomicBytes> pattern;
  pattern.fill(value);
  CopyBytes(target, pattern.data(), size);
}

}  // namespace reprise::sim

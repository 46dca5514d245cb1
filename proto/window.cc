#include "proto/window.h"

#include <fcntl.h>
#include <linux/futex.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <chrono>
#include <cstring>
#include <utility>

namespace reprise {
namespace {

constexpr std::chrono::milliseconds kRoomTimeout(50);
constexpr size_t kCacheLine = 64;

uint64_t RoundUp(uint64_t position, uint64_t unit) { return (position + unit - 1) / unit * unit; }

// A message of one byte, with room for one file.
struct Envelope {
  char byte = 0;
  iovec data = {&byte, 1};
  alignas(cmsghdr) std::array<char, CMSG_SPACE(sizeof(int))> control{};
  msghdr header = {nullptr, 0, &data, 1, control.data(), control.size(), 0};
};

}  // namespace

std::optional<uint64_t> Ring::Reserve(size_t size) {
  using Clock = std::chrono::steady_clock;
  std::optional<Clock::time_point> deadline;
  while (true) {
    const uint64_t released = counters_.released;
    // An empty ring starts again at its first byte, which is still in the cache.
    if (released >= head_) floor_ = head_ = RoundUp(head_, kRingBytes);
    uint64_t start = RoundUp(head_, kCacheLine);
    if (start % kRingBytes + size > kRingBytes) start = RoundUp(start, kRingBytes);
    if (start + size - std::clamp(released, floor_, head_) <= kRingBytes) {
      head_ = start + size;
      return start;
    }
    if (!deadline) deadline = Clock::now() + kRoomTimeout;
    const std::chrono::nanoseconds left = *deadline - Clock::now();
    if (stalled_at_ == released || left.count() <= 0) {
      stalled_at_ = released;
      return std::nullopt;
    }
    counters_.waiting = 1;
    const timespec limit = {0, left.count()};
    if (counters_.released == released)
      syscall(SYS_futex, &counters_.waiting, FUTEX_WAIT, 1, &limit);
  }
}

std::optional<std::span<std::byte>> Ring::At(uint64_t position, uint64_t size) const {
  const uint64_t offset = position % kRingBytes;
  if (size > kPieceBytes || offset + size > kRingBytes) return std::nullopt;
  return std::span(bytes_ + offset, size);
}

void Ring::Release(uint64_t position, uint64_t size) {
  counters_.released = position + size;
  if (counters_.waiting.exchange(0) != 0) syscall(SYS_futex, &counters_.waiting, FUTEX_WAKE, 1);
}

int MakeSharedFile(const char* name, size_t bytes) {
  const int file = memfd_create(name, MFD_CLOEXEC | MFD_ALLOW_SEALING);
  if (file < 0 || (ftruncate(file, bytes) == 0 &&
                   fcntl(file, F_ADD_SEALS, F_SEAL_SHRINK | F_SEAL_GROW | F_SEAL_SEAL) == 0))
    return file;
  close(file);
  return -1;
}

void* MapSharedFile(int file, size_t bytes) {
  struct stat about = {};
  const int seals = fcntl(file, F_GET_SEALS);
  if (seals < 0 || (seals & F_SEAL_SHRINK) == 0 || fstat(file, &about) != 0 ||
      std::cmp_not_equal(about.st_size, bytes))
    return nullptr;
  void* start = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
  return start == MAP_FAILED ? nullptr : start;
}

std::unique_ptr<Window> Window::Map(int file) {
  void* start = MapSharedFile(file, kWindowBytes);
  if (start == nullptr) return nullptr;
  return std::unique_ptr<Window>(new Window(static_cast<std::byte*>(start)));
}

Window::Window(std::byte* start)
    : start_(start),
      to_daemon_(*reinterpret_cast<Ring::Counters*>(start), start + kWindowBytes - 2 * kRingBytes),
      to_client_(*reinterpret_cast<Ring::Counters*>(start + kCacheLine),
                 start + kWindowBytes - kRingBytes) {}

Window::~Window() { munmap(start_, kWindowBytes); }

bool SendFile(int socket, int file) {
  Envelope envelope;
  cmsghdr* rights = CMSG_FIRSTHDR(&envelope.header);
  rights->cmsg_level = SOL_SOCKET;
  rights->cmsg_type = SCM_RIGHTS;
  rights->cmsg_len = CMSG_LEN(sizeof(file));
  std::memcpy(CMSG_DATA(rights), &file, sizeof(file));
  return sendmsg(socket, &envelope.header, MSG_NOSIGNAL | MSG_DONTWAIT) == 1;
}

int ReceiveFile(int socket) {
  Envelope envelope;
  int file = -1;
  if (TEMP_FAILURE_RETRY(recvmsg(socket, &envelope.header, MSG_CMSG_CLOEXEC)) != 1) return file;
  const cmsghdr* rights = CMSG_FIRSTHDR(&envelope.header);
  if (rights != nullptr && rights->cmsg_level == SOL_SOCKET && rights->cmsg_type == SCM_RIGHTS)
    std::memcpy(&file, CMSG_DATA(rights), sizeof(file));
  return file;
}

}  // namespace reprise

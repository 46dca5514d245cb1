#include "tests/grpc/rig.h"

#include <arpa/inet.h>
#include <poll.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <future>
#include <stdexcept>
#include <utility>

#include "proto/address.h"

namespace reprise::test {
namespace {

// `attach` is bind or connect. Reading gives up after a minute.
template <typename Address>
int Attached(decltype(connect)* attach, int family, int type, const Address& address) {
  const int end = socket(family, type | SOCK_CLOEXEC, 0);
  const timeval limit = {60, 0};
  setsockopt(end, SOL_SOCKET, SO_RCVTIMEO, &limit, sizeof(limit));
  if (attach(end, reinterpret_cast<const sockaddr*>(&address), sizeof(address)) == 0) return end;
  close(end);
  return -1;
}

sockaddr_in Loopback(int port) { return {AF_INET, htons(port), {htonl(INADDR_LOOPBACK)}, {}}; }

int AttachedTo(decltype(connect)* attach, const std::string& address) {
  if (const auto path = SocketPath(address))
    return Attached(attach, AF_UNIX, SOCK_STREAM, *SocketAddress(*path));
  return Attached(attach, AF_INET, SOCK_STREAM,
                  Loopback(std::stoi(address.substr(address.find(':') + 1))));
}

// Packets set out with a far shorter time to live than this asks for.
void DropEveryPacket(int end) {
  constexpr int kLongest = 255;
  if (end < 0) return;
  EXPECT_EQ(setsockopt(end, IPPROTO_IP, IP_MINTTL, &kLongest, sizeof(kLongest)), 0);
}

// Nothing at its end.
std::string ReadSome(int end) {
  std::string bytes(1 << 16, '\0');
  bytes.resize(std::max<ssize_t>(0, TEMP_FAILURE_RETRY(recv(end, bytes.data(), bytes.size(), 0))));
  return bytes;
}

// Unlike the C library's function, this changes only the calling thread.
bool Become(uid_t user) { return syscall(SYS_setresuid, -1, user, -1) == 0; }

size_t BigEndian(std::string_view bytes) {
  size_t value = 0;
  for (const unsigned char byte : bytes) value = value << 8 | byte;
  return value;
}

// In the DATA frames of one HTTP/2 stream.
int CountMessages(std::string_view frames) {
  if (frames.starts_with("PRI")) frames.remove_prefix(24);
  std::string data;
  while (frames.size() >= 9) {
    const size_t size = std::min(BigEndian(frames.substr(0, 3)), frames.size() - 9);
    if (frames[3] == 0) data += frames.substr(9, size);
    frames.remove_prefix(9 + size);
  }
  int count = 0;
  for (size_t at = 0; at + 5 <= data.size(); at += 5 + BigEndian(data.substr(at + 1, 4))) ++count;
  return count;
}

}  // namespace

SocketFolder::SocketFolder() {
  std::filesystem::permissions(folder_.path(), std::filesystem::perms(0711));
}

LastingDaemon::LastingDaemon(const std::vector<std::string>& flags, Environment environment,
                             const std::string& program)
    : supervisor_(Attached(bind, AF_UNIX, SOCK_DGRAM, *SocketAddress(folder_.Path("notify")))) {
  address_ = "unix:" + socket();
  std::vector<std::string> command = {program, "--listen", address()};
  if (program == DaemonPath()) command.insert(command.end(), {"--backend", DaemonBackend()});
  command.insert(command.end(), flags.begin(), flags.end());
  environment["NOTIFY_SOCKET"] = folder_.Path("notify");
  process_.emplace(command, environment);
  if (Notification() != "READY=1") throw std::runtime_error("the daemon did not become ready");
}

LastingDaemon::~LastingDaemon() { close(supervisor_); }

std::string LastingDaemon::Notification() const { return ReadSome(supervisor_); }

std::string FreePort() {
  sockaddr_in address = Loopback(0);
  socklen_t size = sizeof(address);
  const int end = Attached(bind, AF_INET, SOCK_STREAM, address);
  getsockname(end, reinterpret_cast<sockaddr*>(&address), &size);
  close(end);
  return "127.0.0.1:" + std::to_string(ntohs(address.sin_port));
}

std::string HttpGet(const std::string& address, const std::string& path) {
  const int port = std::stoi(address.substr(address.rfind(':') + 1));
  const int end = address.starts_with("[::1]")
                      ? Attached(connect, AF_INET6, SOCK_STREAM,
                                 sockaddr_in6{AF_INET6, htons(port), 0, in6addr_loopback, 0})
                      : AttachedTo(connect, address);
  const std::string request = "GET " + path + " HTTP/1.0\r\n\r\n";
  send(end, request.data(), request.size(), MSG_NOSIGNAL);
  std::string answer;
  for (std::string more; !(more = ReadSome(end)).empty();) answer += more;
  close(end);
  return answer;
}

std::string Simulator() { return std::filesystem::absolute(std::getenv("REPRISE_TEST_SIMULATOR")); }

std::string DaemonAfter(const std::string& line, const Scratch& files) {
  std::string script = files.Write("daemon", "#!/bin/sh\n" + line + "\nexec '" + DaemonPath() +
                                                 "' --backend " + DaemonBackend() + " \"$@\"\n");
  std::filesystem::permissions(script, std::filesystem::perms::owner_all);
  return script;
}

bool CanMount() {
  const std::string command = kUnshare + std::string("mount --bind /etc/hosts /etc/hosts");
  return RunProgram({"/bin/sh", "-c", command}).status == 0;
}

Proxy::Proxy(const std::string& target, std::optional<uid_t> user)
    : target_(target.starts_with('/') ? "unix:" + target : target),
      user_(user),
      address_(target.starts_with('/') ? "unix:" + folder_.Path("p") : FreePort()),
      listener_(AttachedTo(bind, address_)) {
  listen(listener_, 16);
  thread_ = std::jthread([this] { Run(); });
}

Proxy::~Proxy() {
  frozen_ = true;
  thread_ = {};
  for (const int end : ends_) close(end);
  close(listener_);
}

void Proxy::Freeze() {
  frozen_ = true;
  thread_ = {};
  if (!SocketPath(target_)) std::ranges::for_each(ends_, DropEveryPacket);
}

bool Proxy::CanBecome(uid_t user) {
  return user != geteuid() && std::async(std::launch::async, Become, user).get();
}

bool Proxy::Pass(int end, std::string_view bytes) const {
  while (!bytes.empty() && !frozen_) {
    pollfd room = {end, POLLOUT, 0};
    if (end >= 0) poll(&room, 1, 20);
    const ssize_t sent = send(end, bytes.data(), bytes.size(), MSG_NOSIGNAL | MSG_DONTWAIT);
    if (sent < 0 && errno != EAGAIN) return false;
    bytes.remove_prefix(std::max<ssize_t>(sent, 0));
  }
  return true;
}

void Proxy::Run() {
  if (user_) Become(*user_);
  while (!frozen_) {
    std::vector<pollfd> watched;
    watched.reserve(ends_.size() + 1);
    for (const int end : ends_) watched.push_back({end, POLLIN, 0});
    watched.push_back({listener_, POLLIN, 0});
    if (poll(watched.data(), watched.size(), 20) <= 0 || frozen_) continue;
    for (size_t k = 0; k < ends_.size(); ++k) {
      if (watched[k].revents == 0 || ends_[k] < 0) continue;
      const std::string bytes = ReadSome(ends_[k]);
      if (const absl::MutexLock lock(mutex_); k < 2) first_bytes_.at(k) += bytes;
      if (!bytes.empty() && Pass(ends_[k ^ 1], bytes)) continue;
      for (const size_t end : {k, k ^ 1}) close(std::exchange(ends_[end], -1));
    }
    if (watched.back().revents == 0) continue;
    ends_.push_back(accept4(listener_, nullptr, nullptr, SOCK_CLOEXEC));
    ends_.push_back(AttachedTo(connect, target_));
  }
}

std::array<int, 2> Proxy::Messages() {
  const absl::MutexLock lock(mutex_);
  return {CountMessages(first_bytes_[0]), CountMessages(first_bytes_[1])};
}

}  // namespace reprise::test

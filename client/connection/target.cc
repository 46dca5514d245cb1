#include "client/connection/target.h"

#include <netdb.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <set>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "client/failure.h"
#include "proto/address.h"

namespace reprise::client {
namespace {

std::string Setting(const char* given, const char* variable) {
  if (given == nullptr || *given == '\0') given = std::getenv(variable);
  return given == nullptr ? "" : given;
}

// Those of one family, since a host with an address of each is still one daemon.
std::set<std::string> LookUp(const std::string& host, const std::string& port) {
  addrinfo hints{};
  hints.ai_socktype = SOCK_STREAM;
  addrinfo* found = nullptr;
  if (getaddrinfo(host.c_str(), nullptr, &hints, &found) != 0) return {};
  std::set<std::string> v4, v6;
  for (const addrinfo* each = found; each != nullptr; each = each->ai_next) {
    std::array<char, NI_MAXHOST> ip{};
    if (getnameinfo(each->ai_addr, each->ai_addrlen, ip.data(), ip.size(), nullptr, 0,
                    NI_NUMERICHOST) != 0)
      continue;
    if (each->ai_family == AF_INET) v4.insert(absl::StrCat(ip.data(), ":", port));
    if (each->ai_family == AF_INET6) v6.insert(absl::StrCat("[", ip.data(), "]:", port));
  }
  freeaddrinfo(found);
  return v4.size() >= v6.size() ? v4 : v6;
}

bool ProxyIsWanted() { return !Setting(nullptr, "grpc_proxy").empty(); }

// By gRPC's rule for names, which it cannot apply to the IP addresses that a name stands for.
bool IsExemptFromProxy(const std::string& host) {
  const std::string list = Setting(std::getenv("no_grpc_proxy"), "no_proxy");
  for (const std::string_view entry : absl::StrSplit(list, ',', absl::SkipWhitespace())) {
    if (absl::EndsWithIgnoreCase(host, absl::StripAsciiWhitespace(entry))) return true;
  }
  return false;
}

std::vector<Target> Expand(Target target) {
  std::string_view name = target.address;
  if (!absl::ConsumePrefix(&name, "dns:///")) absl::ConsumePrefix(&name, "dns:");
  const std::vector<std::string> parts = absl::StrSplit(name, ':');
  // Any other form is gRPC's to read, and so is a name that does not resolve.
  if (parts.size() != 2 || parts[0] == "unix" ||
      !std::ranges::all_of(parts[1], absl::ascii_isdigit))
    return {target};
  const std::set<std::string> addresses = LookUp(parts[0], parts[1]);
  if (addresses.size() < 2) return {target};
  if (target.tls.server_name.empty()) target.tls.server_name = parts[0];
  std::vector<Target> targets;
  targets.reserve(addresses.size());
  const bool exempt = ProxyIsWanted() && IsExemptFromProxy(parts[0]);
  for (const std::string& address : addresses) {
    const char* scheme = !exempt ? "" : address.starts_with('[') ? "ipv6:" : "ipv4:";
    targets.push_back({scheme + address, target.tls});
  }
  return targets;
}

}  // namespace

std::string NamedServer(std::string_view given) {
  return Setting(std::string(given).c_str(), "REPRISE_SERVER");
}

Target MakeTarget(std::string_view address, const reprise_tls_options& tls) {
  const std::string named = NamedServer(address);
  return {named.empty() ? DefaultAddress() : named,
          {Setting(tls.cert, "REPRISE_TLS_CERT"), Setting(tls.key, "REPRISE_TLS_KEY"),
           Setting(tls.ca, "REPRISE_TLS_CA"), Setting(tls.server_name, "REPRISE_TLS_SERVER_NAME")}};
}

bool MayUseProxy(const Target& target) {
  return ProxyIsWanted() && !target.address.starts_with("ipv4:") &&
         !target.address.starts_with("ipv6:");
}

std::vector<Target> Resolve(const Target& target) {
  std::vector<Target> targets;
  std::set<std::string> seen;
  for (const std::string_view item : absl::StrSplit(target.address, ',', absl::SkipWhitespace())) {
    for (Target& each : Expand({std::string(absl::StripAsciiWhitespace(item)), target.tls})) {
      if (seen.insert(each.address).second) targets.push_back(std::move(each));
    }
  }
  if (targets.empty()) Refuse("\"", target.address, "\" holds no address");
  return targets;
}

}  // namespace reprise::client

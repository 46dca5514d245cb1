// Where daemons are, and how to prove who is calling.
#pragma once

#include <reprise/reprise.h>

#include <string>
#include <string_view>
#include <vector>

namespace reprise::client {

// As in reprise_tls_options. With no file there is no TLS.
struct Tls {
  std::string cert;
  std::string key;
  std::string ca;
  std::string server_name;
};

struct Target {
  std::string address;
  Tls tls;
};

// `given`, else $REPRISE_SERVER, else nothing.
std::string NamedServer(std::string_view given);

// What is not given comes from the environment, and the address at last from DefaultAddress().
Target MakeTarget(std::string_view address, const reprise_tls_options& tls);

// Only if $grpc_proxy names one, since $http_proxy is set for the web. An address with the scheme
// `ipv4:` or `ipv6:` is reached directly: Resolve gives those for a name that $no_proxy lists.
bool MayUseProxy(const Target& target);

// One target for each daemon: addresses are split at commas, and a name with several IP addresses
// stands for all of them. There is at least one.
std::vector<Target> Resolve(const Target& target);

}  // namespace reprise::client

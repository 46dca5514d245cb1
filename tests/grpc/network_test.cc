// Proxies that the environment names, and the two families of IP.

#include <fstream>
#include <string>

#include "tests/grpc/rig.h"

namespace reprise::test {
namespace {

using ::testing::HasSubstr;

// The "proxy" passes on to the daemon's own port, which knows no CONNECT. So a call through it
// fails.
class WebProxyTest : public ::testing::Test {
 protected:
  int StatusWith(Environment variables, const std::vector<std::string>& command) const {
    for (const char* name :
         {"grpc_proxy", "no_grpc_proxy", "https_proxy", "http_proxy", "no_proxy"})
      variables.try_emplace(name, "");
    return RunProgram(command, variables).status;
  }

  const std::string port_ = FreePort();
  const std::string number_ = port_.substr(port_.find(':'));
  const LastingDaemon daemon_{{"--listen", port_, "--listen", "127.0.0.2" + number_, "--insecure"}};
  const Proxy proxy_{port_};
  const std::string url_ = "http://" + proxy_.address();
};

TEST_F(WebProxyTest, OnlyGrpcProxyAsksForOne) {
  const std::vector<std::string> status = {CliPath(), "status", "--server", port_};
  EXPECT_EQ(StatusWith({{"http_proxy", url_}, {"https_proxy", url_}}, status), 0);
  EXPECT_EQ(StatusWith({{"grpc_proxy", url_}}, status), 1);
  EXPECT_EQ(StatusWith({{"grpc_proxy", url_}, {"no_proxy", "127.0.0.1"}}, status), 0);
}

TEST_F(WebProxyTest, NoProxyCoversEveryAddressOfAName) {
  if (!CanMount()) GTEST_SKIP() << "a name needs an /etc/hosts of its own";
  const Scratch files;
  const std::vector<std::string> status = {
      "/bin/sh",
      "-c",
      kUnshare + std::string(R"(sh -c 'mount --bind "$0" /etc/hosts && exec "$@"' "$0" "$@")"),
      files.Write("hosts", "127.0.0.1 gpus.test\n127.0.0.2 gpus.test\n"),
      CliPath(),
      "status",
      "--server=gpus.test" + number_};
  EXPECT_EQ(
      StatusWith({{"RESOLV_MULTI", "on"}, {"grpc_proxy", url_}, {"no_proxy", "a, .TEST"}}, status),
      0);
  EXPECT_EQ(StatusWith({{"RESOLV_MULTI", "on"}, {"grpc_proxy", url_}, {"no_proxy", "a"}}, status),
            1);
}

TEST(NetworkTest, MetricsOnEveryAddressAreServedInBothFamilies) {
  if (std::string line; !std::getline(std::ifstream("/proc/net/if_inet6"), line))
    GTEST_SKIP() << "there is no IPv6";
  for (const char* wildcard : {"0.0.0.0", "[::]"}) {
    const std::string port = FreePort();
    const std::string number = port.substr(port.find(':'));
    const LastingDaemon daemon({"--metrics-listen", wildcard + number});
    for (const std::string& address : {port, "[::1]" + number})
      EXPECT_THAT(HttpGet(address, "/metrics"), HasSubstr("reprise_sessions")) << address;
  }
}

}  // namespace
}  // namespace reprise::test

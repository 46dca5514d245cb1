// Who gets in, and whose sessions they see.

#include <sys/stat.h>

#include <chrono>
#include <filesystem>
#include <string>
#include <thread>
#include <vector>

#include "tests/grpc/health_check.h"
#include "tests/grpc/rig.h"

namespace reprise::test {
namespace {

using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::SizeIs;

Session OpenAs(const Endpoint& who, const std::string& name, bool create = false) {
  return Session::Open({.address = who.address, .name = name, .create = create, .tls = who.tls});
}

void ExpectKeptApart(const LastingDaemon& daemon, const Endpoint& owner, const Endpoint& other) {
  const Session session = OpenAs(owner, "job", /*create=*/true);
  const Executable counter = session.Load(kCounter).Instantiate({{"passes", kEndless}});
  counter.Release();
  const BackgroundReplay replay = counter.Start();
  ASSERT_TRUE(daemon.Runs(1));

  const auto unknown = Fails(Code::kNotFound, "no session named \"job\"");
  EXPECT_THAT(ListSessions(other.address, other.tls), IsEmpty());
  EXPECT_THAT([&] { OpenAs(other, "job"); }, unknown);
  EXPECT_THAT([&] { CancelReplay("job", other.address, other.tls); }, unknown);
  EXPECT_THAT([&] { DestroySession("job", other.address, other.tls); }, unknown);
  EXPECT_THAT(OpenAs(other, "job", /*create=*/true).Executables(), IsEmpty());
  DestroySession("job", other.address, other.tls);

  EXPECT_THAT(ListSessions(owner.address, owner.tls), SizeIs(1));
  EXPECT_TRUE(CancelReplay("job", owner.address, owner.tls));
  EXPECT_EQ(replay.Await().reason, Reason::kCancelled);
}

class TlsTest : public ::testing::Test {
 protected:
  Endpoint Client(const std::string& name) {
    Endpoint client = {port_, authority_.Issue(name)};
    client.tls.server_name = "gpu.test";
    return client;
  }

  Authority authority_;
  const TlsOptions own_ = authority_.Issue("gpu.test");
  const std::string port_ = FreePort();
  const std::string probes_ = FreePort();
  LastingDaemon daemon_{{"--listen", port_, "--tls-cert", own_.cert, "--tls-key", own_.key,
                         "--tls-client-ca", own_.ca, "--health-listen", probes_}};
};

TEST_F(TlsTest, BothEndsNeedACertificateOfTheRightAuthority) {
  const Endpoint alice = Client("alice");
  const Session session = OpenAs(alice, "");
  const std::vector<double> values(100'000, 2);
  EXPECT_TRUE(session.Upload(values).Read<double>() == values);
  EXPECT_EQ(session.transport(), "stream");

  const TlsOptions foreign = Authority().Issue("alice");  // Its files are gone.
  Authority another;
  const TlsOptions stranger = another.Issue("alice");
  for (const TlsOptions& tls :
       std::vector<TlsOptions>{{},
                               {stranger.cert, stranger.key, own_.ca, "gpu.test"},
                               {alice.tls.cert, alice.tls.key, stranger.ca, "gpu.test"},
                               {alice.tls.cert, alice.tls.key, own_.ca, "elsewhere.test"}}) {
    EXPECT_THAT([&] { OpenAs({port_, tls}, ""); }, Fails(Code::kUnavailable, port_));
    EXPECT_THAT([&] { GetStatus(port_, tls); }, Fails(Code::kUnavailable, port_));
  }
  EXPECT_THAT([&] { GetStatus(port_, foreign); }, Fails(Code::kInvalidArgument, foreign.cert));
  EXPECT_THAT([&] { GetStatus(port_, {.ca = own_.ca}); },
              Fails(Code::kInvalidArgument, "REPRISE_TLS_CERT"));
  EXPECT_EQ(GetStatus(daemon_.address(), alice.tls).sessions, 1) << "a socket takes no TLS";
}

TEST_F(TlsTest, ANamedSessionBelongsToItsCertificateAndItsRenewals) {
  ExpectKeptApart(daemon_, Client("alice"), Client("bob"));
  EXPECT_THAT(OpenAs(Client("alice"), "job").Executables(), SizeIs(1));
  EXPECT_THAT(ListSessions(daemon_.address()), IsEmpty());
}

TEST_F(TlsTest, RenewedFilesAreUsedWithoutARestart) {
  const Endpoint alice = Client("alice");
  const Session session = OpenAs(alice, "");
  Authority next;
  const TlsOptions renewed = next.Issue("gpu.test");
  TlsOptions bob = next.Issue("bob");
  bob.server_name = "gpu.test";
  EXPECT_THAT([&] { GetStatus(port_, bob); }, Fails(Code::kUnavailable));
  const auto admits = [&](const TlsOptions& tls) {
    return !::testing::Value([&] { GetStatus(port_, tls); }, Fails(Code::kUnavailable));
  };
  for (const auto file : {&TlsOptions::key, &TlsOptions::cert, &TlsOptions::ca}) {
    std::filesystem::copy(renewed.*file, own_.*file + ".new");
    std::filesystem::rename(own_.*file + ".new", own_.*file);
  }
  EXPECT_TRUE(Eventually([&] { return admits(bob); }));
  EXPECT_FALSE(admits(alice.tls));
  session.Synchronize();
}

TEST_F(TlsTest, ARenewalThatIsHalfDoneLeavesTheLastGoodFilesInUse) {
  const Endpoint alice = Client("alice");
  Authority next;
  const TlsOptions renewed = next.Issue("gpu.test");
  const auto overwrite = std::filesystem::copy_options::overwrite_existing;
  const auto expect_serving = [&] {
    std::this_thread::sleep_for(std::chrono::milliseconds(1500));  // past the next reading
    EXPECT_NO_THROW(GetStatus(port_, alice.tls));
  };
  std::filesystem::copy(renewed.cert, own_.cert, overwrite);
  expect_serving();
  std::filesystem::resize_file(own_.cert, 0);
  expect_serving();
  std::filesystem::remove(own_.cert);
  expect_serving();
}

TEST_F(TlsTest, TheCommandLineTakesCertificatesAsFlagsOrVariables) {
  const TlsOptions tls = Client("alice").tls;
  const Scratch files;
  const Outcome submitted =
      RunProgram({CliPath(), "submit", "job", files.Write("c.txtpb", kCounter), "--server", port_,
                  "--tls-cert", tls.cert, "--tls-key", tls.key, "--tls-ca", tls.ca,
                  "--tls-server-name", tls.server_name});
  EXPECT_EQ(submitted.status, 0) << submitted.err;
  const std::vector<std::string> replay = {CliPath(), "replay", "job", "--server", port_};
  EXPECT_THAT(RunProgram(replay, {{"REPRISE_TLS_CERT", tls.cert},
                                  {"REPRISE_TLS_KEY", tls.key},
                                  {"REPRISE_TLS_CA", tls.ca},
                                  {"REPRISE_TLS_SERVER_NAME", tls.server_name}})
                  .out,
              HasSubstr("COMPLETED after 3 iterations"));
  EXPECT_THAT(RunProgram(replay).err, HasSubstr("--tls-cert"));
}

TEST_F(TlsTest, TheProbesPortServesHealthAlone) {
  EXPECT_EQ(HealthOf(probes_), "SERVING");
  EXPECT_EQ(HealthOf(probes_, "liveness"), "SERVING");
  EXPECT_EQ(HealthOf(probes_, "other"), "there is no such service");
  EXPECT_THAT([&] { GetStatus(probes_); }, Fails(Code::kUnimplemented));
  EXPECT_THAT([&] { OpenAs({probes_, {}}, ""); }, Fails(Code::kUnimplemented));

  // Watchers would take the threads that probes need.
  grpc::ClientContext context;
  const auto stub = grpc::health::v1::Health::NewStub(
      grpc::CreateChannel(probes_, grpc::InsecureChannelCredentials()));
  EXPECT_EQ(stub->Watch(&context, {})->Finish().error_code(), grpc::UNIMPLEMENTED);
}

TEST(AccessTest, BadFlagsAndFilesKeepTheDaemonFromStarting) {
  Authority authority;
  const TlsOptions one = authority.Issue("one"), two = authority.Issue("two");
  const SocketFolder folder;
  const Scratch files;
  const std::string notes = files.Write("notes", "mine");
  std::filesystem::copy(notes, folder.Path("file"));
  const auto expect = [&](int status, const std::string& text, std::vector<std::string> words) {
    words.insert(words.begin(), {DaemonPath(), "--private", "--backend", "cpu", "--listen",
                                 "unix:" + folder.Path("s")});
    const Outcome outcome = RunProgram(words);
    EXPECT_EQ(outcome.status, status) << text;
    EXPECT_THAT(outcome.err, HasSubstr(text));
    EXPECT_FALSE(std::filesystem::exists(folder.Path("s")));
  };
  const auto tls = [&](const std::string& cert, const std::string& key) {
    return std::vector<std::string>{"--listen",  FreePort(), "--tls-cert",      cert,
                                    "--tls-key", key,        "--tls-client-ca", one.ca};
  };
  expect(2, "--tls-client-ca", {"--tls-cert", one.cert, "--tls-key", one.key});
  expect(1, "does not suit", tls(one.cert, two.key));
  expect(1, "not in PEM format", tls(notes, one.key));
  expect(1, "absent: No such file", tls(one.cert, files.Path("absent")));
  expect(1, "is no socket", {"--listen", "unix:" + folder.Path("file")});
  EXPECT_EQ(std::filesystem::file_size(folder.Path("file")), 4U);
  expect(1, "there is no group", {"--socket-group", "no such group"});
  expect(1, "cannot serve metrics", {"--metrics-listen", "127.0.0.1:99999"});
  expect(2, "octal", {"--socket-mode", "0689"});
  expect(2, "--grace", {"--grace", "-1s"});
  for (const char* bytes : {"1GB/s", "-1", "99999999999GiB"})
    expect(2, "--max-memory", {"--max-memory", bytes});
}

TEST(AccessTest, OfAFlagThatIsGivenTwiceTheLastCounts) {
  const SocketFolder folder;
  const std::string second = "unix:" + folder.Path("s");
  const LastingDaemon daemon({"--threads", "3", "--threads=5", "--max-memory", "1GiB",
                              "--max-memory", "1KiB", "--grace", "1s", "--grace", "2s",
                              "--allow-kernels", "--allow-kernels=false", "--listen", second});
  EXPECT_THAT([&] { daemon.Open({.kernels = true}); }, Fails(Code::kPermissionDenied));
  EXPECT_THAT([&] { daemon.Open().Zeros<double>({1000}); }, Fails(Code::kResourceExhausted));
  EXPECT_THAT(RunProgram({CliPath(), "status", "--server", "unix:" + folder.Path("none"),
                          "--server", second})
                  .out,
              HasSubstr("5 threads"));
}

TEST(AccessTest, AnOperatorOpensTheSocketToAGroup) {
  const LastingDaemon daemon({"--socket-mode", "0660", "--socket-group", std::to_string(getgid())});
  struct stat found = {};
  ASSERT_EQ(stat(daemon.socket().c_str(), &found), 0);
  EXPECT_EQ(found.st_mode & 0777, 0660U);
  EXPECT_EQ(found.st_gid, getgid());
}

TEST(AccessTest, ANamedSessionBelongsToItsUnixUser) {
  constexpr uid_t kNobody = 65534;
  if (!Proxy::CanBecome(kNobody)) GTEST_SKIP() << "only root can connect as another user";
  const LastingDaemon daemon({"--socket-mode", "0666"});
  const Proxy nobody(daemon.socket(), kNobody);
  ExpectKeptApart(daemon, {nobody.address(), {}}, {daemon.address(), {}});
}

}  // namespace
}  // namespace reprise::test

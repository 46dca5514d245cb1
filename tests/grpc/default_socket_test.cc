// The address that is used when none is given, in a folder that is shared as /tmp is.

#include <sys/syscall.h>

#include <filesystem>
#include <future>
#include <string>

#include "proto/address.h"
#include "tests/grpc/rig.h"

namespace reprise::test {
namespace {

using ::testing::HasSubstr;

class DefaultSocketTest : public ::testing::Test {
 protected:
  static constexpr uid_t kStranger = 65534;

  DefaultSocketTest() {
    std::filesystem::permissions(shared_.Path("."), std::filesystem::perms(01777));
  }

  void ExpectBothEndsRefuseTheFolder() const {
    EXPECT_THAT([] { GetStatus(); }, Fails(Code::kPermissionDenied, own_));
    const Outcome daemon = RunProgram({DaemonPath(), "--private", "--backend", "cpu"});
    EXPECT_EQ(daemon.status, 1);
    EXPECT_THAT(daemon.err, HasSubstr(own_ + " is not a folder of this user"));
  }

  const SocketFolder shared_;
  const ScopedVariable runtime_{"XDG_RUNTIME_DIR", shared_.Path(".")};
  const ScopedVariable no_server_{"REPRISE_SERVER", ""};
  const std::string own_ = shared_.Path("./reprise-" + std::to_string(geteuid()));
  const std::string socket_ = own_ + "/reprise.sock";
};

TEST_F(DefaultSocketTest, ItIsInAFolderThatOnlyItsUserCanEnter) {
  const Process daemon({DaemonPath(), "--backend", "cpu"});
  ASSERT_TRUE(Eventually([] { return RunProgram({CliPath(), "status"}).status == 0; }));
  EXPECT_EQ(std::filesystem::status(own_).permissions(), std::filesystem::perms::owner_all);
  const Session session = Session::Open({.name = "job", .create = true});
  EXPECT_EQ(session.address(), "unix:" + socket_);
  EXPECT_EQ(session.transport(), "shared_memory");
}

TEST_F(DefaultSocketTest, ARuntimeFolderThatIsMissingIsPassedOver) {
  const ScopedVariable missing("XDG_RUNTIME_DIR", shared_.Path("absent"));
  EXPECT_EQ(DefaultAddress(), "unix:/tmp/reprise-" + std::to_string(geteuid()) + "/reprise.sock");
}

TEST_F(DefaultSocketTest, AFolderThatIsOpenALinkOrAnothersIsRefused) {
  std::filesystem::create_directory(own_);
  std::filesystem::permissions(own_, std::filesystem::perms::all);
  ExpectBothEndsRefuseTheFolder();

  std::filesystem::permissions(own_, std::filesystem::perms::owner_all);
  std::filesystem::rename(own_, shared_.Path("moved"));
  std::filesystem::create_symlink("moved", own_);
  ExpectBothEndsRefuseTheFolder();

  std::filesystem::remove(own_);
  std::filesystem::rename(shared_.Path("moved"), own_);
  if (chown(own_.c_str(), kStranger, -1) == 0 && geteuid() != kStranger)
    ExpectBothEndsRefuseTheFolder();
}

TEST_F(DefaultSocketTest, NothingIsSentToAnotherUsersListener) {
  if (!Proxy::CanBecome(kStranger)) GTEST_SKIP() << "only root can listen as another user";
  ASSERT_EQ(mkdir(own_.c_str(), S_IRWXU), 0);
  const int listener = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
  const sockaddr_un place = *SocketAddress(socket_);
  ASSERT_EQ(bind(listener, reinterpret_cast<const sockaddr*>(&place), sizeof(place)), 0);
  std::async(std::launch::async, [&] {
    syscall(SYS_setresuid, -1, kStranger, -1);  // of this thread alone
    listen(listener, 1);
  }).get();
  EXPECT_THAT([] { Session::Open({.name = "job", .create = true}); },
              Fails(Code::kPermissionDenied, "served by uid 65534"));
  const int line = accept(listener, nullptr, nullptr);
  char byte = 0;
  EXPECT_EQ(read(line, &byte, 1), 0);
  close(line);
  close(listener);
}

}  // namespace
}  // namespace reprise::test

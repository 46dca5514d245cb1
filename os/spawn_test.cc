#include "os/spawn.h"

#include <fcntl.h>
#include <gtest/gtest.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <string>
#include <system_error>

#include "os/scoped_variable.h"

namespace reprise::os {
namespace {

// What a shell script prints.
std::string Output(const std::string& script, SpawnOptions options = {}) {
  std::array<int, 2> ends{};
  EXPECT_EQ(pipe2(ends.data(), O_CLOEXEC), 0);
  options.files = {ends[0], ends[1]};
  const Spawned child = Spawn({"sh", "-c", script}, options);
  EXPECT_FALSE(child.error);
  close(ends[1]);
  std::string text;
  for (char next = 0; read(ends[0], &next, 1) == 1;) text += next;
  close(ends[0]);
  EXPECT_EQ(waitpid(child.pid, nullptr, 0), child.pid);
  return text;
}

TEST(SpawnTest, TellsWhyItCannotStart) {
  const Spawned missing = Spawn({"/no/such/program"}, {});
  EXPECT_EQ(missing.pid, 0);
  EXPECT_EQ(missing.error, std::errc::no_such_file_or_directory);
  EXPECT_EQ(Spawn({"sh"}, {.files = {-1}}).error, std::errc::bad_file_descriptor);
}

TEST(SpawnTest, KeepsSetsAndUnsetsVariables) {
  const ScopedVariable kept("KEPT", "1"), changed("CHANGED", "2"), unset("UNSET", "3");
  EXPECT_EQ(Output("echo $KEPT $CHANGED ${UNSET-none} $ADDED",
                   {.variables = {{"CHANGED", "two"}, {"UNSET", ""}, {"ADDED", "4"}}}),
            "1 two none 4\n");
}

TEST(SpawnTest, LeadsAProcessGroupUnlessToldNotTo) {
  const std::string script = "read -r _ _ _ _ group _ </proc/$$/stat; echo $((group == $$))";
  EXPECT_EQ(Output(script), "1\n");
  EXPECT_EQ(Output(script, {.own_group = false}), "0\n");
}

TEST(SpawnTest, ACleanSlateHasNoOtherFileAndNoIgnoredSignal) {
  const int file = fcntl(STDERR_FILENO, F_DUPFD, 100);
  const auto before = std::signal(SIGUSR1, SIG_IGN);
  const std::string script =
      "test -e /proc/$$/fd/" + std::to_string(file) + " && echo open; kill -USR1 $$; echo alive";
  EXPECT_EQ(Output(script), "open\nalive\n");
  EXPECT_EQ(Output(script, {.clean_slate = true}), "");
  std::signal(SIGUSR1, before);
  close(file);
}

}  // namespace
}  // namespace reprise::os

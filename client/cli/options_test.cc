#include "client/cli/options.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

namespace reprise::cli {
namespace {

auto Refused(const std::string& text) {
  return testing::ThrowsMessage<UsageError>(testing::HasSubstr(text));
}

TEST(OptionsTest, ATimeoutHasAUnitOrIsSeconds) {
  EXPECT_EQ(ParseTime("30s", "--timeout").count(), 30);
  EXPECT_EQ(ParseTime("500ms", "--timeout").count(), 0.5);
  EXPECT_EQ(ParseTime("2m", "--timeout").count(), 120);
  EXPECT_EQ(ParseTime("1.5", "--timeout").count(), 1.5);
  for (const char* text : {"", "soon", "-1", "inf", "nan", "3 days"}) {
    EXPECT_THAT([&] { ParseTime(text, "--timeout"); }, Refused("is not a time")) << text;
  }
}

TEST(OptionsTest, AValueMayHoldAnEqualsSign) {
  EXPECT_THAT(ParseAssignment("x=n=3/x.npy", ""), testing::FieldsAre("x", "n=3/x.npy"));
  for (const char* text : {"x", "x=", "=1"}) {
    EXPECT_THAT([&] { ParseAssignment(text, "--in NAME=FILE"); },
                Refused("expected --in NAME=FILE"));
  }
}

TEST(OptionsTest, NoFileIsWrittenTwice) {
  Options options;
  const auto check = [&] { CheckOptions(options); };
  options.targets = {.buffers = {{"x", "a.csv"}}, .history = "./a.csv"};
  EXPECT_THAT(check, Refused("would be written twice"));
  options.targets = {.plot = "{value}.svg"};
  EXPECT_THAT(check, Refused("{value} needs --sweep"));
  options.sweep = ParseSweep("n=1,2");
  EXPECT_NO_THROW(check());
  options.sweep = ParseSweep("n=1,2,1");
  EXPECT_THAT(check, Refused("1.svg would be written twice"));
  options.targets = {.plot = "all.svg"};
  EXPECT_THAT(check, Refused("put {value} in its name"));
}

}  // namespace
}  // namespace reprise::cli

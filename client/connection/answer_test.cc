#include "client/connection/answer.h"

#include <gtest/gtest.h>

#include <cstdint>
#include <string>

namespace reprise::client {
namespace {

void SendData(Answer& answer, uint32_t read, const std::string& bytes) {
  v1::Event event;
  event.mutable_data()->set_read(read);
  event.mutable_data()->set_data(bytes);
  answer.Accept(event);
}

void SendResult(Answer& answer, int64_t dropped_samples = 0) {
  v1::Event event;
  event.mutable_reply()->mutable_result()->set_dropped_samples(dropped_samples);
  answer.Accept(event);
}

TEST(AnswerTest, FillsEachTargetInOrder) {
  std::string first = "....";
  std::string second = "..";
  Answer answer(1, {first, second});
  SendData(answer, 0, "ab");
  SendData(answer, 1, "xy");
  SendData(answer, 0, "cd");
  SendResult(answer);
  EXPECT_FALSE(answer.failure());
  EXPECT_EQ(first + second, "abcdxy");
}

TEST(AnswerTest, TooManyOrTooFewBytesAreAFailureAndStayInsideTheTarget) {
  for (const char* bytes : {"a", "abc"}) {
    std::string memory = "...";
    Answer answer(1, {{memory.data(), 2}});
    SendData(answer, 0, bytes);
    SendResult(answer);
    ASSERT_TRUE(answer.failure());
    EXPECT_EQ(answer.failure()->code(), Code::kDataLoss);
    EXPECT_EQ(memory[2], '.');
  }
}

TEST(AnswerTest, OnceAbandonedItLeavesTheTargetAlone) {
  std::string memory = "..";
  Answer answer(1, {memory});
  answer.Abandon();
  SendData(answer, 0, "ab");
  SendResult(answer);
  EXPECT_FALSE(answer.failure());
  EXPECT_EQ(memory, "..");
}

TEST(AnswerTest, KeepsTheNewestSamplesAndCountsTheRest) {
  Answer answer(1, {});
  v1::Event event;
  for (size_t i = 0; i < Answer::kMaxSamples + 3; ++i) {
    event.mutable_progress()->add_samples()->set_iteration(static_cast<int64_t>(10 + i));
  }
  event.mutable_progress()->mutable_samples(0)->set_dropped(10);
  answer.Accept(event);
  SendResult(answer, 10);

  const v1::Sample oldest = answer.TakeSample();
  EXPECT_EQ(oldest.iteration(), 13);
  EXPECT_EQ(oldest.dropped(), 13);
  EXPECT_EQ(answer.Collect().result().dropped_samples(), 13);
}

}  // namespace
}  // namespace reprise::client

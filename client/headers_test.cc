// Built as C++17 with nothing but the public headers, and linked against libreprise.so alone.

#include <gtest/gtest.h>

#include <array>
#include <cstddef>
#include <cstdint>
#include <reprise/reprise.hpp>
#include <type_traits>
#include <vector>

#if defined(GOOGLE_PROTOBUF_VERSION) || defined(GRPC_CPP_VERSION_MAJOR) || \
    defined(ABSL_BASE_ATTRIBUTES_H_) || defined(CUDA_VERSION)
#error "the public headers must not include gRPC, protobuf, Abseil or CUDA"
#endif

static_assert(__cplusplus == 201703L);

// In headers_test_c.c.
extern "C" reprise_status OpenFromC(const char* backend, size_t struct_size);

namespace reprise {
namespace {

// A temporary that owns its elements would be gone before a background replay fills it.
static_assert(std::is_convertible_v<std::vector<double>&, MutableView>);
static_assert(!std::is_convertible_v<std::vector<double>, MutableView>);
static_assert(!std::is_convertible_v<const std::vector<double>&, MutableView>);

TEST(HeadersTest, ViewsTakeTheirTypeAndSizeFromTheRange) {
  const std::array<float, 3> floats{};
  const long long integers[2] = {};
  EXPECT_EQ(View(floats).type(), Type::kF32);
  EXPECT_EQ(View(floats).size(), 3U);
  EXPECT_EQ(View(integers).type(), Type::kI64);
  EXPECT_EQ(View(integers, 1).size(), 1U);
}

TEST(HeadersTest, EnumsHaveTheNamesOfTheCommandLine) {
  EXPECT_STREQ(Name(Code::kNotFound), "NOT_FOUND");
  EXPECT_STREQ(Name(Type::kU8), "U8");
  EXPECT_STREQ(Name(Reason::kMaxIterations), "MAX_ITERATIONS");
  EXPECT_STREQ(Name(LoopMode::kResident), "resident");
  EXPECT_STREQ(Name(UpdatePath::kInPlace), "IN_PLACE");
  EXPECT_STREQ(reprise_type_name(-1), "?");
}

TEST(HeadersTest, AnEmptyHandleThrows) { EXPECT_THROW(Executable().Replay(), Error); }

TEST(HeadersTest, FailuresReachCAsAStatusAndAMessage) {
  EXPECT_EQ(OpenFromC("abacus", sizeof(reprise_session_options)), REPRISE_INVALID_ARGUMENT);
  EXPECT_STREQ(reprise_last_error(), "the back end is \"abacus\", not auto, cuda or cpu");
  EXPECT_EQ(OpenFromC("cpu", 0), REPRISE_INVALID_ARGUMENT);
  EXPECT_STREQ(reprise_last_error(), "struct_size is 0: set it to the size of the options");
  EXPECT_EQ(reprise_session_synchronize(nullptr), REPRISE_INVALID_ARGUMENT);
  EXPECT_STREQ(reprise_last_error(), "the session is null");
}

TEST(HeadersTest, OptionsOfANewerReleaseAreRefusedOnlyIfTheyAreUsed) {
  struct {
    reprise_session_options known;
    int64_t newer;
  } options{};
  options.known.struct_size = sizeof(options);
  options.known.backend = "abacus";
  reprise_session* session = nullptr;
  EXPECT_EQ(reprise_session_open(&options.known, &session), REPRISE_INVALID_ARGUMENT);
  options.newer = 1;
  EXPECT_EQ(reprise_session_open(&options.known, &session), REPRISE_UNIMPLEMENTED);
}

}  // namespace
}  // namespace reprise

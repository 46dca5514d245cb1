// Queues, probes and faults of the CUDA back end, on the simulated driver.

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cstdlib>
#include <numeric>
#include <vector>

#include "server/backend/cuda/cuda_backend.h"
#include "tests/sim/driver.h"
#include "tests/sim/stats.h"

namespace reprise::cuda {
namespace {

using ::testing::HasSubstr;

class QueueTest : public testing::Test {
 protected:
  ~QueueTest() override {
    backend_.reset();
    unsetenv("REPRISE_SIM_FAULT");
    EXPECT_TRUE(sim::LoadDriver().ok());  // in place of one that has faulted
  }

  void Start(const BackendOptions& options) {
    setenv("REPRISE_SIM_STATS", stats_.c_str(), 1);
    backend_ = NewCudaBackend(cache_, sim::LoadDriver().value(), 0, options).value();
  }
  sim::Stats Counts() const { return sim::ReadStats(stats_).value(); }

  const std::string stats_ = testing::TempDir() + "/stats";
  CodeCache cache_{""};
  std::unique_ptr<Backend> backend_;
};

TEST_F(QueueTest, EveryKindOfMemoryIsChargedToBothLimitsBeforeTheDriverIsAsked) {
  Start({.max_bytes = 1500});
  const auto first = backend_->NewQueue(1000).value();
  const auto second = backend_->NewQueue(1000).value();
  std::vector<std::byte> host(1000);
  Memory device = first->Allocate(400).value();
  HostCharge copy = first->Charge(300).value();
  HostCharge pin = first->Pin(std::span(host).first(300)).value();

  const int64_t calls = Counts().calls;
  for (const absl::Status& status : {first->Allocate(1).status(), first->Charge(1).status(),
                                     first->Pin(std::span(host).last(1)).status()}) {
    EXPECT_TRUE(absl::IsResourceExhausted(status));
    EXPECT_THAT(status.message(), HasSubstr("1000 of the session's 1000"));
  }
  EXPECT_THAT(second->Allocate(501).status().message(), HasSubstr("1000 of the daemon's 1500"));
  EXPECT_TRUE(absl::IsResourceExhausted(second->Allocate(INT64_MAX).status()));
  EXPECT_EQ(Counts().calls, calls);
  EXPECT_EQ(first->bytes_in_use(), 400);
  EXPECT_EQ(backend_->bytes_in_use(), 400);
  EXPECT_TRUE(backend_->Probe().ok());
  EXPECT_TRUE(second->Allocate(500).ok());

  device.reset();
  copy.reset();
  pin.reset();
  EXPECT_EQ(backend_->bytes_in_use(), 0);
  EXPECT_TRUE(first->Allocate(1000).ok());
}

TEST_F(QueueTest, OnlyTransfersWhollyInsideAPinSkipStaging) {
  Start({});
  const auto queue = backend_->NewQueue(0).value();
  constexpr size_t kCount = 300'000;  // several staging slots
  std::vector<int32_t> values(kCount);
  std::iota(values.begin(), values.end(), 0);
  std::vector<int32_t> host(kCount + 1);
  const std::span bytes = std::as_writable_bytes(std::span(host));
  const Memory memory = queue->Allocate(bytes.size()).value();
  const int64_t pinned = Counts().pinned_bytes;
  HostCharge pin = queue->Pin(bytes.first(4 * kCount)).value();

  const auto direct_copies = [&](size_t first) {
    const int64_t before = Counts().registered_copies;
    const std::span part = std::span(host).subspan(first, kCount);
    std::ranges::copy(values, part.begin());
    EXPECT_TRUE(queue->Write(memory->address, std::as_bytes(part)).ok());
    std::ranges::fill(part, -1);
    EXPECT_TRUE(queue->Read(memory->address, std::as_writable_bytes(part)).ok());
    EXPECT_TRUE(std::ranges::equal(part, values));
    return Counts().registered_copies - before;
  };
  EXPECT_EQ(direct_copies(0), 2);
  EXPECT_EQ(direct_copies(1), 0);
  pin.reset();
  EXPECT_EQ(direct_copies(0), 0);
  EXPECT_EQ(Counts().pinned_bytes, pinned);
}

TEST_F(QueueTest, AFaultInASharedContextIsReportedOnceAndEveryCallIsUnavailable) {
  setenv("REPRISE_SIM_FAULT", "cuMemsetD8Async:1", 1);
  std::vector<std::string> causes;
  Start({.on_fault = [&](const absl::Status& cause) { causes.emplace_back(cause.message()); }});
  {
    const auto queue = backend_->NewQueue(0).value();
    const auto idle = backend_->NewQueue(0).value();
    EXPECT_TRUE(backend_->Probe().ok());
    for (const absl::Status& status : {queue->Allocate(8).status(), idle->Synchronize(),
                                       backend_->NewQueue(0).status(), backend_->Probe()}) {
      EXPECT_TRUE(absl::IsUnavailable(status)) << status;
    }
  }
  backend_.reset();
  EXPECT_THAT(causes, testing::ElementsAre(HasSubstr("illegal memory access")));
}

TEST_F(QueueTest, AProbeFindsAFaultThatNoSessionHasMet) {
  setenv("REPRISE_SIM_FAULT", "cuMemcpyDtoHAsync:2", 1);
  Start({});
  EXPECT_TRUE(backend_->Probe().ok());
  const absl::Status status = backend_->Probe();
  EXPECT_TRUE(absl::IsAborted(status));
  EXPECT_THAT(status.message(), HasSubstr("a kernel faulted"));
}

}  // namespace
}  // namespace reprise::cuda

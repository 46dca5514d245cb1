#include "server/observe/metrics.h"

#include <prometheus/counter.h>
#include <prometheus/exposer.h>
#include <prometheus/gauge.h>
#include <prometheus/histogram.h>
#include <prometheus/registry.h>
#include <sys/socket.h>

#include <array>
#include <exception>
#include <utility>
#include <vector>

#include "absl/strings/strip.h"
#include "server/base/file.h"

namespace reprise {
namespace {

using prometheus::Counter;
using prometheus::Family;
using prometheus::Histogram;
using prometheus::Registry;

Family<Counter>& Counters(Registry& registry, const char* name, const char* help) {
  return prometheus::BuildCounter().Name(name).Help(help).Register(registry);
}

Histogram& Seconds(Registry& registry, const char* name, const char* help,
                   const Histogram::BucketBoundaries& bounds) {
  return prometheus::BuildHistogram().Name(name).Help(help).Register(registry).Add({}, bounds);
}

// To gRPC either wildcard means both families. The exposer's name for that is "+PORT".
std::string InBothFamilies(const std::string& address) {
  std::string_view port = address;
  const bool wildcard =
      absl::ConsumePrefix(&port, "0.0.0.0:") || absl::ConsumePrefix(&port, "[::]:");
  const bool has_ipv6 = Descriptor(socket(AF_INET6, SOCK_STREAM | SOCK_CLOEXEC, 0)).get() >= 0;
  return wildcard && has_ipv6 ? absl::StrCat("+", port) : address;
}

// What the daemon knows at the moment of a scrape.
class Present : public prometheus::Collectable {
 public:
  explicit Present(std::function<v1::GetStatusResponse()> status) : status_(std::move(status)) {}

  std::vector<prometheus::MetricFamily> Collect() const override {
    const v1::GetStatusResponse status = status_();
    Registry now;
    const auto gauge = [&](const char* name, const char* help, int64_t value,
                           const prometheus::Labels& labels = {}) {
      prometheus::BuildGauge().Name(name).Help(help).Register(now).Add(labels).Set(value);
    };
    gauge("reprise_build_info", "Always 1.", 1,
          {{"version", status.version()},
           {"backend", status.backend()},
           {"device", status.device()}});
    gauge("reprise_sessions", "Sessions that are open or named.", status.sessions());
    gauge("reprise_running_replays", "Replays under way.", status.running_replays());
    gauge("reprise_device_memory_bytes", "Held by buffers and executables.", status.device_bytes());
    gauge("reprise_device_capacity_bytes", "The device's memory.", status.device_capacity_bytes());
    gauge("reprise_draining", "1 while the daemon shuts down.", status.draining() ? 1 : 0);
    auto& moved = Counters(now, "reprise_transfer_bytes_total", "Arrays written and read.");
    moved.Add({{"transport", "shared_memory"}}).Increment(status.shared_bytes());
    moved.Add({{"transport", "stream"}}).Increment(status.streamed_bytes());
    return now.Collect();
  }

 private:
  const std::function<v1::GetStatusResponse()> status_;
};

}  // namespace

// Series with known labels exist from the start, and are found without a lock.
struct Metrics::Counts {
  Counts() {
    auto& by_reason = Counters(*all, "reprise_replays_total", "Replays that have ended.");
    for (int reason = 0; reason < v1::Reason_ARRAYSIZE; ++reason) {
      replays.at(reason) = &by_reason.Add(
          {{"reason", reason == v1::UNFINISHED ? "ERROR" : v1::Reason_Name(reason)}});
    }
    auto& by_path = Counters(*all, "reprise_updates_total", "Updates that succeeded.");
    for (int path = 0; path < v1::Updated::Path_ARRAYSIZE; ++path)
      updates.at(path) = &by_path.Add({{"path", v1::Updated::Path_Name(path)}});
    auto& by_kind =
        Counters(*all, "reprise_faults_total", "Faults of the device, and workers lost.");
    faults = {&by_kind.Add({{"kind", "device"}}), &by_kind.Add({{"kind", "worker"}})};
  }

  std::shared_ptr<Registry> all = std::make_shared<Registry>();
  std::array<Counter*, v1::Reason_ARRAYSIZE> replays{};  // UNFINISHED stands for an error
  std::array<Counter*, v1::Updated::Path_ARRAYSIZE> updates{};
  std::array<Counter*, 2> faults{};
  Family<Counter>& errors = Counters(*all, "reprise_errors_total", "Commands that failed.");
  Counter& iterations = Counters(*all, "reprise_iterations_total", "Passes of all loops.").Add({});
  Counter& dropped =
      Counters(*all, "reprise_dropped_samples_total", "Samples that slow readers lost.").Add({});
  Histogram& replay_seconds = Seconds(*all, "reprise_replay_seconds", "Replays, without transfers.",
                                      {1e-5, 1e-4, 1e-3, 0.01, 0.1, 1, 10, 100, 1000});
  Histogram& compile_seconds = Seconds(*all, "reprise_compile_seconds", "Runs of a compiler.",
                                       {0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 120});
};

Metrics::Metrics() : counts_(std::make_unique<Counts>()) {}
Metrics::~Metrics() = default;

void Metrics::CountReplay(const v1::Result& result) {
  if (!v1::Reason_IsValid(result.reason())) return;
  counts_->replays.at(result.reason())->Increment();
  counts_->replay_seconds.Observe(result.seconds());
  for (const v1::LoopResult& loop : result.loops())
    counts_->iterations.Increment(loop.total_iterations());
  if (result.dropped_samples() > 0) counts_->dropped.Increment(result.dropped_samples());
}

void Metrics::CountFailedReplay() { counts_->replays[v1::UNFINISHED]->Increment(); }

void Metrics::CountUpdate(v1::Updated::Path path) {
  if (v1::Updated::Path_IsValid(path)) counts_->updates.at(path)->Increment();
}

void Metrics::CountCompile(double seconds) { counts_->compile_seconds.Observe(seconds); }

void Metrics::CountError(const std::string& reason) {
  counts_->errors.Add({{"reason", reason}}).Increment();
}

void Metrics::CountFault(Fault fault) {
  counts_->faults.at(static_cast<size_t>(fault))->Increment();
}

absl::StatusOr<std::shared_ptr<void>> Metrics::Serve(
    const std::string& address, std::function<v1::GetStatusResponse()> status) const {
  struct Page {
    Page(const std::string& address, std::function<v1::GetStatusResponse()> status)
        : present(std::make_shared<Present>(std::move(status))), exposer(address) {}
    std::shared_ptr<Present> present;
    prometheus::Exposer exposer;
  };
  try {
    auto page = std::make_shared<Page>(InBothFamilies(address), std::move(status));
    page->exposer.RegisterCollectable(counts_->all);
    page->exposer.RegisterCollectable(page->present);
    return page;
  } catch (const std::exception&) {
    return absl::UnavailableError("cannot serve metrics on " + Quoted(address) +
                                  ": it is in use, or no HOST:PORT of this machine");
  }
}

}  // namespace reprise

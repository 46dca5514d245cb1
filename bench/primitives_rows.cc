// Sort, scan and segmented_reduce through the daemon, beside CUB or the standard library.
#include <algorithm>
#include <cstddef>
#include <functional>
#include <random>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "bench/primitives.h"
#include "bench/run.h"

namespace reprise::bench {
namespace {

constexpr char kSortKey[] = R"(
  buffers { name: "key" type: F32 shape: "n" }
  nodes { sort { keys { buffer: "key" } } })";
constexpr char kSortColumns[] = R"(
  buffers { name: "major" type: F32 shape: "n" }
  buffers { name: "minor" type: I64 shape: "n" }
  nodes { sort { keys { buffer: "major" } keys { buffer: "minor" } } })";
constexpr char kSortRecords[] = R"(
  buffers { name: "rows" type: U8 shape: "n" shape: "16" }
  nodes { sort { keys { buffer: "rows" type: F32 } keys { buffer: "rows" type: I64 byte_offset: 8 } } })";
constexpr char kScan[] = R"(
  buffers { name: "items" shape: "n" }
  buffers { name: "sums" shape: "n" }
  nodes { scan { input: "items" output: "sums" } })";
constexpr char kSegmentedSum[] = R"(
  buffers { name: "items" shape: "n" }
  buffers { name: "offsets" type: I32 shape: "m + 1" }
  buffers { name: "sums" shape: "m" }
  nodes { segmented_reduce { input: "items" offsets: "offsets" output: "sums" %s } })";

// If it is `guaranteed`, no segment is longer than the parameter `largest`.
std::string SegmentedSum(bool guaranteed) {
  if (!guaranteed) return absl::StrFormat(kSegmentedSum, "");
  return "params { name: 'largest' i64: 1 }" +
         absl::StrFormat(kSegmentedSum, "guarantees { max_segment_size: 'largest' }");
}

struct Replays {
  double microseconds;
  double scratch_mib;  // the executable's own memory
  double data_mib;     // the buffers bound to it
};

// `prepare` puts back what a replay overwrites.
Replays TimeReplays(
    const Session& session, const std::string& description, const Arguments& arguments,
    const std::function<void()>& prepare = [] {}) {
  double data_bytes = 0;
  for (const Argument& argument : arguments) {
    if (const auto* buffer = std::get_if<Buffer>(&argument.value)) {
      data_bytes += buffer->size() * SizeOf(buffer->type());
    }
  }
  const Graph graph = session.Load(description);
  const int64_t before = GetStatus(session.address()).device_bytes;
  const Executable executable = graph.Instantiate(arguments);
  const double microseconds = MedianOfRuns(
      [&] {
        prepare();
        session.Synchronize();
      },
      [&] { return executable.Replay().seconds * 1e6; });
  return {microseconds, (GetStatus(session.address()).device_bytes - before) / 0x1p20,
          data_bytes / 0x1p20};
}

// `must` holds against CUB alone.
template <typename T>
void AddRow(Run& run, const std::string& what, const Replays& replays, const std::vector<T>& answer,
            const Timed<T>& baseline, double must) {
  Require(answer == baseline.values, what + ": the answers differ");
  (run.gpu() ? run.report.further_targets : run.report.cpu_figures)
      .push_back({what, run.session.backend(), "µs", replays.microseconds,
                  run.gpu() ? "CUB" : "std:: on one thread", baseline.microseconds,
                  Limit{Limit::kAtMost, must}});
}

template <typename T>
void AddSort(Run& run, const std::string& keys, const Replays& replays,
             const std::vector<T>& answer, const Timed<T>& baseline, double must) {
  const std::string what = absl::StrCat("sorting ", Count(answer.size()), " keys, ", keys);
  AddRow(run, what, replays, answer, baseline, must);
  run.report.further_targets.push_back({"scratch memory for " + what, run.session.backend(), "MiB",
                                        replays.scratch_mib, "the data", replays.data_mib,
                                        Limit{Limit::kBelow, 3}});
}

void MeasureSorts(Run& run, size_t n) {
  const Session& session = run.session;
  const bool gpu = run.gpu();
  std::mt19937_64 random(n);
  std::normal_distribution<float> normal;
  std::vector<float> majors(n);
  std::vector<int64_t> minors(n);
  std::vector<Record> records(n);
  for (size_t i = 0; i < n; ++i) {
    records[i].major = majors[i] = normal(random);
    records[i].minor = minors[i] = random();
  }
  const Buffer major = session.Upload(majors), minor = session.Upload(minors);
  const auto reset = [&] {
    major.Write(majors);
    minor.Write(minors);
  };
  Replays replays = TimeReplays(session, kSortKey, {{"key", major}}, reset);
  AddSort(run, "f32", replays, major.Read<float>(), gpu ? CubSort(majors) : StdSort(majors), 1.1);

  const Timed<Record> baseline = gpu ? CubSort(records) : StdSort(records);
  replays = TimeReplays(session, kSortColumns, {{"major", major}, {"minor", minor}}, reset);
  std::vector<Record> sorted(n);
  std::ranges::transform(major.Read<float>(), minor.Read<int64_t>(), sorted.begin(),
                         [](float a, int64_t b) { return Record{a, b}; });
  AddSort(run, "(f32, i64) in two columns", replays, sorted, baseline, 2);

  static_assert(sizeof(Record) == 16 && offsetof(Record, minor) == 8);
  const View bytes(Type::kU8, records.data(), n * sizeof(Record));
  const Buffer rows = session.Upload(bytes, {n, sizeof(Record)});
  replays = TimeReplays(session, kSortRecords, {{"rows", rows}}, [&] { rows.Write(bytes); });
  rows.Read({Type::kU8, sorted.data(), bytes.size()});
  AddSort(run, "(f32, i64) in records", replays, sorted, baseline, 2);
}

void MeasureSums(Run& run, size_t n) {
  const Session& session = run.session;
  const bool gpu = run.gpu();
  // Small whole numbers, whose sums are exact in any order.
  std::vector<double> input(n);
  std::ranges::generate(input, [random = std::mt19937_64(n)]() mutable { return random() % 100; });
  const Buffer items = session.Upload(input);
  Buffer sums = session.Zeros<double>({n});
  Replays replays = TimeReplays(session, kScan, {{"items", items}, {"sums", sums}});
  AddRow(run, "a scan of " + Count(n) + " f64", replays, sums.Read<double>(),
         gpu ? CubScan(input) : StdScan(input), 1.5);

  const std::vector<size_t> sizes =
      gpu ? std::vector<size_t>{1, 2, 4, 8, 16, 32, 64, 256, 1 << 10, 1 << 12, 1 << 16, 1 << 20}
          : std::vector<size_t>{1, 8, 1 << 10, 1 << 20};
  for (const size_t size : sizes) {
    if (size > n) break;
    std::vector<int32_t> offsets(n / size + 1);
    for (size_t s = 0; s < offsets.size(); ++s) offsets[s] = s * size;
    const Buffer starts = session.Upload(offsets);
    const Timed<double> baseline =
        gpu ? CubSegmentedSum(input, offsets) : StdSegmentedSum(input, offsets);
    for (const bool guaranteed : {false, true}) {
      if (guaranteed && !gpu) continue;  // The CPU makes no use of it.
      sums = session.Zeros<double>({n / size});
      Arguments arguments = {{"items", items}, {"offsets", starts}, {"sums", sums}};
      if (guaranteed) arguments.push_back({"largest", size});
      replays = TimeReplays(session, SegmentedSum(guaranteed), arguments);
      AddRow(run,
             absl::StrCat("sums of segments of ", Count(size), guaranteed ? ", guaranteed" : ""),
             replays, sums.Read<double>(), baseline, guaranteed && size == 8 ? 0.2 : 1.1);
    }
  }
}

}  // namespace

void PrimitivesRows(Run& run) {
  const int usual = run.Size(run.gpu() ? 24 : 22, 6);
  const size_t n = size_t{1} << (run.options.log2_items < 0 ? usual : run.options.log2_items);
  MeasureSorts(run, n);
  MeasureSums(run, n);
}

}  // namespace reprise::bench

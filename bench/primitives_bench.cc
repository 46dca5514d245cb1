// Sort, scan and segmented_reduce through the daemon, beside CUB or the standard library.
#include <algorithm>
#include <cstddef>
#include <functional>
#include <random>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "absl/flags/flag.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "bench/benchmark_main.h"
#include "bench/primitives.h"

ABSL_FLAG(int, log2_items, 24, "every input has 2 to this power items");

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
  params { name: "largest" i64: 1 }
  buffers { name: "items" shape: "n" }
  buffers { name: "offsets" type: I32 shape: "m + 1" }
  buffers { name: "sums" shape: "m" }
  nodes { segmented_reduce { input: "items" offsets: "offsets" output: "sums" %s } })";

struct Replays {
  double microseconds;
  double scratch_ratio;  // the executable's own memory, against the buffers bound to it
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
  return {microseconds, (GetStatus(session.address()).device_bytes - before) / data_bytes};
}

// Throws unless the answers agree, since a wrong one's speed means nothing.
template <typename T>
void PrintRow(std::string_view name, const Replays& replays, const std::vector<T>& answer,
              const Timed<T>& baseline) {
  absl::PrintF("  %-38s %12.1f %12.1f %7.2f %8.2f\n", name, replays.microseconds,
               baseline.microseconds, replays.microseconds / baseline.microseconds,
               replays.scratch_ratio);
  if (answer != baseline.values)
    throw std::runtime_error(absl::StrCat(name, ": the answers differ"));
}

void MeasureSorts(const Session& session, bool gpu, size_t n) {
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
  PrintRow("sort, f32", replays, major.Read<float>(), gpu ? CubSort(majors) : StdSort(majors));

  const Timed<Record> baseline = gpu ? CubSort(records) : StdSort(records);
  replays = TimeReplays(session, kSortColumns, {{"major", major}, {"minor", minor}}, reset);
  std::vector<Record> sorted(n);
  std::ranges::transform(major.Read<float>(), minor.Read<int64_t>(), sorted.begin(),
                         [](float a, int64_t b) { return Record{a, b}; });
  PrintRow("sort, (f32, i64) in two columns", replays, sorted, baseline);

  static_assert(sizeof(Record) == 16 && offsetof(Record, minor) == 8);
  const View bytes(Type::kU8, records.data(), n * sizeof(Record));
  const Buffer rows = session.Upload(bytes, {n, sizeof(Record)});
  replays = TimeReplays(session, kSortRecords, {{"rows", rows}}, [&] { rows.Write(bytes); });
  rows.Read({Type::kU8, sorted.data(), bytes.size()});
  PrintRow("sort, (f32, i64) in records", replays, sorted, baseline);
}

void MeasureSums(const Session& session, bool gpu, size_t n) {
  // Small whole numbers, whose sums are exact in any order.
  std::vector<double> input(n);
  std::ranges::generate(input, [random = std::mt19937_64(n)]() mutable { return random() % 100; });
  const Buffer items = session.Upload(input);
  Buffer sums = session.Zeros<double>({n});
  Replays replays = TimeReplays(session, kScan, {{"items", items}, {"sums", sums}});
  PrintRow("scan, f64", replays, sums.Read<double>(), gpu ? CubScan(input) : StdScan(input));

  for (size_t size = 1; size <= std::min<size_t>(n, 1 << 20); size *= size < 1024 ? 2 : 4) {
    std::vector<int32_t> offsets(n / size + 1);
    for (size_t s = 0; s < offsets.size(); ++s) offsets[s] = s * size;
    const Buffer starts = session.Upload(offsets);
    const Timed<double> baseline =
        gpu ? CubSegmentedSum(input, offsets) : StdSegmentedSum(input, offsets);
    for (const bool guaranteed : {false, true}) {
      sums = session.Zeros<double>({n / size});
      replays = TimeReplays(
          session,
          absl::StrFormat(kSegmentedSum,
                          guaranteed ? "guarantees { max_segment_size: 'largest' }" : ""),
          {{"items", items}, {"offsets", starts}, {"sums", sums}, {"largest", size}});
      PrintRow(absl::StrCat("segments of ", size, guaranteed ? ", guaranteed" : ""), replays,
               sums.Read<double>(), baseline);
    }
  }
}

void Run(const Session& session, const Graph& /*cg*/) {
  const int log2_items = absl::GetFlag(FLAGS_log2_items);
  if (log2_items < 0 || log2_items > 30) throw std::invalid_argument("--log2_items takes 0 to 30");
  const size_t n = size_t{1} << log2_items;
  const bool gpu = session.backend() == "cuda";
  absl::PrintF("%d items; medians of %d runs; scratch memory is a multiple of the data.\n", n,
               kSolves);
  absl::PrintF("  %-38s %12s %12s %7s %8s\n", "", "Reprise, us", gpu ? "CUB, us" : "std::, us",
               "ratio", "scratch");
  MeasureSorts(session, gpu, n);
  MeasureSums(session, gpu, n);
  if (!gpu) absl::PrintF("\nThe GPU rows were not run.\n");
}

}  // namespace
}  // namespace reprise::bench

int main(int argc, char** argv) {
  return reprise::bench::BenchmarkMain(argc, argv, "times sort, scan and segmented_reduce",
                                       reprise::bench::Run);
}

// `sort` nodes.
#include <bit>
#include <limits>

#include "tests/e2e/language/sort_cases.h"
#include "tests/harness/harness.h"

namespace reprise::test {
namespace {

using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::ElementsAreArray;
using enum Type;

constexpr bool kDescending = true;
constexpr std::array kTypes = {kF64, kF32, kI32, kI64, kU32, kU64, kU8};
// CUB sorts up to 2,304 rows of 8 bytes, or 4,864 of 4, in one block, and more in passes of tiles.
constexpr std::array<size_t, 9> kSizes = {0, 1, 2, 33, 2304, 2305, 4864, 4865, 20011};

std::vector<uint32_t> BitsOf(const std::vector<float>& values) {
  std::vector<uint32_t> bits(values.size());
  std::ranges::transform(values, bits.begin(), [](float x) { return std::bit_cast<uint32_t>(x); });
  return bits;
}

class SortTest : public SessionTest {
 protected:
  static std::string NameOf(size_t index) { return "s" + std::to_string(index); }

  Graph LoadCases(const std::vector<SortCase>& cases) const {
    std::string description;
    for (size_t k = 0; k < cases.size(); ++k) description += cases[k].Describe(NameOf(k));
    return Load(description);
  }

  // Gives every case `rows` random rows, replays, and compares all columns byte for byte.
  void Check(const Executable& sorter, const std::vector<SortCase>& cases, size_t rows) {
    std::vector<SortCase::Table> inputs;
    for (size_t k = 0; k < cases.size(); ++k) {
      const SortCase::Table& table = inputs.emplace_back(cases[k].RandomTable(rows, random_));
      for (size_t c = 0; c < table.size(); ++c) {
        const Buffer column = sorter.GetBuffer(SortCase::ColumnName(NameOf(k), c));
        column.Write({column.type(), table[c].data(), table[c].size() / SizeOf(column.type())});
      }
    }
    ASSERT_EQ(sorter.Replay().reason, Reason::kCompleted);
    for (size_t k = 0; k < cases.size(); ++k) {
      const SortCase::Table expected = cases[k].Sorted(inputs[k], rows);
      for (size_t c = 0; c < expected.size(); ++c) {
        const Buffer column = sorter.GetBuffer(SortCase::ColumnName(NameOf(k), c));
        std::vector<uint8_t> bytes(expected[c].size());
        column.Read({column.type(), bytes.data(), column.size()});
        EXPECT_TRUE(bytes == expected[c]) << "column " << c << " of " << rows << " rows in\n"
                                          << cases[k].Describe(NameOf(k));
      }
    }
  }

  void CheckAllSizes(const std::vector<SortCase>& cases) {
    const Graph graph = LoadCases(cases);
    for (const size_t rows : kSizes) Check(Instantiate(graph, {{"n", rows}}), cases, rows);
  }

  std::mt19937_64 random_{20240};
};

TEST_F(SortTest, WorkedExamples) {
  const std::vector<SortCase> cases = {
      {{{kF32}, {kI64}, {kI32}}, {{0, kF32, kDescending}, {1, kI64, kDescending}}},
      {{{kF32}, {kI64}}, {{0, kF32, kDescending}, {1, kI64, kDescending}}, {{60, 68}}},
      {{{kI32}, {kI32}}, {{0, kI32, kDescending}}},
      {{{kF32}, {kI32}}, {{0, kF32, kDescending}}},
      {{{kF32}, {kI32}}, {{0, kF32}}},
  };
  std::string description;
  for (size_t k = 0; k < cases.size(); ++k) {
    description += cases[k].Describe(NameOf(k), "n" + std::to_string(k));
  }
  constexpr float kInf = std::numeric_limits<float>::infinity();
  constexpr float kNan = std::numeric_limits<float>::quiet_NaN();
  constexpr int64_t kBit60 = int64_t{1} << 60;
  const std::vector<float> special = {1, kNan, -0.0F, -kInf, 0, -kNan, kInf, 1};
  const std::vector<int32_t> places = {0, 1, 2, 3, 4, 5, 6, 7};
  const Executable sorter =
      Instantiate(description, {{"s0_0", Upload<float>({1.1F, 2.5F, -0.0F, 0, -2.5F, 3.7F})},
                                {"s0_1", Upload<int64_t>({2, 1, 4, 3, 5, 0})},
                                {"s0_2", Upload<int32_t>({2, 1, 4, 3, 5, 0})},
                                {"s1_0", Upload<float>({42.4F, 24.2F})},
                                {"s1_1", Upload<int64_t>({kBit60, 2 * kBit60})},
                                {"s2_0", Upload<int32_t>({8, 6, 7, 5, 3, 0, 9})},
                                {"s2_1", Upload<int32_t>({0, 1, 2, 3, 4, 5, 6})},
                                {"s3_0", Upload<float>(special)},
                                {"s3_1", Upload<int32_t>(places)},
                                {"s4_0", Upload<float>(special)},
                                {"s4_1", Upload<int32_t>(places)}});
  sorter.Replay();

  EXPECT_EQ(BitsOf(Read<float>(sorter, "s0_0")), BitsOf({3.7F, 2.5F, 1.1F, -0.0F, 0, -2.5F}));
  EXPECT_THAT(Read<int64_t>(sorter, "s0_1"), ElementsAre(0, 1, 2, 4, 3, 5));
  EXPECT_THAT(Read<int32_t>(sorter, "s0_2"), ElementsAre(0, 1, 2, 4, 3, 5));
  EXPECT_THAT(Read<float>(sorter, "s1_0"), ElementsAre(24.2F, 42.4F));
  EXPECT_THAT(Read<int64_t>(sorter, "s1_1"), ElementsAre(2 * kBit60, kBit60));
  EXPECT_THAT(Read<int32_t>(sorter, "s2_0"), ElementsAre(9, 8, 7, 6, 5, 3, 0));
  EXPECT_THAT(Read<int32_t>(sorter, "s2_1"), ElementsAre(6, 0, 2, 1, 3, 4, 5));
  EXPECT_EQ(BitsOf(Read<float>(sorter, "s3_0")),
            BitsOf({kNan, kInf, 1, 1, -0.0F, 0, -kInf, -kNan}));
  EXPECT_THAT(Read<int32_t>(sorter, "s3_1"), ElementsAre(1, 6, 0, 7, 2, 4, 3, 5));
  EXPECT_THAT(Read<int32_t>(sorter, "s4_1"), ElementsAre(5, 3, 2, 4, 0, 7, 6, 1));
}

TEST_F(SortTest, OneKeyOfEveryTypeAndOrder) {
  std::vector<SortCase> cases;
  for (const Type type : kTypes) {
    cases.push_back({{{type}}, {{0, type}}});
    cases.push_back({{{type}}, {{0, type, kDescending}}});
    // Between them, types of one kind take both orders with both sizes of value.
    cases.push_back({{{type}, {kI32}}, {{0, type, SizeOf(type) == 4}}});
    cases.push_back({{{kF64}, {type}}, {{1, type, SizeOf(type) != 4}}});
  }
  CheckAllSizes(cases);
}

TEST_F(SortTest, ColumnsAndBitRanges) {
  SortCase bytes = {{}, {}, {{3, 77}}};
  for (size_t c = 0; c < 10; ++c) {
    bytes.columns.push_back({kU8});
    bytes.keys.push_back({c, kU8, c % 3 == 0});
  }
  CheckAllSizes({
      {{{kI32}, {kF64, 3}, {kF32, 4}, {kU8}, {kU8, 0}}, {{0, kI32}}},
      {{{kF32}, {kI64}}, {{0, kF32, kDescending}, {1, kI64}}},
      {{{kU32}, {kF32}}, {{0, kU32}, {1, kF32, kDescending}}},
      {{{kU8}, {kF64}, {kI64}, {kU32}}, {{0, kU8, kDescending}, {1, kF64}, {2, kI64}}},
      {{{kF32}, {kI64}, {kI32}}, {{0, kF32}, {1, kI64, kDescending}}, {{60, 68}}},
      {{{kU32}, {kI32}}, {{0, kU32}}, {{0, 20}}},
      {{{kI64}, {kI64}}, {{0, kI64, kDescending}}, {{47, 64}}},
      {{{kI32}}, {{0, kI32, kDescending}}, {{5, 9}}},
      // The two zeros must tie, as +0.0, in any of their bits.
      {{{kF32}}, {{0, kF32, kDescending}}, {{0, 8}}},
      {{{kF64}, {kI32}}, {{0, kF64}}, {{63, 64}}},
      {{{kI32}, {kI32}}, {{0, kI32}}, {{7, 7}}},
      bytes,
  });
}

TEST_F(SortTest, FieldsOfRecords) {
  std::vector<SortCase> cases = {
      {{{kU8, 16}}, {{0, kF32, kDescending, 0}, {0, kI64, kDescending, 8}}},
      {{{kU8, 12}, {kI32}}, {{0, kF32, false, 0}, {0, kI64, false, 4}}},
      {{{kU8, 8}, {kU8, 4}}, {{0, kF64, kDescending}}},
      {{{kU8, 8}}, {{0, kU32, false, 4}}},
  };
  // Fields anywhere in rows of any length, which may overlap.
  while (cases.size() < 12) {
    const int width = 8 + random_() % 20;
    SortCase made = {{{kU8, width}, {kTypes[random_() % kTypes.size()]}}, {}};
    int bits = 0;
    for (int keys = 1 + random_() % 3; keys > 0; --keys) {
      const Type type = kTypes[random_() % kTypes.size()];
      made.keys.push_back({0, type, random_() % 2 == 0, random_() % (width - SizeOf(type) + 1)});
      bits += 8 * SizeOf(type);
    }
    if (cases.size() % 2 == 0) {
      const int begin = random_() % bits;
      made.range = {begin, begin + 1 + static_cast<int>(random_() % (bits - begin))};
    }
    cases.push_back(made);
  }
  CheckAllSizes(cases);
}

TEST_F(SortTest, RunsOnEveryPassOfALoop) {
  const Graph graph = Load(R"(
    buffers { name: "key" type: I64 shape: "n" }
    buffers { name: "id" type: I64 shape: "n" }
    buffers { name: "odd" type: I64 shape: "n" }
    nodes { compute: "id[i] = i" }
    nodes { loop {
      nodes { compute: "key = (id * 37 + iteration * id * id) % 101" }
      nodes { sort { keys { buffer: "key" } values: "id" } }
      nodes { compute: "odd = id % 2" }
      nodes { sort { keys { buffer: "odd" order: DESCENDING } values: "id" values: "key" } }
      max_iterations: "5"
    } })");
  for (const int rows : {33, 5000}) {
    std::vector<int64_t> ids(rows);
    std::iota(ids.begin(), ids.end(), 0);
    for (int pass = 0; pass < 5; ++pass) {
      std::ranges::stable_sort(ids, {},
                               [&](int64_t id) { return (id * 37 + pass * id * id) % 101; });
      std::ranges::stable_partition(ids, [](int64_t id) { return id % 2 == 1; });
    }
    const Executable sorter = Instantiate(graph, {{"n", rows}});
    for (int replay = 0; replay < 2; ++replay) {
      EXPECT_EQ(sorter.Replay().iterations, 5);
      EXPECT_THAT(Read<int64_t>(sorter, "id"), ElementsAreArray(ids));
    }
  }
}

TEST_F(SortTest, FollowsUpdates) {
  std::vector<SortCase> cases = {
      {{{kF32}, {kI32}}, {{0, kF32}}},
      {{{kF32}, {kI64}}, {{0, kF32}, {1, kI64}}},
  };
  const Executable sorter = Instantiate(LoadCases(cases), {{"n", 100}});
  Check(sorter, cases, 100);

  EXPECT_EQ(sorter.UpdateAndWait({{"n", 1000}}).path, UpdatePath::kInPlace);
  Check(sorter, cases, 1000);
  // On a GPU, more rows than one block sorts take more nodes.
  EXPECT_EQ(sorter.UpdateAndWait({{"n", 9000}}).path,
            DaemonBackend() == "cuda" ? UpdatePath::kRebuilt : UpdatePath::kInPlace);
  Check(sorter, cases, 9000);
  for (const size_t rows : {0, 12000, 1, 50}) {
    sorter.Update({{"n", rows}});
    Check(sorter, cases, rows);
  }

  cases[0].keys[0].descending = true;
  cases[1].range = {40, 90};
  sorter.Update(LoadCases(cases), {});
  Check(sorter, cases, 50);
}

TEST_F(SortTest, ScratchStaysUnderThreeTimesTheData) {
  constexpr int64_t kRows = 100'000;
  const Daemon daemon;
  session_ = daemon.Open();
  std::vector<Executable> kept;
  for (const SortCase& sort : std::vector<SortCase>{
           {{{kF32}, {kI32}}, {{0, kF32}}},
           {{{kF32}, {kI32}}, {{0, kF32}, {1, kI32}}},
           {{{kF32}, {kI64}}, {{0, kF32}, {1, kI64}}},
           {{{kU8}, {kF64}}, {{0, kU8}, {1, kF64}}},
           {{{kI32}, {kF64, 16}}, {{0, kI32}}},
       }) {
    const int64_t data = kRows * (sort.columns[0].row_bytes() + sort.columns[1].row_bytes());
    const int64_t before = daemon.Status().device_bytes;
    kept.push_back(Instantiate(LoadCases({sort}), {{"n", kRows}}));
    EXPECT_LT(daemon.Status().device_bytes - before - data, 3 * data) << sort.Describe("s");
  }
}

TEST_F(SortTest, RefusesAFieldOutsideItsRow) {
  const SortCase sort = {{{kU8, 11}}, {{0, kI64, false, 4}}};
  EXPECT_THAT([&] { Load(sort.Describe("order")); },
              AllOf(Fails(Code::kInvalidArgument, "node \"order\""), Fails("outside")));

  const Graph graph = Load(R"(
    buffers { name: "rows" type: U8 shape: "n" shape: "width" }
    nodes { name: "order" sort { keys { buffer: "rows" type: I64 byte_offset: 4 } } })");
  EXPECT_THAT(([&] { Instantiate(graph, {{"n", 3}, {"width", 11}}); }),
              AllOf(Fails(Code::kInvalidArgument, "node \"order\""), Fails("outside")));
}

TEST_F(SortTest, RefusesABadBitRange) {
  SortCase sort = {{{kF32}, {kI64}}, {{0, kF32}, {1, kI64}}, {{60, 97}}};
  const auto load = [&] { Load(sort.Describe("order")); };
  EXPECT_THAT(load, AllOf(Fails(Code::kInvalidArgument, "node \"order\""),
                          Fails("[60, 97) is outside the 96 bits")));
  sort.range = {9, 8};
  EXPECT_THAT(load, AllOf(Fails(Code::kInvalidArgument, "node \"order\""), Fails("backwards")));
}

}  // namespace
}  // namespace reprise::test

// The client library through a real daemon: buffers, descriptions and deferred failures.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <span>
#include <string>
#include <variant>
#include <vector>

#include "tests/harness/harness.h"

namespace reprise::test {
namespace {

using ::testing::Each;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

constexpr char kProduct[] = R"(
  buffers { name: "A" shape: ["m", "n"] sparse: true }
  buffers { name: "x" shape: "n" }
  buffers { name: "y" shape: "m" }
  nodes { compute: "y = A @ x" })";

class ClientTest : public SessionTest {
 protected:
  template <typename T>
  void ExpectRoundTrip(Type type) const {
    const std::vector<T> values = {1, 2, 3, 4, 5, 250};
    const Buffer buffer = session_.Upload(values, {1, 2, 1, 3});
    EXPECT_EQ(buffer.type(), type);
    EXPECT_THAT(buffer.shape(), ElementsAre(1, 2, 1, 3));
    EXPECT_EQ(buffer.Read<T>(), values);
  }

  // Uploads [[1, 0, 2], [0, 3, 0]].
  template <typename Offset, typename Column>
  void ExpectIndices(int base) const {
    std::vector<Offset> offsets = {0, 2, 3};
    std::vector<Column> columns = {0, 2, 1};
    for (Offset& offset : offsets) offset += base;
    for (Column& column : columns) column += base;
    const Buffer a = session_.Upload(Csr{2, 3, offsets, columns, std::vector{1.0, 2.0, 3.0}, base});
    const Matrix back = a.ReadCsr<double>();
    EXPECT_THAT(back.row_offsets, ElementsAre(0, 2, 3));
    EXPECT_THAT(back.columns, ElementsAre(0, 2, 1));
    const Executable product = Instantiate(kProduct, {{"A", a}, {"x", Upload({1, 10, 100})}});
    product.Replay();
    EXPECT_THAT(Read(product, "y"), ElementsAre(201, 30));
  }

  // Uploads a 2 by 3 matrix.
  auto Uploading(const std::vector<int>& offsets, const std::vector<int>& columns, size_t values,
                 int base = 0) const {
    return [=, this] {
      session_.Upload(Csr{2, 3, offsets, columns, std::vector<double>(values), base});
    };
  }
};

TEST_F(ClientTest, EveryTypeComesBackAsItWent) {
  ExpectRoundTrip<double>(Type::kF64);
  ExpectRoundTrip<float>(Type::kF32);
  ExpectRoundTrip<int32_t>(Type::kI32);
  ExpectRoundTrip<int64_t>(Type::kI64);
  ExpectRoundTrip<uint32_t>(Type::kU32);
  ExpectRoundTrip<uint64_t>(Type::kU64);
  ExpectRoundTrip<uint8_t>(Type::kU8);
}

TEST_F(ClientTest, ScalarsAndEmptyArrays) {
  EXPECT_THAT(session_.Zeros<float>({}).Read<float>(), ElementsAre(0));
  EXPECT_THAT(Upload({7}, {}).Read<double>(), ElementsAre(7));
  EXPECT_THAT(Upload({}, {3, 0}).Read<double>(), IsEmpty());
  EXPECT_THAT(session_.Upload(Poisson1d(0)).ReadCsr<double>().row_offsets, ElementsAre(0));
}

TEST_F(ClientTest, WriteHasCopiedAllItsChunksWhenItReturns) {
  std::vector<int32_t> expected(1'000'003);
  std::iota(expected.begin(), expected.end(), 0);
  const Buffer buffer = session_.Zeros<int32_t>({expected.size()});
  std::vector<int32_t> source = expected;
  buffer.Write(source);
  std::ranges::fill(source, -1);
  EXPECT_TRUE(buffer.Read<int32_t>() == expected);
}

TEST_F(ClientTest, ABufferOver2GiB) {
  if (BackendUnderTest() == "sim") GTEST_SKIP() << "the simulated device is too small";
  std::vector<uint32_t> values((size_t{1} << 29) + 1001);
  std::iota(values.begin(), values.end(), 0U);
  const Buffer buffer = session_.Upload(values);
  const uint32_t last = values.back();
  buffer.CopyRowsFrom(0, buffer, last, 1);

  std::vector<uint32_t> tail(2);
  buffer.ReadRows(last - 1, tail);
  EXPECT_THAT(tail, ElementsAre(last - 1, last));
  std::ranges::fill(values, 0);
  buffer.Read(values);
  EXPECT_EQ(values[0], last);
  uint32_t right = 1;
  while (right <= last && values[right] == right) ++right;
  EXPECT_EQ(right, last + 1);
}

TEST_F(ClientTest, RangesOfRows) {
  const Buffer buffer = session_.Zeros<double>({4, 2});
  buffer.WriteRows(1, std::vector{1.0, 2.0, 3.0, 4.0});
  EXPECT_THAT(buffer.Read<double>(), ElementsAre(0, 0, 1, 2, 3, 4, 0, 0));
  std::vector<double> rows(6, -1);
  buffer.ReadRows(2, std::span(rows).first(4));
  EXPECT_THAT(rows, ElementsAre(3, 4, 0, 0, -1, -1));
}

TEST_F(ClientTest, ArraysThatDoNotFitAreRefusedAtOnce) {
  const Buffer buffer = session_.Zeros<double>({4, 2});
  std::vector<double> three(3);
  std::vector<double> four(4);
  EXPECT_THAT([&] { buffer.Write(three); }, Fails("has 3 elements, but the buffer has 8"));
  EXPECT_THAT([&] { buffer.Read(three); }, Fails("has 3 elements, but the buffer has 8"));
  EXPECT_THAT([&] { buffer.Read<float>(); }, Fails("holds F32, but the buffer holds F64"));
  EXPECT_THAT([&] { buffer.WriteRows(0, three); }, Fails("not whole rows of 2"));
  EXPECT_THAT([&] { buffer.WriteRows(3, four); }, Fails(Code::kOutOfRange, "2 rows from row 3"));
  EXPECT_THAT([&] { buffer.ReadRows(-1, four); }, Fails(Code::kOutOfRange, "from row -1"));
  EXPECT_THAT([&] { buffer.ReadCsr<double>(); }, Fails("dense"));
  EXPECT_THAT([&] { session_.Upload(three, {2, 2}); }, Fails("the shape [2, 2]"));
  EXPECT_THAT([&] { session_.Zeros<double>({-1}); }, Fails("negative"));
  EXPECT_THAT([&] { session_.Zeros<double>({1, 1, 1, 1, 1, 1, 1, 1, 1}); },
              Fails("at most 8 axes"));
  EXPECT_THROW(session_.Zeros<double>({int64_t{1} << 40, int64_t{1} << 40}), Error);
  EXPECT_THAT(buffer.Read<double>(), Each(0));
}

TEST_F(ClientTest, CopiesOnTheDevice) {
  const Buffer source = Upload({1, 2, 3, 4, 5, 6}, {3, 2});
  const Buffer target = session_.Zeros<double>({3, 2});
  target.CopyRowsFrom(0, source, 1, 2);
  EXPECT_THAT(target.Read<double>(), ElementsAre(3, 4, 5, 6, 0, 0));
  target.CopyFrom(source);
  EXPECT_EQ(target.Read<double>(), source.Read<double>());

  EXPECT_THAT([&] { target.CopyFrom(Upload({1})); }, Fails("cannot copy 1 elements onto 6"));
  EXPECT_THAT([&] { target.CopyFrom(session_.Zeros<int64_t>({6})); }, Fails("holds I64"));
  target.CopyRowsFrom(0, target, 1, 2);
  EXPECT_THAT([&] { session_.Synchronize(); }, Fails(Code::kInvalidArgument, "overlap"));
}

TEST_F(ClientTest, IndicesOfEveryWidthAndBase) {
  for (const int base : {0, 1}) {
    ExpectIndices<int32_t, int32_t>(base);
    ExpectIndices<int64_t, int64_t>(base);
    ExpectIndices<int64_t, int32_t>(base);
    ExpectIndices<size_t, uint32_t>(base);
  }
}

TEST_F(ClientTest, APatternOfManyChunksIsWidenedOnTheWay) {
  const Matrix matrix = Poisson1d(100'000);
  const std::vector<int32_t> columns(matrix.columns.begin(), matrix.columns.end());
  const Matrix back =
      session_.Upload(Csr{matrix.rows, matrix.cols, matrix.row_offsets, columns, matrix.values})
          .ReadCsr<double>();
  EXPECT_TRUE(back.row_offsets == matrix.row_offsets);
  EXPECT_TRUE(back.columns == matrix.columns);
  EXPECT_TRUE(back.values == matrix.values);
}

TEST_F(ClientTest, NewValuesFollowTheOrderOfTheUpload) {
  const Buffer a = session_.Upload(Matrix{1, 3, {0, 3}, {2, 0, 2}, {0, 0, 0}});
  const Executable product = Instantiate(kProduct, {{"A", a}, {"x", Upload({1, 10, 100})}});
  a.Write(std::vector{1.0, 2.0, 4.0});
  EXPECT_EQ(product.Replay().instantiations, 1);
  EXPECT_THAT(Read(product, "y"), ElementsAre(502));
}

TEST_F(ClientTest, MalformedMatricesAreRefusedWithTheCause) {
  const Code invalid = Code::kInvalidArgument;
  EXPECT_THAT(Uploading({0, 1}, {0}, 1), Fails(invalid, "2 rows needs 3 row offsets, not 2"));
  EXPECT_THAT(Uploading({0, 1, 2}, {0, 1}, 3), Fails(invalid, "2 column indices but 3 values"));
  EXPECT_THAT(Uploading({0, 1, 2}, {0, 1}, 2, 2), Fails(invalid, "index_base is 2"));
  EXPECT_THAT(Uploading({0, 1, 2}, {0, 7}, 2), Fails(invalid, "7"));
  EXPECT_THAT(Uploading({0, 1, 2}, {0, -5}, 2), Fails(invalid, "-5"));
  EXPECT_THAT(Uploading({1, 2, 3}, {0, 1}, 2, 1), Fails(invalid, "column"));
  EXPECT_THAT(Uploading({1, 1, 2}, {0, 1}, 2), Fails(invalid, "offset"));
  EXPECT_THAT(Uploading({0, 3, 2}, {0, 1}, 2), Fails(invalid, "offset"));
  EXPECT_THAT(Uploading({0, 1, 9}, {0, 1}, 2), Fails(invalid, "9"));
  EXPECT_NO_THROW(Uploading({0, 1, 2}, {0, 1}, 2)());
}

TEST_F(ClientTest, AFailedWriteIsReportedByTheNextCallThatWaits) {
  const Buffer kept = Upload({1});
  const Buffer stale = Upload({1});
  stale.Destroy();
  stale.Write(std::vector{2.0});
  kept.Write(std::vector{2.0});
  EXPECT_THAT([&] { kept.Read<double>(); }, Fails(Code::kNotFound));
  EXPECT_THAT(kept.Read<double>(), ElementsAre(1));
}

TEST_F(ClientTest, AReplayDoesNotRunAfterAFailedUpdate) {
  const Executable add = Instantiate(kAdd);
  add.Update({{"stride", 5}});
  EXPECT_THAT([&] { add.Replay(); }, Fails("stride"));
  EXPECT_THAT(Read(add, "total"), ElementsAre(0));
  EXPECT_EQ(add.UpdateAndWait({{"step", 5}}).path, UpdatePath::kInPlace);
  add.Replay();
  EXPECT_THAT(Read(add, "total"), ElementsAre(5));
}

TEST_F(ClientTest, ObjectsOfAnotherDaemonAreNotFound) {
  const Daemon daemon;
  const Session other = daemon.Open();
  const Buffer foreign = other.Zeros<double>({});
  const Executable add = Instantiate(kAdd);
  std::vector<double> value(1);
  const auto not_found = Fails(Code::kNotFound, "another session");
  EXPECT_THAT([&] { Instantiate(kAdd, {{"total", foreign}}); }, not_found);
  EXPECT_THAT([&] { add.Update(other.Load(kAdd), {}); }, not_found);
  EXPECT_THAT([&] { add.Replay({.read = {{foreign, value}}}); }, not_found);
  EXPECT_THAT([&] { add.GetBuffer("total").CopyFrom(foreign); }, not_found);
}

TEST_F(ClientTest, ANameThatIsNotUtf8DoesNotEndTheSession) {
  const Executable add = Instantiate(kAdd);
  EXPECT_THAT([&] { add.Update({{"\xff", 1}}); }, Fails(Code::kInvalidArgument, "UTF-8"));
  EXPECT_TRUE(add.Replay().ok());
}

TEST_F(ClientTest, LoadsEveryFormat) {
  const Scratch scratch;
  for (const std::string& file : {
           scratch.Write("g.txtpb", "buffers { name: 'c' } nodes { compute: 'c = 7' }"),
           scratch.Write("g.json",
                         R"({"buffers": [{"name": "c"}], "nodes": [{"compute": "c = 7"}]})"),
           scratch.Write("g.binpb", "\032\003\012\001c\052\007\032\005c = 7"),
       }) {
    const Executable seven = Instantiate(session_.LoadFile(file));
    seven.Replay();
    EXPECT_THAT(Read(seven, "c"), ElementsAre(7)) << file;
  }
}

TEST_F(ClientTest, ErrorsInDescriptionsNameTheFileAndLine) {
  const Scratch scratch;
  const auto loading = [&](const std::string& name, const std::string& contents) {
    return [this, file = scratch.Write(name, contents)] { session_.LoadFile(file); };
  };
  const Code invalid = Code::kInvalidArgument;
  EXPECT_THAT(loading("g.txtpb", "\nnodez {}"), Fails(invalid, "g.txtpb:2: "));
  EXPECT_THAT(loading("g.txtpb", "buffers { name: 'c' }\n\nnodes { compute: 'c = d' }"),
              Fails(invalid, "g.txtpb:3: "));
  EXPECT_THAT(loading("g.json", "{\n\"nodez\": []}"), Fails(invalid, "g.json:2: "));
  EXPECT_THAT(loading("g.binpb", "\x2a\x7f"), Fails(invalid, "g.binpb: not a reprise.v1.Graph"));
  EXPECT_THAT(loading("g.yaml", ""), Fails(invalid, ".txtpb, .json or .binpb"));
  EXPECT_THAT([&] { session_.LoadFile(scratch.Path("no.txtpb")); },
              Fails(Code::kNotFound, "no.txtpb"));
}

TEST_F(ClientTest, AGraphTellsWhatItTakesAndHowItWouldRun) {
  const Graph cg = LoadExample("cg.txtpb");
  const Signature signature = cg.signature();
  EXPECT_EQ(signature.name, "cg");
  EXPECT_EQ(std::get<double>(signature.FindParam("rtol")->default_value), 1e-8);
  EXPECT_EQ(std::get<int64_t>(signature.FindParam("max_iterations")->default_value), 100000);
  EXPECT_THAT(signature.FindBuffer("A")->shape, ElementsAre("n", "n"));
  EXPECT_TRUE(signature.FindBuffer("A")->sparse);
  EXPECT_FALSE(signature.FindBuffer("b")->written);
  EXPECT_TRUE(signature.FindBuffer("x")->written);
  EXPECT_EQ(signature.FindBuffer("r"), nullptr);

  const Explanation plan = cg.Explain();
  EXPECT_THAT(plan.text, HasSubstr("solve"));
  EXPECT_THAT(plan.dot, HasSubstr("digraph"));
  EXPECT_THAT(plan.json, ::testing::StartsWith("{"));
}

}  // namespace
}  // namespace reprise::test

#include "tests/oracle/node_maker.h"

#include <algorithm>
#include <stdexcept>
#include <utility>

#include "tests/oracle/array_maker.h"
#include "tests/oracle/block_maker.h"
#include "tests/oracle/build.h"
#include "tests/oracle/statement_maker.h"

namespace reprise::oracle {
namespace {

using Role = Variable::Role;

Node ComputeNode(std::vector<Statement> statements) {
  return {.statements = std::move(statements)};
}
Node SortNode(Sort sort) { return {.kind = Node::Kind::kSort, .sort = std::move(sort)}; }
Node ScanNode(Combine scan) { return {.kind = Node::Kind::kScan, .combine = std::move(scan)}; }

}  // namespace

NodeMaker::Form NodeMaker::AnyForm(Random& random, bool may_sort) {
  const int64_t choice = random.Between(0, may_sort ? 21 : 19);
  const auto one_of = [&](int forms) { return static_cast<int>(random.Between(0, forms - 1)); };
  if (choice < 5) return {Topic::kComputedValue, one_of(ArrayMaker::kValueForms)};
  if (choice < 10) return {Topic::kInPlace, one_of(ArrayMaker::kInPlaceForms)};
  if (choice < 12) return {Topic::kEntries, one_of(ArrayMaker::kEntryForms + (may_sort ? 2 : 1))};
  if (choice < 16) return {Topic::kBlock, 0};
  return {choice < 18 ? Topic::kScan : choice < 20 ? Topic::kSegments : Topic::kSort, 0};
}

NodeMaker::Nodes NodeMaker::Any(Form form) {
  ArrayMaker arrays(random_, program_, scope_);
  switch (form.topic) {
    case Topic::kComputedValue:
      return {ComputeNode(arrays.ComputedValue(form.variant))};
    case Topic::kInPlace:
      return {ComputeNode(arrays.InPlace(form.variant))};
    case Topic::kEntries:
      return ChangeEntries(form.variant);
    case Topic::kBlock:
      return {ComputeNode({ProposeBlock(random_, program_, scope_)})};
    case Topic::kSort:
      return AnySort();
    case Topic::kScan:
      return AnyScan();
    case Topic::kSegments:
      return AnySegments();
  }
  throw std::logic_error("unknown topic");
}

Variable NodeMaker::AnySparse() {
  return maker_.Pick([](const Variable& v) { return v.role == Role::kSparse; });
}

Variable NodeMaker::Input(Nodes& nodes, bool only_n) {
  Variable vector = maker_.Pick([&](const Variable& v) {
    return v.shape.size() == 1 && v.type != Type::kTruth && (!only_n || v.shape[0] == Axis::kN);
  });
  if (random_.Percent(70)) return vector;
  const Expr value = maker_.Number(FamilyOf(vector.type), vector.shape, 1);
  Variable temporary = Declare(program_, Role::kTemporary, value->type, value->shape);
  nodes.push_back(ComputeNode({Assign(Read(temporary), value)}));
  return temporary;
}

Variable NodeMaker::Output(const Expr& input, Axis axis) {
  const auto fits = [&](const Variable& v) {
    return IsWritable(v) && v.shape == Shape{axis} && v.type == input->type;
  };
  if (random_.Percent(35) && maker_.CanPick(fits)) return maker_.Pick(fits);
  const Type type =
      random_.OneOf({input->type, SumType(input->type), SumType(input->type), Type::kF64});
  return Declare(program_, random_.OneOf({Role::kBuffer, Role::kOutput}), type, {axis});
}

// Products come after the change, or also before it, where they are of the last pass's entries.
NodeMaker::Nodes NodeMaker::ChangeEntries(int variant) {
  const Variable matrix = AnySparse();
  const Expr data = Entries(matrix);
  ArrayMaker arrays(random_, program_, scope_);
  Nodes nodes;
  if (random_.Percent(25)) nodes.push_back(ComputeNode(arrays.ObserveProducts(matrix)));
  if (variant < ArrayMaker::kEntryForms) {
    nodes.push_back(ComputeNode(arrays.WriteEntries(matrix, variant)));
  } else if (variant == ArrayMaker::kEntryForms) {
    nodes.push_back(ScanNode({.op = Op::kSum, .input = data, .output = data}));
    nodes.push_back(ComputeNode({Assign(data, Tame(data))}));
  } else {
    nodes.push_back(SortNode({.keys = {{data, random_.Percent(50)}}}));
  }
  nodes.push_back(ComputeNode(arrays.ObserveProducts(matrix)));
  return nodes;
}

// Keys have few distinct values, so the values show whether it is stable.
NodeMaker::Nodes NodeMaker::AnySort() {
  const Axis axis = random_.OneOf({Axis::kN, Axis::kN, Axis::kN, Axis::kK});
  std::vector<int> taken;
  const auto take = [&](size_t most_axes) {
    const Variable column = maker_.Pick([&](const Variable& v) {
      return (IsWritable(v) || v.role == Role::kExtreme) && !v.shape.empty() &&
             v.shape[0] == axis && v.shape.size() <= most_axes &&
             std::ranges::count(taken, v.id) == 0;
    });
    taken.push_back(column.id);
    return Read(column);
  };
  Sort sort;
  int bits = 0;
  bool integers = true;
  for (int64_t keys = random_.OneOf({1, 1, 2}); keys > 0; --keys) {
    sort.keys.push_back({take(1), random_.Percent(40)});
    bits += Bits(sort.keys.back().array->type);
    integers &= !IsFloat(sort.keys.back().array->type);
  }
  for (int64_t values = random_.OneOf({0, 1, 1, 2}); values > 0; --values)
    sort.values.push_back(take(3));
  if (integers && random_.Percent(50)) {
    sort.begin_bit = random_.Between(0, 2);
    sort.end_bit = random_.OneOf({3, bits - 1, bits});
  }
  return {SortNode(std::move(sort))};
}

NodeMaker::Nodes NodeMaker::AnyScan() {
  Nodes nodes;
  const Variable input = Input(nodes, /*only_n=*/random_.Percent(60));
  const Variable output =
      IsWritable(input) && random_.Percent(35) ? input : Output(Read(input), input.shape[0]);
  nodes.push_back(ScanNode({.op = AnyOp(),
                            .input = Read(input),
                            .output = Read(output),
                            .exclusive = random_.Percent(40)}));
  if (IsWritable(output) && random_.Percent(60)) {
    nodes.push_back(ComputeNode(
        {Observe(program_, scope_, Read(output)), Assign(Read(output), Tame(Read(output)))}));
  }
  return nodes;
}

NodeMaker::Nodes NodeMaker::AnySegments() {
  Nodes nodes;
  Combine reduce = {.op = AnyOp()};
  Axis segments = random_.OneOf({Axis::kN, Axis::kK, Axis::kK});
  const Expr i = IndexName(0), n = Length(Axis::kN);
  if (random_.Percent(30)) {
    const Variable matrix = AnySparse();
    segments = matrix.shape[0];
    reduce.input = random_.Percent(80) ? Entries(matrix) : Columns(matrix);
    reduce.offsets = RowOffsets(matrix);
  } else {
    reduce.input = Read(Input(nodes, /*only_n=*/true));
    const Type type = random_.OneOf({Type::kI32, Type::kI64, Type::kU32});
    const Expr offsets = reduce.offsets =
        Read(Declare(program_, Role::kBuffer, type, {BordersOf(segments)}));
    if (random_.Percent(50)) {  // Each is longer than the one before.
      const Expr parts = Length(BordersOf(segments));
      nodes.push_back(ComputeNode(
          {Assign(At(offsets, {i}), Binary(Op::kFloorDivide, i * i * n, parts * parts))}));
    } else {
      nodes.push_back(ComputeNode({Assign(offsets, Tame(offsets, segments == Axis::kN ? 3 : 13))}));
      nodes.push_back(
          ScanNode({.input = offsets, .output = offsets, .exclusive = random_.Percent(50)}));
      nodes.push_back(ComputeNode({Assign(offsets, Binary(Op::kMinimum, offsets, n))}));
    }
  }
  const Expr length =
      Cast(Type::kI64, At(reduce.offsets, {i + Integer(1)}) - At(reduce.offsets, {i}));
  const Expr longest =
      Binary(Op::kMaximum, Reduce(Op::kMax, length, i->id, UpTo(Length(segments))), Integer(0));
  reduce.max_segment_size =
      random_.OneOf<Expr>({nullptr, nullptr, Integer(2), Integer(12), Integer(60), n, longest});
  reduce.output = Read(Output(reduce.input, segments));
  nodes.push_back({.kind = Node::Kind::kSegmentedReduce, .combine = std::move(reduce)});
  return nodes;
}

}  // namespace reprise::oracle

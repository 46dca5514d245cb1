#include "tests/oracle/node_runner.h"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <limits>
#include <numeric>
#include <set>
#include <vector>

#include "tests/oracle/evaluator.h"
#include "tests/oracle/reducer.h"

namespace reprise::oracle {
namespace {

// For each key and row, a number that orders the rows.
std::vector<std::vector<Value>> Ranks(const Program& program, const Sort& sort,
                                      const State& state) {
  int above = 0;
  for (const Sort::Key& key : sort.keys) above += Bits(key.array->type);
  const int end_bit = sort.end_bit.value_or(above);

  std::vector<std::vector<Value>> ranks;
  for (const auto& [array, descending] : sort.keys) {
    const int bits = Bits(array->type), below = above -= bits;
    const int low = std::clamp(sort.begin_bit - below, 0, bits),
              high = std::clamp(end_bit - below, 0, bits);
    Require(!IsFloat(array->type) || high - low == bits, "some bits of a float");
    for (Value& rank : ranks.emplace_back(state.arrays[array->id].values)) {
      if (!IsFloat(array->type)) {
        const Value lowest_bits = std::fmod(rank - Lowest(array->type), std::ldexp(Value{1}, high));
        rank = std::floor(std::ldexp(lowest_bits, -low));
      } else if (std::isnan(rank)) {
        Require(program.variables[array->id].role == Variable::Role::kExtreme,
                "the sign of a computed NaN decides");
        rank = std::numeric_limits<Value>::infinity();
      } else if (std::isinf(rank)) {
        rank = std::copysign(std::numeric_limits<Value>::max(), rank);
      }
      if (descending) rank = -rank;
    }
  }
  return ranks;
}

// A minimum or a maximum has the identity of the output's type.
Reducer ReducerFor(const Combine& combine) {
  return {combine.op, combine.op == Op::kSum ? SumType(combine.input->type) : combine.output->type};
}

std::vector<Value> InputOf(const Combine& combine, const State& state) {
  std::vector<Value> items = Evaluator(state).All(*combine.input);
  if (combine.op == Op::kSum) return items;
  for (Value& item : items) item = Convert(item, combine.output->type);
  return items;
}

void StoreResults(const Program& program, const Combine& combine,
                  const std::vector<Reducer>& results, State& state) {
  const Variable& output = program.variables[combine.output->id];
  for (size_t i = 0; i < results.size(); ++i) {
    Require(results[i].Exact(), "a sum depends on its order");
    state.arrays[output.id].values[i] = state.ForStore(output, results[i].Result());
  }
}

}  // namespace

void RunSort(const Program& program, const Sort& sort, State& state) {
  const std::vector<std::vector<Value>> ranks = Ranks(program, sort, state);
  std::vector<size_t> order(ranks[0].size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, [&](size_t a, size_t b) {
    for (const std::vector<Value>& rank : ranks) {
      if (rank[a] != rank[b]) return rank[a] < rank[b];
    }
    return false;
  });

  std::set<int> moved;
  for (const Sort::Key& key : sort.keys) moved.insert(key.array->id);
  for (const Expr& array : sort.values) moved.insert(array->id);
  for (const int id : moved) {
    std::vector<Value>& values = state.arrays[id].values;
    const std::vector<Value> before = values;
    for (size_t at = 0; at < values.size(); ++at) {
      const size_t width = values.size() / order.size();
      values[at] = before[order[at / width] * width + at % width];
    }
  }
}

void RunScan(const Program& program, const Combine& scan, State& state) {
  Reducer so_far = ReducerFor(scan);
  std::vector<Reducer> results;
  for (const Value item : InputOf(scan, state)) {
    if (scan.exclusive) results.push_back(so_far);
    so_far.Add(item);
    if (!scan.exclusive) results.push_back(so_far);
  }
  StoreResults(program, scan, results, state);
}

void RunSegmentedReduce(const Program& program, const Combine& reduce, State& state) {
  const std::vector<Value> items = InputOf(reduce, state);
  Evaluator evaluator(state);
  const std::vector<Value> offsets = evaluator.All(*reduce.offsets);
  const Value most =
      reduce.max_segment_size ? evaluator.Evaluate(*reduce.max_segment_size) : items.size();
  std::vector<Reducer> results(offsets.size() - 1, ReducerFor(reduce));
  for (size_t segment = 0; segment < results.size(); ++segment) {
    const Value begin = offsets[segment], end = offsets[segment + 1];
    if (begin < 0 || begin > end || end > items.size()) throw Fault("bad offsets");
    if (end - begin > most) throw Fault("a broken guarantee");
    for (auto at = static_cast<size_t>(begin); at < end; ++at) results[segment].Add(items[at]);
  }
  StoreResults(program, reduce, results, state);
}

}  // namespace reprise::oracle

// How a GPU runs a fused loop: grid-stride loops, teams, and reductions in a fixed order.
//
// A reduction leaves one partial result for each block, and every block of a later kernel combines
// them again. That costs less than a kernel or a grid-wide atomic in between.
#pragma once

#include "kernels/common/layouts.h"
#include "kernels/common/reducers.h"
#include "kernels/cuda/target.cuh"

namespace reprise::kernels {

constexpr int kWarp = 32;
constexpr u32 kWholeWarp = 0xffffffff;

template <typename T>
REPRISE_INLINE T ShuffleXor(u32 mask, T value, int distance) {
  return static_cast<T>(__shfl_xor_sync(mask, +value, distance));
}
template <typename T>
REPRISE_INLINE Candidate<T> ShuffleXor(u32 mask, Candidate<T> state, int distance) {
  return {ShuffleXor(mask, state.value, distance), ShuffleXor(mask, state.at, distance)};
}
REPRISE_INLINE Squares ShuffleXor(u32 mask, Squares state, int distance) {
  return {ShuffleXor(mask, state.plain, distance), ShuffleXor(mask, state.scaled, distance)};
}

// Both partners combine in the same order, so all `count` lanes end with the same bits.
template <typename R>
REPRISE_INLINE typename R::State Butterfly(u32 mask, int count, typename R::State mine) {
  for (int distance = count / 2; distance > 0; distance /= 2) {
    const auto other = ShuffleXor(mask, mine, distance);
    const bool upper = !R::kCommutes && (threadIdx.x & distance) != 0;
    mine = R::Combine(upper ? other : mine, upper ? mine : other);
  }
  return mine;
}

// An aligned group of 2 to 32 threads of a warp.
struct Lanes {
  static constexpr bool kAlone = false;
  int count;
  REPRISE_INLINE int lane() const { return threadIdx.x & (count - 1); }
  REPRISE_INLINE int size() const { return count; }
  REPRISE_INLINE u32 mask() const {
    return kWholeWarp >> (kWarp - count) << (threadIdx.x % kWarp - lane());
  }
  REPRISE_INLINE bool Commits() const {
    __syncwarp(mask());
    return lane() == 0;
  }
  REPRISE_INLINE bool Any(bool mine) const { return __any_sync(mask(), mine); }
  // A mask that is known only at run time adds a MATCH to each shuffle.
  template <typename R>
  REPRISE_INLINE typename R::State Combine(typename R::State mine) const {
    return count == kWarp ? Butterfly<R>(kWholeWarp, kWarp, mine)
                          : Butterfly<R>(mask(), count, mine);
  }
};

struct Block {
  static constexpr bool kAlone = false;
  REPRISE_INLINE int lane() const { return threadIdx.x; }
  REPRISE_INLINE int size() const { return blockDim.x; }
  REPRISE_INLINE bool Commits() const {
    __syncthreads();
    return threadIdx.x == 0;
  }
  REPRISE_INLINE bool Any(bool mine) const { return __syncthreads_or(mine); }
  template <typename R>
  REPRISE_INLINE typename R::State Combine(typename R::State mine) const {
    __shared__ typename R::State warps[kWarp];
    const u32 lane = threadIdx.x % kWarp;
    mine = Lanes{kWarp}.Combine<R>(mine);
    __syncthreads();  // the previous call has read `warps`
    if (lane == 0) warps[threadIdx.x / kWarp] = mine;
    __syncthreads();
    return Lanes{kWarp}.Combine<R>(lane < blockDim.x / kWarp ? warps[lane] : R::Identity());
  }
};

// The compiler does not unroll a loop whose stride it does not know, so each load would wait
// for the one before. Past the end, a term is taken again for nothing, which needs no branch.
template <typename R, typename Count, typename Team, typename Term>
REPRISE_INLINE void FoldInFlight(typename R::State& state, Team team, Count count, Term term) {
  constexpr int kInFlight = 4;
  const Count stride = team.size();
#pragma unroll 1
  for (Count k = team.lane(); k < count; k += kInFlight * stride) {
    typename R::State terms[kInFlight];
#pragma unroll
    for (int j = 0; j < kInFlight; ++j)
      terms[j] = term(j * stride < count - k ? k + j * stride : k);
#pragma unroll
    for (int j = 0; j < kInFlight; ++j)
      state = j * stride < count - k ? R::Combine(state, terms[j]) : state;
  }
}

template <typename R>
struct Accumulator {
  template <typename Team, typename T>
  REPRISE_INLINE void Add(Team, T term, i64 at) {
    state = R::Combine(state, R::Lift(term, at));
  }

  REPRISE_INLINE void Publish(const Context&, u64 partials) const {
    const auto total = Block().Combine<R>(state);
    if (threadIdx.x == 0) Pointer<typename R::State>(partials)[blockIdx.x] = total;
  }
  // After a barrier.
  REPRISE_INLINE auto Total() const { return R::Result(state); }

  typename R::State state = R::Identity();
};

template <typename R>
REPRISE_INLINE auto Finish(u64 partials, int blocks) {
  // Each warp combines a few by itself, which needs no barrier.
  const bool few = blocks <= 2 * kWarp;
  const int stride = few ? kWarp : blockDim.x;
  auto state = R::Identity();
  for (int k = few ? threadIdx.x % kWarp : threadIdx.x; k < blocks; k += stride) {
    state = R::Combine(state, Pointer<const typename R::State>(partials)[k]);
  }
  return R::Result(few ? Lanes{kWarp}.Combine<R>(state) : Block().Combine<R>(state));
}

REPRISE_INLINE u32 GridThread() { return blockIdx.x * blockDim.x + threadIdx.x; }
REPRISE_INLINE u32 GridSize() { return gridDim.x * blockDim.x; }

// body(element, team), for elements without a fold.
template <typename Body>
REPRISE_INLINE void ForEach(Context& c, i64 count, Body body) {
#pragma unroll 1
  for (i64 e = GridThread(); e < count && c.Spend(c.weight); e += GridSize()) body(e, Solo());
}

// A position in rows of `columns`, which moves without dividing.
struct Cell {
  i64 row;
  i64 column;

  REPRISE_INLINE static Cell At(u32 element, i64 columns) {
    const u32 divisor = Minimum<i64>(columns, Highest<u32>());
    return {element / divisor, element % divisor};
  }
  REPRISE_INLINE void Advance(Cell step, i64 columns) {
    column += step.column;
    const bool carry = column >= columns;
    column -= carry ? columns : 0;
    row += step.row + carry;
  }
};

// body(element, row, column, team)
template <typename Body>
REPRISE_INLINE void ForEachCell(Context& c, i64 rows, i64 columns, Body body) {
  if (columns == 0) return;
  const Cell step = Cell::At(GridSize(), columns);
  Cell cell = Cell::At(GridThread(), columns);
  for (i64 e = GridThread(); cell.row < rows && c.Spend(c.weight);
       e += GridSize(), cell.Advance(step, columns))
    body(e, cell.row, cell.column, Solo());
}

// body(element, team), where a team shares each element.
template <typename Body, typename Team = Solo>
REPRISE_INLINE void ForEachItem(Context& c, u64 count, Body body, Team team = {}) {
  // A team ends together, so it counts apart from its folds, in which the lanes differ.
  u32 spent = 0;
#pragma unroll 1
  for (u64 e = GridThread() / team.size(); e < count; e += GridSize() / team.size()) {
    if constexpr (Team::kAlone) {
      if (!c.Spend(c.weight)) break;
    } else if ((spent += c.weight) >= kWorkBetweenPolls) {
      if (team.Any(!c.Poll())) break;
      spent = 0;
    }
    body(static_cast<i64>(e), team);
  }
}

// The same, with teams of `lanes` threads.
template <typename Body>
REPRISE_INLINE void ForEachTeam(Context& c, u64 count, int lanes, Body body) {
  if (lanes == 1) {
    ForEachItem(c, count, body);
  } else if (lanes <= kWarp) {
    ForEachItem(c, count, body, Lanes{lanes});
  } else {
    ForEachItem(c, count, body, Block());
  }
}

// The same for the rows of a sparse matrix, where each long one gets a block.
template <typename Index, typename Body>
REPRISE_INLINE void ForEachRow(Context& c, i64 count, int lanes, Rows<Index> rows, Body body) {
#pragma unroll 1
  for (i64 k = blockIdx.x; k < rows.long_count; k += gridDim.x) body(rows.long_rows[k], Block());
  ForEachTeam(c, count, lanes, [&](i64 row, auto team) {
    if (ReadOnly(rows.offsets + row + 1) - ReadOnly(rows.offsets + row) <= rows.threshold)
      body(row, team);
  });
}

// Sums term(entry) over each piece of a matrix's long rows, with a warp for each.
template <typename R, typename Term>
REPRISE_INLINE void SumPieces(Context& c, const Piece* pieces, i64 count, typename R::State* sums,
                              Term term) {
  const auto sum = [&](i64 k, Lanes team) {
    const Piece piece = pieces[k];
    const auto total = FoldRow<R, i32>(c, team, piece.begin, piece.end, term);
    if (team.lane() == 0) sums[piece.slot] = total;
  };
  ForEachItem(c, count, sum, Lanes{kWarp});
}

}  // namespace reprise::kernels

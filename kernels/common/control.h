// The start of an executable's state, through which kernels steer a replay and report to the host.
// Generated source begins with this file, so it includes nothing.
#pragma once

namespace reprise::kernels {

using f64 = double;
using f32 = float;
using i32 = int;
using i64 = long long;
using u32 = unsigned;
using u64 = unsigned long long;
using u8 = unsigned char;
using i8 = signed char;
using i16 = short;
using u16 = unsigned short;

template <typename T>
constexpr int kWordsIn = sizeof(T) / sizeof(u64);

// Program counters that name no basic block.
constexpr u32 kFinished = 0xfffffffe;
constexpr u32 kPaused = 0xffffffff;

// Stands for a conditional node's handle in `host` mode.
constexpr u64 kNoConditional = ~0ULL;

// The values of reprise.v1.Reason.
enum Reason : u32 { kUnfinished, kConverged, kCompleted, kMaxIterations, kNonFinite, kAborted };

// How many operations a thread does before it looks whether the replay must end.
constexpr u32 kWorkBetweenPolls = 1 << 18;
// An expression with more operations than this is worth neither repeating nor unrolling.
constexpr u32 kLightWork = 40;

// Memory for a fused loop's own use, with arbitrary contents: of a CPU's thread, and of a GPU's
// block.
constexpr int kWorkspaceWords = 640 * 1024;
constexpr int kSharedWorkspaceWords = 3200;
// The dense products that one loop may hold in there.
constexpr int kMostProducts = 4;

// Kinds of loop, as bits.
enum LoopKind : u32 { kOutermost = 1, kResumable = 2 };

// In Control::watched. Some loops share one.
constexpr u32 kWatchBits = 32;

// All zero at the start of a replay.
struct Control {
  // The host sets this to cut a pass short, so it stands apart from the words that the host reads.
  u32 stop;

  alignas(u64) u32 pc;
  // `pc` as the first stage of a basic block saw it. Its later stages read this one instead, so
  // that the last of them can move `pc` while its other blocks are still starting.
  u32 gate;
  u32 resume;       // `pc` for the next time slice
  u32 paused_in;    // the loop
  u32 paused_late;  // it was making no more passes, so the next loop owes a pause
  u32 paused_due;   // at a multiple of `period`

  // Any thread may set these two.
  u32 non_finite;
  u32 failed;

  // Written by the first thread that failed.
  u32 site;
  i64 values[2];
  f64 value_as_float;

  u32 failed_loop;  // 1 + the loop that ended the replay, or 0
  u32 log_used;     // words
  i64 deadline;     // of this time slice, by the device's clock
  u32 barriers;     // of resident kernels, in this time slice

  // The host sets these between time slices, to have a pause:
  u32 restoring;  // as soon as the copies of sparse matrices are made,
  u32 awaited;    // at the next check of a loop of those kinds,
  u32 watched;    // and after every `period` passes of these loops.
  i64 period;
};

// What one barrier of a resident kernel can finish. A reduction has at most two words.
constexpr int kReductionsPerBarrier = 4;
constexpr int kWordsPerBarrier = 2 * kReductionsPerBarrier;
// The memory that those need for each block: two sets, with two words for each.
constexpr int kSlotWordsPerBlock = 2 * 2 * kWordsPerBarrier;

// Marks, in a sample's first word, that its loop stopped there.
constexpr u64 kLastSample = 1ULL << 63;

// Followed by the loop's latest sample.
struct LoopRecord {
  u32 entered;
  u32 reason;
  u32 sampled;  // since it was entered
  u32 logged;   // the latest sample went into the log
  i64 iterations;
  i64 total_iterations;
  u32 abort_cause;  // counts the loop's abort messages from 1
};

// A word each: addresses, sizes and parameter values. The first is the state's address.
template <int kCount>
struct KernelArguments {
  u64 w[kCount];
};

}  // namespace reprise::kernels

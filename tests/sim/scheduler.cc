// ThreadSanitizer must not see the scheduler's state, which all fibers touch unordered. So this
// file is built without it, and code that runs on a fiber keeps clear of the standard library,
// whose templates the linker may take from an instrumented file.
#include "tests/sim/scheduler.h"

#include <algorithm>
#include <bit>
#include <cstdlib>
#include <memory>
#include <numeric>

#include "absl/strings/str_format.h"
#include "tests/sim/bad_access.h"
#include "tests/sim/fiber.h"
#include "tests/sim/hardware.h"
#include "tests/sim/read_only.h"
#include "tests/sim/threads.h"

namespace reprise::sim {
namespace {

using reprise_sim::Dim3;

constexpr unsigned kPollsPerTurn = 8;
constexpr char kIllegalAddress[] = "touches an illegal address";

Dim3 Unflatten(uint64_t index, Dim3 size) {
  if (index < size.x) return {unsigned(index), 0, 0};
  return {unsigned(index % size.x), unsigned(index / size.x % size.y),
          unsigned(index / size.x / size.y)};
}

unsigned SourceLane(WarpOperation operation, unsigned lane, unsigned distance) {
  if (operation == WarpOperation::kShuffleUp) return lane < distance ? lane : lane - distance;
  return (operation == WarpOperation::kShuffle ? distance : lane ^ distance) % kWarpSize;
}

// Called by the last lane to reach a __syncwarp: passes what each lane did on to all.
void OrderLanes(Thread* lanes, unsigned mask) {
  for (unsigned rest = mask; rest != 0; rest &= rest - 1)
    Acquire(&lanes[__builtin_ctz(rest)].arrival);
  for (unsigned rest = mask; rest != 0; rest &= rest - 1)
    Release(&lanes[__builtin_ctz(rest)].departure);
}

class Scheduler {
 public:
  Scheduler() = default;
  Scheduler(const Scheduler&) = delete;
  Scheduler& operator=(const Scheduler&) = delete;
  ~Scheduler() {
    delete[] blocks_;
    delete[] threads_;
    delete[] asleep_;
    delete[] ready_;
  }

  std::string Run(const KernelLaunch& launch, uint64_t seed);

  Thread& running() { return *running_; }
  bool touched_illegal_address() const { return fault_ == kIllegalAddress; }
  void* DynamicShared() { return running_->block->shared.Dynamic(launch_.dynamic_shared_bytes); }
  bool MeetBlock(int line, bool predicate);
  Bits MeetWarp(WarpOperation operation, unsigned mask, Bits value, unsigned distance);
  void Poll();
  void Await(const void* slot);
  void Posted(const void* slot);
  void ReadOnly(const void* address, size_t size) {
    if (!read_only_.Note(address, size))
      Abort("finds that memory which it loads with __ldg changed");
  }
  [[noreturn]] void Abort(const char* what);

 private:
  static void ThreadMain();
  void Admit(Block& block, Thread* threads, uint64_t index);
  std::string RunWave(unsigned threads);
  void WakeBlock(Block& block);
  void WakeLanes(Thread* lanes, unsigned mask);
  void RunNext();

  unsigned Random() {
    random_ = random_ * 6364136223846793005U + 1442695040888963407U;
    return random_ >> 32;
  }
  void ReadyFirst(Thread* thread) { ready_[--first_ & (capacity_ - 1)] = thread; }
  void ReadyLast(Thread* thread) { ready_[last_++ & (capacity_ - 1)] = thread; }

  // Threads, as a power of two.
  const unsigned capacity_ = std::bit_ceil<unsigned>(
      hardware.multiprocessors *
      std::max(kMaxThreadsPerUserBlock, hardware.threads_per_multiprocessor()));
  KernelLaunch launch_;
  unsigned block_size_ = 0;
  // The power of two that holds a block.
  unsigned block_span_ = 0;
  uint64_t random_ = 0;
  const char* fault_ = nullptr;
  Thread* running_ = nullptr;
  // A ring of the threads that can run.
  Thread** const ready_ = new Thread*[capacity_];
  unsigned first_ = 0;
  unsigned last_ = 0;
  // The threads in Await.
  Thread** const asleep_ = new Thread*[capacity_];
  unsigned asleep_count_ = 0;
  ReadOnlyLoads read_only_;
  // For ThreadSanitizer.
  Bits wave_start_ = 0;
  Bits wave_end_ = 0;
  Fiber host_;
  Thread* const threads_ = new Thread[capacity_];
  Block* const blocks_ = new Block[hardware.ResidentBlocks(1)];
};

thread_local Scheduler* scheduler = nullptr;

std::string Scheduler::Run(const KernelLaunch& launch, uint64_t seed) {
  launch_ = launch;
  random_ = seed;
  block_size_ = Volume(launch.block);
  block_span_ = std::bit_ceil(block_size_);
  const uint64_t blocks = Volume(launch.grid);
  const unsigned resident = hardware.ResidentBlocks(block_size_);

  // A stride that shares no factor with the count visits every block once.
  uint64_t index = Random() % blocks, stride = Random() % blocks;
  while (std::gcd(stride, blocks) != 1) ++stride;
  for (uint64_t begun = 0; begun < blocks;) {
    unsigned threads = 0;
    for (unsigned slot = 0; slot < resident && begun < blocks; ++slot, ++begun) {
      Admit(blocks_[slot], threads_ + threads, index);
      threads += block_size_;
      index = (index + stride) % blocks;
    }
    if (std::string fault = RunWave(threads); !fault.empty()) return fault;
  }
  return read_only_.Finish() ? "" : "the kernel writes memory that it loads with __ldg";
}

void Scheduler::Admit(Block& block, Thread* threads, uint64_t index) {
  block.threads = threads;
  block.shared.Clear();
  const Dim3 block_index = Unflatten(index, launch_.grid);
  for (unsigned i = 0; i < block_size_; ++i) {
    Thread& thread = threads[i];
    thread.coordinates = {Unflatten(i, launch_.block), block_index, launch_.block, launch_.grid};
    thread.block = &block;
    thread.waiting_lanes = &block.waiting_lanes[i / kWarpSize];
    thread.lane = i % kWarpSize;
    thread.polls = 0;
    thread.finished = false;
    if (!thread.fiber) thread.fiber.emplace(&ThreadMain);
  }
  WakeBlock(block);
}

std::string Scheduler::RunWave(unsigned threads) {
  Release(&wave_start_);
  running_ = ready_[first_++ & (capacity_ - 1)];
  host_.SwitchTo(*running_->fiber);
  Acquire(&wave_end_);

  const Thread* culprit = running_;
  if (fault_ == nullptr && asleep_count_ > 0) {
    culprit = asleep_[0];
    fault_ = launch_.cooperative
                 ? "awaits a tag that no thread posts, or that was overwritten"
                 : "awaits a tag that never comes, and the launch is not cooperative";
  }
  for (unsigned i = 0; i < threads && fault_ == nullptr; ++i) {
    culprit = &threads_[i];
    if (culprit->finished) continue;
    fault_ = (*culprit->waiting_lanes >> culprit->lane & 1) != 0
                 ? "waits in a warp operation that not all lanes of its mask reach"
                 : "waits at a barrier that not all threads of its block reach";
  }
  if (fault_ == nullptr) return "";
  return absl::StrFormat("thread %d of block %d %s", culprit->coordinates.thread_index.x,
                         culprit->coordinates.block_index.x, fault_);
}

void Scheduler::ThreadMain() {
  Scheduler& self = *scheduler;
  while (true) {
    Acquire(&self.wave_start_);
    self.launch_.entry->run(self.launch_.argument);
    Release(&self.wave_end_);
    self.running_->finished = true;
    self.RunNext();
  }
}

// Hands the processor to the first ready thread, or back to the host if there is none.
void Scheduler::RunNext() {
  Thread& self = *running_;
  if (first_ == last_) return self.fiber->SwitchTo(host_);
  running_ = ready_[first_++ & (capacity_ - 1)];
  if (running_ != &self) self.fiber->SwitchTo(*running_->fiber);
}

void Scheduler::WakeBlock(Block& block) {
  const unsigned random = Random();
  const bool before_other_blocks = random / block_span_ % 2 != 0;
  for (unsigned i = 0; i < block_span_; ++i) {
    const unsigned index = (i ^ random) & (block_span_ - 1);
    if (index >= block_size_) continue;
    block.threads[index].result = block.any;
    before_other_blocks ? ReadyFirst(&block.threads[index]) : ReadyLast(&block.threads[index]);
  }
  block.arrived = 0;
  block.any = false;
  ++block.barriers;
}

bool Scheduler::MeetBlock(int line, bool predicate) {
  Thread& self = *running_;
  Block& block = *self.block;
  if (block.arrived > 0 && block.line != line) Abort("is at another barrier than its block");
  block.line = line;
  block.any |= predicate;
  void* tag = &block.barrier_tags[block.barriers % 2];
  Release(tag);
  if (++block.arrived == block_size_) WakeBlock(block);
  RunNext();
  Acquire(tag);
  return self.result != 0;
}

// Completes the running thread's warp operation if all lanes of `mask` wait in the same one.
void Scheduler::WakeLanes(Thread* lanes, unsigned mask) {
  const WarpOperation operation = running_->operation;
  Bits any = 0;
  for (unsigned rest = mask; rest != 0; rest &= rest - 1) {
    const Thread& lane = lanes[__builtin_ctz(rest)];
    if (lane.mask != mask || lane.operation != operation) return;
    any |= lane.value;
  }
  *running_->waiting_lanes &= ~mask;
  if (operation == WarpOperation::kSync) OrderLanes(lanes, mask);

  // Lane 0 of the rotated mask is a random one.
  const unsigned first = Random() % kWarpSize;
  for (unsigned rest = mask >> first | mask << (-first % kWarpSize); rest != 0; rest &= rest - 1) {
    Thread& lane = lanes[(__builtin_ctz(rest) + first) % kWarpSize];
    if (operation == WarpOperation::kAny) {
      lane.result = any;
    } else {  // A lane outside the mask gives an undefined value.
      lane.result = (mask >> lane.source & 1) != 0 ? lanes[lane.source].value : ~Bits{0};
    }
    ReadyFirst(&lane);
  }
}

Bits Scheduler::MeetWarp(WarpOperation operation, unsigned mask, Bits value, unsigned distance) {
  Thread& self = *running_;
  if ((mask >> self.lane & 1) == 0) Abort("is not in the mask of its own warp operation");
  self.operation = operation;
  self.mask = mask;
  self.value = value;
  self.source = SourceLane(operation, self.lane, distance);
  if (operation == WarpOperation::kSync) Release(&self.arrival);
  *self.waiting_lanes |= 1U << self.lane;
  if ((*self.waiting_lanes & mask) == mask) WakeLanes(&self - self.lane, mask);
  RunNext();
  if (operation == WarpOperation::kSync) Acquire(&self.departure);
  return self.result;
}

void Scheduler::Poll() {
  if (++running_->polls % kPollsPerTurn != 0) return;
  ReadyLast(running_);
  RunNext();
}

void Scheduler::Await(const void* slot) {
  running_->awaited = slot;
  asleep_[asleep_count_++] = running_;
  RunNext();
}

void Scheduler::Posted(const void* slot) {
  for (unsigned i = asleep_count_; i-- > 0;) {
    Thread* thread = asleep_[i];
    if (thread->awaited != slot) continue;
    if (thread->block != running_->block && !launch_.cooperative) {
      Abort("is awaited by another block, but the launch is not cooperative");
    }
    asleep_[i] = asleep_[--asleep_count_];
    Random() % 2 != 0 ? ReadyFirst(thread) : ReadyLast(thread);
  }
}

void Scheduler::Abort(const char* what) {
  fault_ = what;
  running_->fiber->SwitchTo(host_);
  std::abort();  // Nothing resumes a fiber after a fault.
}

}  // namespace

std::optional<KernelFault> RunKernel(const KernelLaunch& launch, uint64_t seed) {
  thread_local std::unique_ptr<Scheduler> owner;
  if (owner == nullptr) owner = std::make_unique<Scheduler>();
  scheduler = owner.get();
  const BadAccessTrap trap([] { scheduler->Abort(kIllegalAddress); });
  KernelFault fault = {scheduler->Run(launch, seed), scheduler->touched_illegal_address()};
  if (fault.what.empty()) return std::nullopt;
  owner.reset();  // Its fibers stand in the middle of the kernel.
  return fault;
}

reprise_sim::Runtime SchedulerRuntime() {
  return {
      .coordinates = []() -> const reprise_sim::Coordinates* {
        return &scheduler->running().coordinates;
      },
      .shared =
          [](const void* site, unsigned long size) {
            void* address = scheduler->running().block->shared.Find(site, size);
            if (address == nullptr) scheduler->Abort("uses more shared memory than a block has");
            return address;
          },
      .dynamic_shared = [] { return scheduler->DynamicShared(); },
      .meet_block = [](int line, bool predicate) { return scheduler->MeetBlock(line, predicate); },
      .meet_warp =
          [](WarpOperation operation, unsigned mask, Bits value, unsigned distance) {
            return scheduler->MeetWarp(operation, mask, value, distance);
          },
      .poll = [] { scheduler->Poll(); },
      .await = [](const void* slot) { scheduler->Await(slot); },
      .posted = [](const void* slot) { scheduler->Posted(slot); },
      .read_only = [](const void* address,
                      unsigned long size) { scheduler->ReadOnly(address, size); },
  };
}

void AbortKernel(const char* what) { scheduler->Abort(what); }

}  // namespace reprise::sim

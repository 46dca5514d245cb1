#include "server/backend/cpu/instance.h"

#include <sleef.h>

#include <utility>
#include <vector>

#include "absl/strings/str_join.h"
#include "kernels/cpu/target.h"
#include "kernels/preludes.h"
#include "server/backend/backend.h"
#include "server/backend/cpu/shared_object.h"
#include "server/backend/tool.h"

namespace reprise {
namespace {

// None of these lets the compiler reassociate. The state is read through several types.
const std::vector<std::string> kFlags = {
    "-std=c++17", "-O2", "-march=native", "-ftree-vectorize", "-fpeel-loops",
    // Or a loop over a hundred arrays takes GCC ten times as long.
    "--param=iv-max-considered-uses=32", "--param=vect-epilogues-nomask=0", "-fopenmp-simd",
    "-fno-math-errno", "-fno-trapping-math", "-fno-strict-aliasing", "-fno-exceptions",
    "-fvisibility=hidden", "-w"};

using Entry = void (*)(const uint64_t* arguments, kernels::Place place);

struct CpuCode : Code {
  int ResidentBlocks(int, int) const override { return 1; }

  SharedObject object;
  Entry begin = nullptr;
  std::vector<Entry> units;
};

class CpuInstance : public Instance {
 public:
  CpuInstance(ThreadPool& pool, Job job) : pool_(pool), job_(std::move(job)) {}

  absl::StatusOr<std::optional<std::string>> Update(const Job& job) override {
    job_ = job;
    return std::nullopt;
  }

  absl::Status Begin(Queue& queue, const Exchange& exchange) override {
    RETURN_IF_ERROR(queue.Zero(exchange.address, exchange.zeroed_bytes));
    code().begin(job_.begin_arguments.data(), {0, 1});
    return queue.Read(exchange.address, exchange.read);
  }

  absl::Status Run(Queue& queue, int index, const Exchange& exchange) override {
    RETURN_IF_ERROR(queue.Zero(exchange.address, exchange.zeroed_bytes));
    ThreadPool::Workspace();  // It may throw, which no block must.
    const Plan& plan = *job_.plan;
    const BasicBlock& basic_block = plan.basic_blocks[index];
    for (const Member& member : basic_block.group) {
      const PlacedTask& placed = job_.tasks.at(&member);
      static_cast<const CpuTask&>(*placed.task).Run(placed.addresses, pool_);
    }
    for (int unit = plan.UnitOf(basic_block.first_stage),
             last = plan.UnitOf(basic_block.last_stage);
         unit <= last; ++unit) {
      const int blocks = job_.launches[unit].blocks;
      pool_.Run(blocks, [&](int block) {
        code().units[unit](job_.arguments[unit].data(), {block, blocks, ThreadPool::Workspace()});
      });
    }
    return queue.Read(exchange.address, exchange.read);
  }

 private:
  const CpuCode& code() const { return static_cast<const CpuCode&>(*job_.code); }

  ThreadPool& pool_;
  Job job_;
};

}  // namespace

std::string CpuFlagsAndPrelude() { return absl::StrCat(absl::StrJoin(kFlags, " "), kCpuPrelude); }

absl::StatusOr<std::string> CompileForCpu(const std::string& compiler, const Source& source) {
  return BuildSharedObject(compiler, kFlags, kCpuPrelude + source.text);
}

absl::StatusOr<std::shared_ptr<const Code>> LoadCpuCode(const std::string& image,
                                                        const Source& source) {
  // The code finds SLEEF in this program, which must therefore refer to it.
  [[maybe_unused]] const volatile auto linked = &Sleef_exp_u10;
  auto code = std::make_shared<CpuCode>();
  ASSIGN_OR_RETURN(code->object, SharedObject::Load(image));
  code->begin = reinterpret_cast<Entry>(code->object.Find(kBeginKernel));
  for (size_t unit = 0; unit < source.arguments.size(); ++unit)
    code->units.push_back(reinterpret_cast<Entry>(code->object.Find(KernelName(unit))));
  return code;
}

std::unique_ptr<Instance> NewCpuInstance(ThreadPool& pool, const Job& job) {
  return std::make_unique<CpuInstance>(pool, job);
}

}  // namespace reprise

#include "server/ops/fft/fft.h"

#include <algorithm>
#include <array>
#include <atomic>
#include <bit>
#include <cstring>
#include <map>
#include <new>
#include <string>
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/synchronization/mutex.h"
#include "server/backend/cuda/chain.h"
#include "server/backend/cuda/toolkit.h"
#include "server/base/status.h"
#include "server/ops/fft/vendor_fft.h"

namespace reprise {
namespace {

using fft::FftRequest;
using fft::Transform;

// By Transform::Kind.
constexpr std::array<std::string_view, 4> kTransforms = {"fft", "ifft", "rfft", "irfft"};

Transform Placed(Transform transform, const CallAddresses& addresses) {
  transform.input = std::bit_cast<void*>(addresses.writes.front());
  transform.output = std::bit_cast<void*>(addresses.writes.back());
  return transform;
}

class PocketTask : public CpuTask {
 public:
  PocketTask(Transform transform, int64_t output_bytes)
      : transform_(std::move(transform)),
        output_bytes_(output_bytes),
        parts_(std::clamp<int64_t>(
            output_bytes / (16 * std::max<int64_t>(std::ranges::max(transform_.lengths), 1 << 12)),
            1, 32)) {}

  // The library allocates for itself, so this only has the session charged for as much.
  int64_t scratch_bytes() const override {
    return parts_ * std::ranges::max(transform_.lengths) * 64;
  }

  void Run(const CallAddresses& addresses, CpuThreads& threads) const override {
    const Transform transform = Placed(transform_, addresses);
    const int parts = std::min(parts_, threads.count());
    std::atomic<bool> failed = false;
    for (size_t axis = transform.lengths.size(); axis-- > 0;) {
      threads.Run(parts, [&](int part) {
        try {
          fft::RunPocketFft(transform, axis, part, parts);
        } catch (const std::bad_alloc&) {
          failed = true;
        }
      });
    }
    if (failed) std::memset(transform.output, 0xFF, output_bytes_);  // NaN
  }

 private:
  const Transform transform_;
  const int64_t output_bytes_;
  const int parts_;
};

class CufftTask : public CudaTask {
 public:
  CufftTask(cuda::Toolkit& toolkit, FftRequest planned)
      : toolkit_(toolkit), planned_(std::move(planned)) {}
  CufftTask(const CufftTask&) = delete;
  CufftTask& operator=(const CufftTask&) = delete;
  ~CufftTask() override {
    toolkit_.device().gate().Later([&device = toolkit_.device(), request = planned_]() mutable {
      request.step = FftRequest::kDestroy;
      device.CallLibrary("fft", fft::CallCufft, request).IgnoreError();
    });
  }

  int64_t scratch_bytes() const override { return planned_.work_bytes; }

  absl::Status Append(cuda::Chain& chain, const CallAddresses& addresses) const override {
    return chain.AddForeign([&](CUgraphNode after) -> absl::StatusOr<CUgraphNode> {
      FftRequest request = {FftRequest::kCapture,
                            Placed(planned_.transform, addresses),
                            planned_.plan,
                            planned_.work_bytes,
                            std::bit_cast<void*>(addresses.scratch),
                            chain.graph(),
                            after};
      RETURN_IF_ERROR(
          toolkit_.CallLibrary("fft", KeyOf(request.transform), fft::CallCufft, request));
      return request.tail;
    });
  }

  static std::vector<int64_t> KeyOf(const Transform& transform) {
    std::vector<int64_t> key = transform.lengths;
    key.insert(key.end(), {transform.batch, transform.kind, transform.wide});
    return key;
  }

 private:
  cuda::Toolkit& toolkit_;
  const FftRequest planned_;
};

// Making a plan waits for all running work, so executables that are alive together share theirs.
class CufftPlans {
 public:
  explicit CufftPlans(cuda::Toolkit& toolkit) : toolkit_(toolkit) {}

  absl::StatusOr<std::shared_ptr<const CudaTask>> For(const Transform& transform) {
    const std::vector<int64_t> key = CufftTask::KeyOf(transform);
    {
      const absl::MutexLock lock(mutex_);
      std::erase_if(tasks_, [](const auto& entry) { return entry.second.expired(); });
      if (std::shared_ptr<const CudaTask> known = tasks_[key].lock()) return known;
    }
    FftRequest request = {FftRequest::kPlan, transform};
    absl::Status status;
    toolkit_.device().gate().Now(
        [&] { status = toolkit_.device().CallLibrary("fft", fft::CallCufft, request); });
    RETURN_IF_ERROR(status);
    auto task = std::make_shared<const CufftTask>(toolkit_, std::move(request));
    const absl::MutexLock lock(mutex_);
    tasks_[key] = task;
    return task;
  }

 private:
  cuda::Toolkit& toolkit_;
  absl::Mutex mutex_;
  std::map<std::vector<int64_t>, std::weak_ptr<const CudaTask>> tasks_ ABSL_GUARDED_BY(mutex_);
};

class Fft : public Operation {
 public:
  Fft(Transform::Kind kind, std::vector<Symbol> arrays) : kind_(kind), arrays_(std::move(arrays)) {}

  std::string_view Name() const override { return "fft"; }
  std::string Describe() const override {
    return absl::StrCat("a Fourier transform by a library: ", kTransforms.at(kind_));
  }

  absl::StatusOr<std::shared_ptr<const CpuTask>> ForCpu(const Sizes& sizes) const override {
    ASSIGN_OR_RETURN(Transform transform, TransformOf(sizes));
    return std::make_shared<const PocketTask>(
        std::move(transform), sizes.Elements(arrays_.back().shape) * SizeOf(arrays_.back().type));
  }

  absl::StatusOr<std::shared_ptr<const CudaTask>> ForCuda(const Sizes& sizes,
                                                          cuda::Toolkit& toolkit) const override {
    ASSIGN_OR_RETURN(const Transform transform, TransformOf(sizes));
    return toolkit.Shared<CufftPlans>().For(transform);
  }

 private:
  // The libraries check nothing, so this does.
  absl::StatusOr<Transform> TransformOf(const Sizes& sizes) const {
    const bool real = kind_ == Transform::kOfReal || kind_ == Transform::kToReal;
    const std::vector<int64_t> shape =
        sizes.Of((kind_ == Transform::kToReal ? arrays_.back() : arrays_.at(0)).shape);
    const std::vector<int64_t> other =
        sizes.Of((kind_ == Transform::kToReal ? arrays_.at(0) : arrays_.back()).shape);
    const bool suits =
        real ? shape.size() == 2 && other == std::vector<int64_t>{shape[0], shape[1] / 2 + 1, 2}
             : shape.size() >= 3 && shape.size() <= 5 && shape.back() == 2 && arrays_.size() == 1;
    if (!suits || std::ranges::count(shape, 0) > 0 || !IsFloat(arrays_[0].type) ||
        arrays_[0].type != arrays_.back().type)
      return absl::InternalError("the arrays do not suit the transform");
    return Transform{kind_,
                     arrays_[0].type == Type::kF64,
                     shape[0],
                     {shape.begin() + 1, shape.end() - (real ? 0 : 1)}};
  }

  const Transform::Kind kind_;
  const std::vector<Symbol> arrays_;
};

}  // namespace

std::shared_ptr<const Operation> NewFft(std::string_view name, const std::vector<Symbol>& arrays) {
  const auto* const found = std::ranges::find(kTransforms, name);
  if (found == kTransforms.end()) return nullptr;
  return std::make_shared<const Fft>(static_cast<Transform::Kind>(found - kTransforms.begin()),
                                     arrays);
}

}  // namespace reprise

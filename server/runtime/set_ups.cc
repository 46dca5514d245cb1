#include "server/runtime/set_ups.h"

#include <algorithm>
#include <chrono>
#include <optional>
#include <string_view>

#include "absl/hash/hash.h"
#include "server/backend/set_up.h"
#include "server/base/host.h"
#include "server/base/status.h"
#include "server/runtime/set_up_transfers.h"

namespace reprise {
namespace {

// Each has a table as long as the matrix.
constexpr int kMostSetUpThreads = 16;

std::shared_ptr<Buffer> BufferNamed(const std::string& name, const Binding& before,
                                    const std::vector<Argument>& arguments) {
  if (const auto given = std::ranges::find(arguments, name, &Argument::name);
      given != arguments.end()) {
    const auto* buffer = std::get_if<std::shared_ptr<Buffer>>(&given->value);
    return buffer != nullptr ? *buffer : nullptr;
  }
  const auto bound = before.buffers.find(name);
  return bound != before.buffers.end() && !bound->second.own ? bound->second.buffer : nullptr;
}

size_t DigestOf(std::span<const std::byte> bytes) {
  return absl::HashOf(std::string_view(reinterpret_cast<const char*>(bytes.data()), bytes.size()));
}

}  // namespace

// Of one set-up on one matrix. Its functions throw WorkFailure.
class SetUps::State : public SetUpResults {
 public:
  State(Queue& queue, const DeviceInfo& device, const SetUp& set_up,
        const std::shared_ptr<Buffer>& matrix)
      : queue_(queue),
        prefix_(set_up.name + "."),
        gpu_(device.limits.gpu()),
        matrix_(matrix),
        shop_(queue,
              std::min(gpu_ ? UsableProcessors() : device.limits.processors, kMostSetUpThreads)),
        task_(static_cast<const SetUpOperation&>(*set_up.callee).NewTask(shop_)) {}

  bool Serves(const std::shared_ptr<Buffer>& matrix) const { return matrix_.lock() == matrix; }
  const std::vector<Argument>& results() const { return results_; }

  // False if there was nothing to do.
  bool Renew(const SetUp& set_up, const Buffer& matrix, const std::shared_ptr<Buffer>& dense) {
    const std::pair versions(matrix.version(), dense ? dense->version() : 0);
    if (digest_ && versions == versions_ && dense_.lock() == dense) return false;
    SetUpInput input = {
        Csr<double>(shop_, matrix.shape()[1]), matrix.type().complex, set_up.transposed,
        dense ? DownloadValues(queue_, shop_, *dense) : Charged<double>(&shop_), gpu_};
    input.matrix.values = DownloadValues(queue_, shop_, matrix);
    const size_t digest = absl::HashOf(DigestOf(std::as_bytes(std::span(input.matrix.values))),
                                       DigestOf(std::as_bytes(std::span(input.dense))));
    const bool differs = digest != digest_;
    if (differs) {
      digest_.reset();
      results_.clear();
      DownloadPattern(queue_, shop_, *matrix.pattern(), input.matrix);
      task_->Run(std::move(input), *this);
      std::erase_if(made_, [&](const auto& entry) {
        return std::ranges::count(results_, prefix_ + entry.first, &Argument::name) == 0;
      });
    }
    digest_ = digest;
    versions_ = versions;
    dense_ = dense;
    return differs;
  }

  void AddNumber(const std::string& name, int64_t number) override {
    results_.push_back({prefix_ + name, Number(number), true});
  }
  void AddArray(const std::string& name, ElementType type, const std::vector<int64_t>& shape,
                std::span<const std::byte> values) override {
    Add(name, absl::HashOf(shape), values,
        [&] { return Must(Buffer::Create(queue_, type, shape)); });
  }
  void AddMatrix(const std::string& name, ElementType type, int64_t width,
                 std::span<const int32_t> offsets, std::span<const int32_t> columns,
                 std::span<const std::byte> values) override {
    Add(name,
        absl::HashOf(width, DigestOf(std::as_bytes(offsets)), DigestOf(std::as_bytes(columns))),
        values, [&] { return NewMatrix(queue_, type, width, offsets, columns); });
  }

 private:
  // A result of the same form keeps its buffer, so that the executable needs no update.
  void Add(const std::string& name, size_t form, std::span<const std::byte> values,
           absl::FunctionRef<std::shared_ptr<Buffer>()> make) {
    auto& [known, buffer] = made_[name];
    if (!buffer || known != form) buffer = make();
    known = form;
    Must(queue_.Write(Must(buffer->AddressOf(0, values.size())), values));
    results_.push_back({prefix_ + name, buffer, true});
  }

  Queue& queue_;
  const std::string prefix_;
  const bool gpu_;
  const std::weak_ptr<Buffer> matrix_;
  Workshop shop_;
  const std::unique_ptr<SetUpTask> task_;
  std::map<std::string, std::pair<size_t, std::shared_ptr<Buffer>>> made_;
  std::vector<Argument> results_;
  // Of the inputs that the results are for. Without a digest there are none.
  std::optional<size_t> digest_;
  std::weak_ptr<Buffer> dense_;
  std::pair<uint64_t, uint64_t> versions_;
};

absl::Status SetUps::AddResults(Queue& queue, const DeviceInfo& device, const Program& program,
                                const Binding& before, std::vector<Argument>& arguments) {
  std::erase_if(states_, [&](const auto& entry) {
    return std::ranges::count(program.set_ups, entry.first, &SetUp::name) == 0;
  });
  for (const SetUp& set_up : program.set_ups) {
    const std::shared_ptr<Buffer> matrix =
        BufferNamed(program.symbols[set_up.matrix].name, before, arguments);
    // Bind says what is wrong with these.
    if (!matrix || matrix->pattern() == nullptr || !matrix->pattern()->sealed() ||
        matrix->type() != program.symbols[set_up.matrix].element())
      continue;
    std::shared_ptr<Buffer> dense;
    if (set_up.dense != kNone) {
      const std::string& name = program.symbols[set_up.dense].name;
      dense = BufferNamed(name, before, arguments);
      if (!dense || dense->pattern() != nullptr || dense->type().complex ||
          dense->shape().empty() || dense->shape()[0] != matrix->shape()[0])
        return Invalid(set_up.name, ": ", Quoted(name),
                       " must be bound to a real array with the matrix's rows");
    }
    if (matrix->shape()[0] != matrix->shape()[1])
      return Invalid(set_up.name, ": the matrix must be square");
    const auto start = std::chrono::steady_clock::now();
    try {
      std::shared_ptr<State>& state = states_[set_up.name];
      if (!state || !state->Serves(matrix))
        state = std::make_shared<State>(queue, device, set_up, matrix);
      if (state->Renew(set_up, *matrix, dense))
        seconds_ += std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
      arguments.insert(arguments.end(), state->results().begin(), state->results().end());
    } catch (const WorkFailure& failure) {
      return Within("the set-up of " + set_up.name, failure.status);
    }
  }
  return absl::OkStatus();
}

}  // namespace reprise

#include "client/c/records.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <memory_resource>
#include <ranges>
#include <set>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"

namespace reprise::client {
namespace {

// The constants of the C interface have the protocol's numbers.
static_assert(int{v1::Type_MAX} == REPRISE_C64);
static_assert(int{v1::Reason_MAX} == REPRISE_REASON_TIMED_OUT);
static_assert(int{v1::LoopMode_MAX} == REPRISE_LOOP_HOST);
static_assert(int{v1::Updated::Path_MAX} == REPRISE_UPDATE_REBUILT);

using Memory = std::pmr::monotonic_buffer_resource;

// Builds one record in memory of its own. A pointer to that memory lies just before the record,
// which is how one function can free records of every type.
class Builder {
 public:
  explicit Builder(std::unique_ptr<Memory> memory = std::make_unique<Memory>())
      : memory_(std::move(memory)) {}

  const char* Text(std::string_view text) {
    char* copy = Allocate<char>(text.size() + 1);
    *std::ranges::copy(text, copy).out = '\0';
    return copy;
  }

  template <typename T>
  const T* Keep(const T& value) {
    return std::construct_at(Allocate<T>(1), value);
  }

  template <typename Items, typename Convert = std::identity>
  const auto* List(const Items& items, Convert convert = {}) {
    auto* list = Allocate<std::remove_cvref_t<decltype(convert(items[0]))>>(items.size());
    std::ranges::transform(items, list, convert);
    return list;
  }

  template <typename T>
  Record<T> Finish(const T& value) {
    struct Block {
      Memory* memory;
      T record;
    };
    static_assert(offsetof(Block, record) == sizeof(Memory*));
    Block* block = Allocate<Block>(1);
    *block = {memory_.release(), value};
    return Record<T>(&block->record);
  }

 private:
  template <typename T>
  T* Allocate(size_t count) {
    return std::pmr::polymorphic_allocator<T>(memory_.get()).allocate(count);
  }

  std::unique_ptr<Memory> memory_;
};

size_t Count(const auto& items) { return items.size(); }

const reprise_monitor* Monitors(Builder& out, const auto& monitors) {
  return out.List(monitors, [&](const v1::MonitorValue& monitor) {
    return reprise_monitor{out.Text(monitor.name()), monitor.value()};
  });
}

reprise_signature Signature(Builder& out, const v1::Signature& from) {
  const auto param = [&](const v1::Param& each) {
    return out.Keep(reprise_param{out.Text(each.name()), each.has_i64() ? REPRISE_I64 : REPRISE_F64,
                                  each.f64(), each.i64()});
  };
  const std::set<std::string_view> written(from.written().begin(), from.written().end());
  const auto buffer = [&](const v1::Buffer& each) {
    return out.Keep(reprise_declaration{
        out.Text(each.name()),
        out.List(each.shape(), [&](const std::string& axis) { return out.Text(axis); }),
        Count(each.shape()), each.type(), each.sparse(), each.required(),
        written.contains(each.name())});
  };
  return {out.Text(from.name()),
          out.List(from.params(), param),
          Count(from.params()),
          out.List(from.buffers(), buffer),
          Count(from.buffers()),
          out.List(from.warnings(), [&](const std::string& each) { return out.Text(each); }),
          Count(from.warnings()),
          out.List(from.open(), [&](const std::string& each) { return out.Text(each); }),
          Count(from.open()),
          out.Text(from.returns()),
          from.program()};
}

// Tells of the loop that ended the replay if there is one, else of the last top-level loop.
std::string Summary(const v1::Result& result) {
  std::string text = reprise_reason_name(result.reason());
  if (!result.stopped_in().empty())
    absl::StrAppend(&text, " in loop \"", result.stopped_in(), "\"");
  if (!result.loops().empty()) {
    // A program's loops may share a name, and none runs after the one that ends it.
    const auto loops = result.loops() | std::views::reverse;
    const auto loop = std::ranges::find(loops, result.stopped_in(), &v1::LoopResult::name);
    const bool stopped = loop != loops.end();
    const int64_t iterations = stopped ? loop->iterations() : result.iterations();
    absl::StrAppend(&text, " after ", iterations, iterations == 1 ? " iteration" : " iterations");
    for (const v1::MonitorValue& monitor : stopped ? loop->monitors() : result.monitors()) {
      absl::StrAppendFormat(&text, ", %s %.3g", monitor.name(), monitor.value());
    }
  }
  if (!result.message().empty()) absl::StrAppend(&text, ": ", result.message());
  if (result.interrupted()) text += "; a pass was cut short, so written buffers are unspecified";
  if (!result.checkpoint_error().empty())
    absl::StrAppend(&text, "; a checkpoint could not be written");
  return text;
}

}  // namespace

Record<reprise_buffer_info> ToRecord(const v1::BufferInfo& from) {
  size_t count = 1;
  for (const int64_t extent : from.shape()) count *= extent;
  if (from.sparse()) count = from.nonzeros();
  Builder out;
  return out.Finish(reprise_buffer_info{from.type(), from.sparse(), out.List(from.shape()),
                                        Count(from.shape()), count});
}

Record<reprise_signature> ToRecord(const v1::Signature& from) {
  Builder out;
  return out.Finish(Signature(out, from));
}

Record<reprise_explanation> ToRecord(const v1::Explanation& from) {
  Builder out;
  return out.Finish(
      reprise_explanation{out.Text(from.text()), out.Text(from.dot()), out.Text(from.json())});
}

Record<reprise_executable_info> ToRecord(const v1::ExecutableInfo& from) {
  Builder out;
  return out.Finish(reprise_executable_info{out.Keep(Signature(out, from.signature())),
                                            from.instantiations(), from.updates(),
                                            from.interrupted()});
}

Record<reprise_updated> ToRecord(const v1::Updated& from) {
  Builder out;
  return out.Finish(reprise_updated{from.path(), out.Text(from.cause())});
}

Record<reprise_sample> ToRecord(const v1::Sample& from) {
  Builder out;
  return out.Finish(reprise_sample{out.Text(from.loop()), from.iteration(),
                                   out.List(from.outer_iterations()),
                                   Count(from.outer_iterations()), Monitors(out, from.monitors()),
                                   Count(from.monitors()), from.dropped()});
}

Record<reprise_snapshot> ToRecord(ReceivedSnapshot from) {
  Builder out(std::move(from.memory));
  const v1::Parcel& parcel = from.parcel;
  const auto array = [&](int index) {
    const v1::NamedArray& each = parcel.arrays(index);
    size_t count = 1;
    for (const int64_t extent : each.shape()) count *= extent;
    return out.Keep(reprise_snapshot_array{out.Text(each.name()), each.type(),
                                           out.List(each.shape()), Count(each.shape()),
                                           from.data[index], count});
  };
  return out.Finish(reprise_snapshot{
      out.List(std::views::iota(0, parcel.arrays_size()), array), Count(parcel.arrays()),
      out.Text(parcel.loop()), parcel.iteration(), out.List(parcel.outer_iterations()),
      Count(parcel.outer_iterations()), parcel.occurrence(), parcel.interrupted()});
}

Record<reprise_result> ToRecord(const v1::Result& from) {
  Builder out;
  const auto loop = [&](const v1::LoopResult& each) {
    return out.Keep(reprise_loop_result{out.Text(each.name()), each.mode(), each.reason(),
                                        each.iterations(), each.total_iterations(),
                                        Monitors(out, each.monitors()), Count(each.monitors()),
                                        out.Text(each.message())});
  };
  return out.Finish(reprise_result{.reason = from.reason(),
                                   .interrupted = from.interrupted(),
                                   .iterations = from.iterations(),
                                   .monitors = Monitors(out, from.monitors()),
                                   .monitor_count = Count(from.monitors()),
                                   .loops = out.List(from.loops(), loop),
                                   .loop_count = Count(from.loops()),
                                   .stopped_in = out.Text(from.stopped_in()),
                                   .seconds = from.seconds(),
                                   .backend = out.Text(from.backend()),
                                   .instantiations = from.instantiations(),
                                   .updates = from.updates(),
                                   .dropped_samples = from.dropped_samples(),
                                   .summary = out.Text(Summary(from)),
                                   .message = out.Text(from.message()),
                                   .revision = from.revision(),
                                   .setup_seconds = from.setup_seconds(),
                                   .checkpointed = from.checkpointed(),
                                   .checkpoint_error = out.Text(from.checkpoint_error())});
}

Record<reprise_daemon_status> ToRecord(const v1::GetStatusResponse& from,
                                       const std::string& address, bool shared_memory) {
  Builder out;
  return out.Finish(reprise_daemon_status{
      out.Text(from.version()), out.Text(from.backend()), out.Text(from.device()),
      from.uptime_seconds(), from.sessions(), from.running_replays(), from.device_bytes(),
      from.device_capacity_bytes(), from.compilations(), out.Text(address),
      TransportName(shared_memory), from.shared_bytes(), from.streamed_bytes(), from.draining()});
}

Record<reprise_endpoint_list> ToRecord(const std::vector<Target>& from) {
  Builder out;
  const auto endpoint = [&](const Target& each) {
    return out.Keep(reprise_endpoint{out.Text(each.address), out.Text(each.tls.server_name)});
  };
  return out.Finish(reprise_endpoint_list{out.List(from, endpoint), Count(from)});
}

Record<reprise_session_list> ToRecord(const v1::ListResponse& from) {
  Builder out;
  const auto session = [&](const v1::ListResponse::NamedSession& each) {
    return out.Keep(reprise_named_session{out.Text(each.name()), out.Text(each.graph()),
                                          each.running(), each.replays(), each.device_bytes(),
                                          each.idle_seconds()});
  };
  return out.Finish(
      reprise_session_list{out.List(from.sessions(), session), Count(from.sessions())});
}

}  // namespace reprise::client

void reprise_free(const void* record) {
  if (record != nullptr) delete static_cast<reprise::client::Memory* const*>(record)[-1];
}

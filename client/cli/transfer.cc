#include "client/cli/transfer.h"

#include <unistd.h>

#include <algorithm>
#include <iterator>
#include <nlohmann/json.hpp>
#include <stdexcept>
#include <utility>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/synchronization/mutex.h"
#include "client/cli/interrupt.h"
#include "client/cli/progress.h"
#include "client/cli/report.h"
#include "client/cli/snapshots.h"
#include "client/formats/array_file.h"
#include "client/formats/number.h"
#include "client/formats/output_file.h"

namespace reprise::cli {
namespace {

template <size_t kAlternative = 0>
formats::Values ZerosFrom(Type type, size_t count) {
  using Vector = std::variant_alternative_t<kAlternative, formats::Values>;
  if constexpr (kAlternative + 1 < std::variant_size_v<formats::Values>) {
    if (TypeOf<typename Vector::value_type>() != (type == Type::kBool ? Type::kU8 : type))
      return ZerosFrom<kAlternative + 1>(type, count);
  }
  return Vector(count);
}

bool IsResult(const nlohmann::json& returned, const std::string& name) {
  if (returned.contains("buffer"))
    return returned["buffer"] == name && !returned.contains("argument");
  return returned.is_structured() && std::ranges::any_of(returned, [&](const nlohmann::json& part) {
           return IsResult(part, name);
         });
}

bool IsOpen(const Signature& signature, const std::string& name) {
  return std::ranges::count(signature.open, name) > 0;
}

const Declaration& FindBuffer(const Signature& signature, std::string_view flag,
                              const std::string& name) {
  if (const Declaration* buffer = signature.FindBuffer(name)) return *buffer;
  if (flag == "--in" && signature.FindParam(name) != nullptr) {
    throw std::runtime_error("--in: \"" + name + "\" is a parameter; give its value with --set");
  }
  std::vector<std::string> names;
  names.reserve(signature.buffers.size());
  for (const Declaration& each : signature.buffers) names.push_back(each.name);
  std::ranges::copy_if(signature.open, std::back_inserter(names), [&](const std::string& open) {
    return signature.FindBuffer(open) == nullptr && signature.FindParam(open) == nullptr;
  });
  const std::string known = absl::StrJoin(names, ", ");
  throw std::runtime_error(absl::StrCat(flag, ": the graph has no buffer \"", name,
                                        "\"; it declares ", known.empty() ? "none" : known));
}

formats::Array Read(const Signature& signature, const Assignment& input, const Options& options,
                    std::optional<bool> progress) {
  StatusLine line(progress);
  const auto show = [&](double fraction) {
    ThrowIfInterrupted();
    ShowReading(line, input.name, fraction);
  };
  // A sparse matrix takes twice its size while it is read.
  const int64_t half_of_memory = sysconf(_SC_PHYS_PAGES) / 2 * sysconf(_SC_PAGESIZE);
  const int64_t most = options.max_input.value_or(half_of_memory);
  if (IsOpen(signature, input.name))
    return formats::ReadArray(input.value, {.like = Zeros(Type::kF64, 0), .rank = 2, .open = true},
                              show, most);
  const Declaration& declared = *signature.FindBuffer(input.name);
  formats::Array array = formats::ReadArray(
      input.value,
      {Zeros(declared.type, 0), declared.shape.size(), declared.sparse, declared.shape}, show,
      most);
  array.boolean = declared.type == Type::kBool;
  return array;
}

const formats::Array& ReadOnce(SharedInputs& shared, const Signature& signature,
                               const Assignment& input, const Options& options) {
  const absl::MutexLock lock(shared.mutex);
  if (shared.failure) std::rethrow_exception(shared.failure);
  try {
    if (!shared.arrays.contains(input.name))
      shared.arrays.emplace(input.name, Read(signature, input, options, /*progress=*/false));
  } catch (const std::exception&) {
    shared.failure = std::current_exception();
    throw;
  }
  return shared.arrays.at(input.name);
}

Buffer Upload(const Session& session, const formats::Array& array) {
  View values = std::visit([](const auto& vector) { return View(vector); }, array.values);
  if (array.boolean) values = {Type::kBool, values.data(), values.size()};
  if (!array.pattern) return session.Upload(values, array.shape);
  return session.Upload(Csr{array.shape[0], array.shape[1], array.pattern->row_offsets,
                            array.pattern->columns, values});
}

}  // namespace

formats::Values Zeros(Type type, size_t count) { return ZerosFrom(type, count); }

Argument NumberArgument(const Signature& signature, const Assignment& setting) {
  const auto& [name, text] = setting;
  const Param* param = signature.FindParam(name);
  const Declaration* buffer = signature.FindBuffer(name);
  const bool takes_float =
      (param != nullptr && std::holds_alternative<double>(param->default_value)) ||
      (buffer != nullptr && (buffer->type == Type::kF64 || buffer->type == Type::kF32 ||
                             buffer->type == Type::kC128 || buffer->type == Type::kC64)) ||
      // As in Python.
      (IsOpen(signature, name) && text.find_first_of(".eE") != text.npos);
  if (!takes_float) {
    if (const auto value = formats::Parse<int64_t>(text)) return {name, *value};
    if (const auto value = formats::Parse<uint64_t>(text)) return {name, *value};
  }
  return {name, formats::Parse<double>(text).value()};
}

Arguments MakeArguments(const Session& session, const Signature& signature, const Options& options,
                        SharedInputs* shared) {
  // A mistyped name should not wait for a large file.
  for (const Assignment& input : options.inputs) {
    if (!IsOpen(signature, input.name)) FindBuffer(signature, "--in", input.name);
  }
  Arguments arguments;
  for (const Assignment& input : options.inputs) {
    arguments.emplace_back(
        input.name, shared != nullptr
                        ? Upload(session, ReadOnce(*shared, signature, input, options))
                        : Upload(session, Read(signature, input, options, options.progress)));
  }
  for (const Assignment& setting : options.settings) {
    arguments.push_back(NumberArgument(signature, setting));
  }
  ThrowIfInterrupted();
  return arguments;
}

void CheckTargets(const Signature& signature, const Targets& targets, bool instantiated) {
  for (const auto& [name, path] : targets.buffers) {
    const bool later = signature.program && !instantiated;
    formats::CheckWritable(path, later ? 0 : FindBuffer(signature, "--out", name).shape.size());
  }
  CheckSnapshotTargets(targets.snapshots);
  if (!targets.plot.empty() && !absl::EndsWithIgnoreCase(targets.plot, ".svg")) {
    throw formats::FileError(targets.plot + ": a plot is SVG, so the name must end in .svg");
  }
  for (const std::string& path : {targets.history, targets.plot, targets.checkpoint}) {
    if (!path.empty()) const formats::OutputFile trial(path);
  }
}

Downloads::Downloads(const Executable& executable, const std::vector<Assignment>& outputs) {
  for (const auto& [name, path] : outputs) {
    const Buffer buffer = executable.GetBuffer(name);
    formats::Array array{buffer.shape(), Zeros(buffer.type(), buffer.size())};
    array.boolean = buffer.type() == Type::kBool;
    if (buffer.sparse()) {
      formats::CheckSparseWritable(path, array.shape);
      formats::Pattern& pattern = array.pattern.emplace();
      buffer.ReadPattern(pattern.row_offsets, pattern.columns);
    }
    downloads_.push_back({name, buffer, path, std::move(array)});
  }
}

std::vector<ReadBack> Downloads::Reads() {
  std::vector<ReadBack> reads;
  reads.reserve(downloads_.size());
  for (Download& each : downloads_) {
    const auto view = [&](auto& vector) {
      return MutableView(each.buffer.type(), vector.data(), vector.size());
    };
    reads.push_back({each.buffer, std::visit(view, each.array.values)});
  }
  return reads;
}

void Downloads::Fetch() {
  for (const ReadBack& read : Reads()) read.buffer.Read(read.values);
}

void Downloads::DropResults(const Signature& signature) {
  if (signature.returns.empty()) return;
  std::erase_if(downloads_, [returned =
                                 nlohmann::json::parse(signature.returns)](const Download& each) {
    if (!IsResult(returned, each.name)) return false;
    PrintProblem(absl::StrCat("did not write ", each.path,
                              ", since the program has stopped before it returned ", each.name));
    return true;
  });
}

bool Downloads::Write(bool partial) const {
  bool all = true;
  for (const Download& each : downloads_) {
    const std::string path = absl::StrCat(each.path, partial ? formats::kPartial : "");
    all &= TryToWrite([&] {
      formats::WriteArray(path, each.array);
      if (partial) PrintProblem(absl::StrCat("wrote ", path, " in place of ", each.path));
    });
  }
  return all;
}

bool TryToWrite(const std::function<void()>& write) {
  try {
    write();
    return true;
  } catch (const formats::FileError& error) {
    PrintProblem(error.what());
    return false;
  }
}

}  // namespace reprise::cli

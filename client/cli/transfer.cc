#include "client/cli/transfer.h"

#include <unistd.h>

#include <stdexcept>
#include <utility>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/synchronization/mutex.h"
#include "client/cli/interrupt.h"
#include "client/cli/progress.h"
#include "client/cli/report.h"
#include "client/formats/array_file.h"
#include "client/formats/number.h"
#include "client/formats/output_file.h"

namespace reprise::cli {
namespace {

template <size_t kAlternative = 0>
formats::Values Zeros(Type type, size_t count) {
  using Vector = std::variant_alternative_t<kAlternative, formats::Values>;
  if constexpr (kAlternative + 1 < std::variant_size_v<formats::Values>) {
    if (TypeOf<typename Vector::value_type>() != type) return Zeros<kAlternative + 1>(type, count);
  }
  return Vector(count);
}

const Declaration& FindBuffer(const Signature& signature, std::string_view flag,
                              const std::string& name) {
  if (const Declaration* buffer = signature.FindBuffer(name)) return *buffer;
  if (flag == "--in" && signature.FindParam(name) != nullptr) {
    throw std::runtime_error("--in: \"" + name + "\" is a parameter; give its value with --set");
  }
  const std::string known =
      absl::StrJoin(signature.buffers, ", ",
                    [](std::string* text, const Declaration& each) { *text += each.name; });
  throw std::runtime_error(absl::StrCat(flag, ": the graph has no buffer \"", name,
                                        "\"; it declares ", known.empty() ? "none" : known));
}

formats::Array Read(const Declaration& declared, const std::string& path, const Options& options,
                    std::optional<bool> progress) {
  StatusLine line(progress);
  const auto show = [&](double fraction) {
    ThrowIfInterrupted();
    ShowReading(line, declared.name, fraction);
  };
  // A sparse matrix takes twice its size while it is read.
  const int64_t half_of_memory = sysconf(_SC_PHYS_PAGES) / 2 * sysconf(_SC_PAGESIZE);
  return formats::ReadArray(
      path, {Zeros(declared.type, 0), declared.shape.size(), declared.sparse, declared.shape}, show,
      options.max_input.value_or(half_of_memory));
}

const formats::Array& ReadOnce(SharedInputs& shared, const Declaration& declared,
                               const std::string& path, const Options& options) {
  const absl::MutexLock lock(shared.mutex);
  if (shared.failure) std::rethrow_exception(shared.failure);
  try {
    if (!shared.arrays.contains(declared.name))
      shared.arrays.emplace(declared.name, Read(declared, path, options, /*progress=*/false));
  } catch (const std::exception&) {
    shared.failure = std::current_exception();
    throw;
  }
  return shared.arrays.at(declared.name);
}

Buffer Upload(const Session& session, const formats::Array& array) {
  const View values = std::visit([](const auto& vector) { return View(vector); }, array.values);
  if (!array.pattern) return session.Upload(values, array.shape);
  return session.Upload(Csr{array.shape[0], array.shape[1], array.pattern->row_offsets,
                            array.pattern->columns, values});
}

}  // namespace

Argument NumberArgument(const Signature& signature, const Assignment& setting) {
  const auto& [name, text] = setting;
  const Param* param = signature.FindParam(name);
  const Declaration* buffer = signature.FindBuffer(name);
  const bool takes_float =
      (param != nullptr && std::holds_alternative<double>(param->default_value)) ||
      (buffer != nullptr && (buffer->type == Type::kF64 || buffer->type == Type::kF32));
  if (!takes_float) {
    if (const auto value = formats::Parse<int64_t>(text)) return {name, *value};
    if (const auto value = formats::Parse<uint64_t>(text)) return {name, *value};
  }
  return {name, formats::Parse<double>(text).value()};
}

Arguments MakeArguments(const Session& session, const Signature& signature, const Options& options,
                        SharedInputs* shared) {
  // A mistyped name should not wait for a large file.
  for (const Assignment& input : options.inputs) FindBuffer(signature, "--in", input.name);
  Arguments arguments;
  for (const auto& [name, path] : options.inputs) {
    const Declaration& declared = *signature.FindBuffer(name);
    arguments.emplace_back(
        name, shared != nullptr ? Upload(session, ReadOnce(*shared, declared, path, options))
                                : Upload(session, Read(declared, path, options, options.progress)));
  }
  for (const Assignment& setting : options.settings) {
    arguments.push_back(NumberArgument(signature, setting));
  }
  ThrowIfInterrupted();
  return arguments;
}

void CheckTargets(const Signature& signature, const Targets& targets) {
  for (const auto& [name, path] : targets.buffers) {
    formats::CheckWritable(path, FindBuffer(signature, "--out", name).shape.size());
  }
  if (!targets.plot.empty() && !absl::EndsWithIgnoreCase(targets.plot, ".svg")) {
    throw formats::FileError(targets.plot + ": a plot is SVG, so the name must end in .svg");
  }
  for (const std::string& path : {targets.history, targets.plot}) {
    if (!path.empty()) const formats::OutputFile trial(path);
  }
}

Downloads::Downloads(const Executable& executable, const std::vector<Assignment>& outputs) {
  for (const auto& [name, path] : outputs) {
    const Buffer buffer = executable.GetBuffer(name);
    formats::Array array{buffer.shape(), Zeros(buffer.type(), buffer.size())};
    if (buffer.sparse()) {
      formats::CheckSparseWritable(path, array.shape);
      formats::Pattern& pattern = array.pattern.emplace();
      buffer.ReadPattern(pattern.row_offsets, pattern.columns);
    }
    downloads_.push_back({buffer, path, std::move(array)});
  }
}

std::vector<ReadBack> Downloads::Reads() {
  std::vector<ReadBack> reads;
  reads.reserve(downloads_.size());
  for (Download& each : downloads_) {
    const auto view = [](auto& vector) { return MutableView(vector); };
    reads.push_back({each.buffer, std::visit(view, each.array.values)});
  }
  return reads;
}

void Downloads::Fetch() {
  for (const ReadBack& read : Reads()) read.buffer.Read(read.values);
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

#include "client/description/description.h"

#include <google/protobuf/descriptor.h>
#include <google/protobuf/io/tokenizer.h>
#include <google/protobuf/json/json.h>
#include <google/protobuf/message.h>
#include <google/protobuf/text_format.h>
#include <re2/re2.h>
#include <utf8_validity.h>

#include <algorithm>
#include <cstdint>
#include <filesystem>
#include <map>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "client/description/files.h"
#include "client/description/json_lines.h"
#include "client/description/sources.h"
#include "client/description/string_pieces.h"
#include "client/failure.h"
#include "proto/piece_key.h"
#include "proto/protocol.h"

namespace reprise::client {
namespace {

namespace fs = std::filesystem;
namespace pb = google::protobuf;
using Locations = pb::TextFormat::ParseInfoTree;

// Protobuf parses 100 nested messages, and the graph travels inside a few.
constexpr int kMaxDepth = 90;

std::string Where(const v1::LoadGraph& load, int line) {
  return line > 0 ? absl::StrCat(load.file(), ":", line, ": ") : absl::StrCat(load.file(), ": ");
}

struct FirstError : pb::io::ErrorCollector {
  void RecordError(int line_from_0, pb::io::ColumnNumber, std::string_view message) override {
    if (!cause.empty()) return;
    line = line_from_0 + 1;
    cause = message;
  }

  int line = 0;
  std::string cause;
};

void ParseText(std::string_view text, v1::LoadGraph& load, Locations& locations) {
  FirstError error;
  pb::TextFormat::Parser parser;
  parser.RecordErrorsTo(&error);
  parser.WriteLocationsTo(&locations);
  parser.SetRecursionLimit(kMaxDepth + 1);
  if (!parser.ParseFromString(text, load.mutable_graph())) {
    Refuse(Where(load, error.line), error.cause);
  }
}

void ParseJson(std::string_view text, v1::LoadGraph& load) {
  const absl::Status status = pb::json::JsonStringToMessage(text, load.mutable_graph());
  if (status.ok()) {
    for (const auto& [path, line] : JsonLines(text)) (*load.mutable_lines())[path] = line;
    return;
  }
  // Protobuf has the line only in its message, whose spacing it varies on purpose.
  std::string cause(status.message());
  absl::RemoveExtraAsciiWhitespace(&cause);
  int line = 0;
  std::string rest;
  RE2::PartialMatch(cause, R"(near (\d+):\d+ \(offset \d+\): (.*))", &line, &rest);
  Refuse(Where(load, line), rest.empty() ? cause : rest);
}

// The line of each of a field's values, from 1.
std::vector<int> Lines(const Locations& locations, const pb::FieldDescriptor* field) {
  std::vector<int> lines;
  if (!field->is_repeated()) {
    if (const auto at = locations.GetFieldLocation(field); at.ok()) {
      lines.push_back(at->name.start.line + 1);
    }
    return lines;
  }
  for (uint32_t occurrence = 0;; ++occurrence) {
    const auto at = locations.GetFieldLocation(field, occurrence);
    if (!at.ok()) return lines;
    for (const auto& value : at->values) lines.push_back(value.start.line + 1);
  }
}

using Runs = std::map<std::pair<int, int>, StringPieces>;

// For a field that holds code, notes the line of each of its strings, and refuses one that is lost.
void SurveyCode(const pb::Message& message, const pb::FieldDescriptor* field,
                const Locations& locations, const Runs& runs, const std::string& path,
                v1::LoadGraph& load) {
  if (field->is_repeated() || field->name() == "name" || field->name() == "file" ||
      field->name() == "label")
    return;
  const auto at = locations.GetFieldLocation(field);
  if (!at.ok() || at->values.empty()) return;
  const auto run = runs.find({at->values[0].start.line, at->values[0].start.column});
  if (run == runs.end()) return;
  const bool is_module = message.GetDescriptor() == v1::Module::descriptor();
  if (const auto lost = FindSwallowedPiece(message.GetReflection()->GetString(message, field),
                                           run->second, is_module ? "//" : "#")) {
    Refuse(Where(load, lost->line), "this string would become part of the ", lost->by,
           " before it, since strings are joined with nothing between; end that one with \\n");
  }
  if (field->name() != "compute") return;
  int line = at->name.start.line + 1;
  for (const StringPiece& piece : run->second) {
    if (std::exchange(line, piece.line) != piece.line)
      (*load.mutable_lines())[PieceKey(path, piece.offset)] = line;
  }
}

// Notes the line of every field under `path`, if `locations` is not null, and refuses what the
// daemon could not be sent. `line` is that of the message itself, or 0.
void Survey(const pb::Message& message, const Locations* locations, const Runs& runs,
            const std::string& path, int line, int depth, v1::LoadGraph& load) {
  if (depth > kMaxDepth) Refuse(Where(load, line), "nodes are nested too deeply");
  const pb::Reflection& reflection = *message.GetReflection();
  if (const auto& unknown = reflection.GetUnknownFields(message); !unknown.empty()) {
    Refuse(Where(load, line), "unknown field number ", unknown.field(0).number(), " in ",
           path.empty() ? "the graph" : path);
  }
  std::vector<const pb::FieldDescriptor*> fields;
  reflection.ListFields(message, &fields);
  for (const pb::FieldDescriptor* field : fields) {
    const bool repeated = field->is_repeated();
    const std::vector<int> lines = locations ? Lines(*locations, field) : std::vector<int>();
    for (int i = 0; i < (repeated ? reflection.FieldSize(message, field) : 1); ++i) {
      const int index = repeated ? i : -1;
      std::string name = absl::StrCat(path, path.empty() ? "" : ".", field->name());
      if (repeated) absl::StrAppend(&name, "[", i, "]");
      const int field_line = std::cmp_less(i, lines.size()) ? lines[i] : line;
      if (field_line > 0) (*load.mutable_lines())[name] = field_line;
      if (field->type() == pb::FieldDescriptor::TYPE_MESSAGE) {
        Survey(repeated ? reflection.GetRepeatedMessage(message, field, i)
                        : reflection.GetMessage(message, field),
               locations == nullptr ? nullptr : locations->GetTreeForNested(field, index), runs,
               name, field_line, depth + 1, load);
      } else if (field->type() == pb::FieldDescriptor::TYPE_STRING &&
                 !utf8_range::IsStructurallyValid(
                     repeated ? reflection.GetRepeatedString(message, field, i)
                              : reflection.GetString(message, field))) {
        Refuse(Where(load, field_line), name, " is not UTF-8");
      } else if (field->type() == pb::FieldDescriptor::TYPE_STRING && locations != nullptr) {
        SurveyCode(message, field, *locations, runs, name, load);
      }
    }
  }
}

void InlineModules(const fs::path& folder, v1::LoadGraph& load) {
  for (int i = 0; i < load.graph().modules_size(); ++i) {
    v1::Module& module = *load.mutable_graph()->mutable_modules(i);
    if (!module.has_file()) continue;
    const auto line = load.lines().find(absl::StrCat("modules[", i, "].file"));
    const std::string where =
        absl::StrCat(Where(load, line == load.lines().end() ? 0 : line->second), "module \"",
                     module.name(), "\": ");
    const fs::path file = folder / module.file();
    const fs::path extension = file.extension();
    if (extension == ".cubin") {
      module.set_cubin(ReadFile(file, where));
      continue;
    }
    if (extension != ".cu" && extension != ".ptx") {
      Refuse(where, module.file(), " is not a .cu, .ptx or .cubin file");
    }
    std::string& text = extension == ".cu" ? *module.mutable_cuda_source() : *module.mutable_ptx();
    text = ReadFile(file, where);
    if (!utf8_range::IsStructurallyValid(text)) Refuse(where, file.string(), " is not UTF-8");
  }
}

bool AnyKernel(const pb::RepeatedPtrField<v1::Node>& nodes) {
  return std::ranges::any_of(nodes, [](const v1::Node& node) {
    return node.has_kernel() || AnyKernel(node.loop().nodes()) ||
           AnyKernel(node.branch().then_nodes()) || AnyKernel(node.branch().else_nodes());
  });
}

}  // namespace

v1::LoadGraph ParseDescription(std::string_view data, reprise_format format, const fs::path& path) {
  v1::LoadGraph load;
  load.set_file(path.empty() ? "<string>" : LabelOf(path.filename()));
  if (format == REPRISE_FORMAT_PYTHON) {
    *load.mutable_graph() = ProgramOf(data, ProgramPath(path));
    return load;
  }

  Locations locations;
  Runs runs;
  if (format == REPRISE_FORMAT_TEXT) {
    ParseText(Unmarked(data, Where(load, 1)), load, locations);
    runs = FindStringPieces(Unmarked(data, Where(load, 1)));
  } else if (format == REPRISE_FORMAT_JSON) {
    ParseJson(Unmarked(data, Where(load, 1)), load);
  } else if (format != REPRISE_FORMAT_BINARY) {
    Refuse(format, " is not a format of descriptions");
  } else if (!load.mutable_graph()->ParseFromString(data)) {
    Refuse(Where(load, 0), "not a reprise.v1.Graph in binary format");
  }
  Survey(load.graph(), format == REPRISE_FORMAT_TEXT ? &locations : nullptr, runs, "", 0, 0, load);
  InlineModules(path.parent_path(), load);
  InlineSources(path.parent_path(), Where(load, 0), *load.mutable_graph());
  return load;
}

v1::LoadGraph ReadDescription(const fs::path& path) {
  const fs::path file = ProgramPath(path).file;
  const std::string extension = absl::AsciiStrToLower(file.extension().string());
  reprise_format format = REPRISE_FORMAT_TEXT;
  if (extension == ".json") {
    format = REPRISE_FORMAT_JSON;
  } else if (extension == ".binpb") {
    format = REPRISE_FORMAT_BINARY;
  } else if (extension == ".py") {
    format = REPRISE_FORMAT_PYTHON;
  } else if (extension != ".txtpb") {
    Refuse(path.string(),
           ": a description is a .txtpb, .json or .binpb file, and a program a .py file");
  }
  return ParseDescription(ReadFile(file, ""), format, path);
}

bool HasKernels(const v1::Graph& graph) { return AnyKernel(graph.nodes()); }

}  // namespace reprise::client

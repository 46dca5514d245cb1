#include <google/protobuf/io/tokenizer.h>
#include <google/protobuf/text_format.h>

#include <memory>
#include <string>
#include <utility>

#include "absl/log/check.h"
#include "absl/strings/str_split.h"
#include "server/compiler/emit/emit.h"
#include "server/compiler/explain/explain.h"
#include "server/compiler/passes/pipeline.h"
#include "server/compiler/python/description_script.h"
#include "server/compiler/python/program_script.h"
#include "server/ops/registry.h"
#include "tests/fuzz/targets.h"

namespace reprise::fuzz {
namespace {

constexpr char kSurroundings[] = R"(
  params { name: "a" f64: 0.5 }
  params { name: "k" i64: 3 }
  buffers { name: "A" shape: ["n", "n"] sparse: true }
  buffers { name: "u" shape: ["n", "m"] }
  buffers { name: "x" shape: "n" }
  buffers { name: "y" shape: "n" type: F32 }
  buffers { name: "z" shape: "n + 1" type: U8 }
  buffers { name: "c" shape: "n" type: I32 }
  buffers { name: "h" type: U64 }
  buffers { name: "s" }
  nodes { name: "main" loop { nodes { compute: "" } max_iterations: "k" } }
)";

bool ParseQuietly(std::string_view text, v1::Graph& graph) {
  struct : google::protobuf::io::ErrorCollector {
    void RecordError(int, google::protobuf::io::ColumnNumber, std::string_view) override {}
  } quiet;
  google::protobuf::TextFormat::Parser parser;
  parser.RecordErrorsTo(&quiet);
  parser.SetRecursionLimit(100);  // As on the wire.
  return parser.ParseFromString(text, &graph);
}

// A refusal must blame the input, and say why.
bool Accepted(const absl::Status& status) {
  CHECK(status.ok() || (!absl::IsInternal(status) && !status.message().empty())) << status;
  return status.ok();
}

bool Compile(Program checked) {
  PassLog log({Pass::kCheck, Pass::kLower, Pass::kFuse});
  const auto program = Settle(std::move(checked), &log);
  const auto plan_of = [&](const Variant& variant) {
    Plan plan = MakePlan(program, variant, &log);
    CHECK_OK(log.status());
    return plan;
  };
  if (!Accepted(Emit(plan_of({.fuse = false}), Target::kCpu).status())) return false;
  const auto general = std::make_shared<const Plan>(plan_of({}));
  if (!Accepted(Emit(*general, Target::kCuda).status())) return false;
  // Every pass at once, with the layouts in turn.
  Variant variant = {.resident = true, .recompute = true};
  for (int offsets : program->worth_repacking)
    variant.layouts[offsets] = variant.layouts.empty() ? Layout::kDiagonals : Layout::kSplitRows;
  Accepted(Emit(plan_of(variant), Target::kCuda).status());

  constexpr DeviceLimits kGpu = {132, 2048, 1024};
  const absl::StatusOr<Sizes> sizes =
      ResolveSizes(*program, general->symbols, {}, /*partial=*/true);
  if (!Accepted(sizes.status())) return true;
  const Choice choice = ChoosePlan(general, {}, LoopMode::kAuto, *sizes, kGpu).value();
  CHECK(!Explain(choice, *sizes, "cuda", kGpu).json.empty());
  return true;
}

bool Compile(const python::Script& script, const python::Givens& givens) {
  absl::StatusOr<python::Specialised> made =
      script.Specialise(givens, *NewLibrary(), /*partial=*/true);
  return Accepted(made.status()) && Compile(std::move(made->program));
}

bool Compile(const v1::Graph& graph) {
  absl::StatusOr<python::Described> described = python::LoadDescription(graph, {}, *NewLibrary());
  if (!Accepted(described.status())) return false;
  auto* checked = std::get_if<python::Specialised>(&*described);
  return checked != nullptr ? Compile(std::move(checked->program))
                            : Compile(*std::get<1>(*described), {});
}

// By the first letter of a parameter's name.
python::Given GivenFor(char letter) {
  if (letter == 'n' || letter == 's' || letter == 't') return {Number(int64_t{3})};
  if (letter == 'f') return {Number(0.5)};
  const bool matrix = letter == 'A' || letter == 'm';
  return {std::nullopt,
          false,
          {letter == 'k' ? Type::kI32 : Type::kF64},
          letter == 'A',
          {std::vector<int64_t>(matrix ? 2 : 1, 6), 9}};
}

// Protobuf lets no other text reach the daemon.
bool SurvivesTheWire(const v1::Graph& graph) {
  return v1::Graph().ParseFromString(graph.SerializeAsString());
}

}  // namespace

bool Language(std::string_view input) {
  static const v1::Graph* const surroundings = [] {
    auto* graph = new v1::Graph;
    CHECK(ParseQuietly(kSurroundings, *graph));
    return graph;
  }();
  v1::Graph graph = *surroundings;
  v1::Loop& loop = *graph.mutable_nodes(0)->mutable_loop();
  const std::pair<std::string, std::string> parts = absl::StrSplit(input, absl::MaxSplits('$', 1));
  loop.mutable_nodes(0)->set_compute(parts.first);
  if (!parts.second.empty()) loop.set_until(parts.second);
  return SurvivesTheWire(graph) && Compile(graph);
}

bool Python(std::string_view input) {
  v1::Graph graph;
  graph.set_entry("f");
  graph.add_sources()->set_name("f");
  graph.mutable_sources(0)->set_text(
      absl::StrCat("import numpy as np, math; from reprise import *\n", input));
  if (!SurvivesTheWire(graph)) return false;
  const auto script = python::LoadProgram(graph, *NewLibrary());
  if (!Accepted(script.status())) return false;
  python::Givens givens;
  for (const std::string& name : (*script)->signature().open()) givens[name] = GivenFor(name[0]);
  return Compile(**script, givens);
}

bool Description(std::string_view input) {
  v1::Graph graph;
  return ParseQuietly(input, graph) && SurvivesTheWire(graph) && Compile(graph);
}

}  // namespace reprise::fuzz

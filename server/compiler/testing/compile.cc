#include "server/compiler/testing/compile.h"

#include <google/protobuf/text_format.h>
#include <re2/re2.h>

#include <memory>
#include <stdexcept>
#include <utility>

#include "server/compiler/check/check.h"
#include "server/compiler/check/fields.h"

namespace reprise::test {
namespace {

constexpr std::string_view kDeclarations = R"(
  params { name: "a" f64: 0.5 }
  buffers { name: "A" shape: ["n", "n"] sparse: true }
  buffers { name: "D" shape: ["n", "m"] }
  buffers [{ name: "x" shape: "n" }, { name: "y" shape: "n" }, { name: "z" shape: "m" }]
  buffers [{ name: "f" shape: "n" type: F32 }, { name: "k" shape: "n" type: I64 }, { name: "s" }]
)";

class Anything : public Callee {
  std::string_view Name() const override { return "anything"; }
  std::string Describe() const override { return "anything"; }
};

class AnyLibrary : public Library {
  absl::Status Declare(Scope&, const v1::Graph&, const SourceMap&) override {
    return absl::OkStatus();
  }
  absl::StatusOr<LibraryCall> CheckCall(Scope& scope, const v1::Node& node) override {
    LibraryCall call = {.place = scope.place(),
                        .callee = std::make_shared<Anything>(),
                        .unchecked = node.has_kernel()};
    for (const v1::Sort::Key& key : node.sort().keys()) {
      ASSIGN_OR_RETURN(call.writes.emplace_back(),
                       CheckArrayField(scope, "key", key.buffer(), true));
    }
    for (const v1::Kernel::Arg& arg : node.kernel().args()) {
      if (!arg.has_write()) continue;
      ASSIGN_OR_RETURN(call.writes.emplace_back(),
                       CheckArrayField(scope, "arg", arg.write(), true));
    }
    return call;
  }
};

void ThrowIfFailed(const absl::Status& status) {
  if (!status.ok()) throw std::runtime_error(status.ToString());
}

}  // namespace

Program CheckedWhole(const std::string& description) {
  v1::Graph graph;
  if (!google::protobuf::TextFormat::ParseFromString(description, &graph))
    throw std::runtime_error("the description does not parse");
  AnyLibrary library;
  absl::StatusOr<Program> program = Check(graph, {}, library);
  ThrowIfFailed(program.status());
  return *std::move(program);
}

Program Checked(std::string_view nodes) { return CheckedWhole(absl::StrCat(kDeclarations, nodes)); }

std::string Computing(std::string_view statements) {
  return absl::StrCat("nodes { compute: '", absl::CEscape(statements), "' }");
}

std::string Looping(std::string_view nodes) {
  return absl::StrCat("nodes { name: 'main' loop { max_iterations: '10' ", nodes, " } }");
}

std::string TextAfter(Pass pass, Program program, const Variant& variant) {
  PassLog log({pass});
  MakePlan(Settle(std::move(program), &log), variant, &log);
  ThrowIfFailed(log.status());
  std::string text = log.TextAfter(pass);
  RE2::GlobalReplace(&text, "(?m)^ +|#[0-9]+", "");
  return text;
}

Program With(Program program, Statement statement) {
  Node& node = program.nodes.emplace_back();
  node.path = node.key = "by hand";
  node.kind = "compute";
  node.content = Compute{{std::move(statement)}};
  return program;
}

ArrayPtr Input(const Program& program, std::string_view name) {
  return WholeOf(program.symbols, program.inputs.find(name)->second);
}

}  // namespace reprise::test

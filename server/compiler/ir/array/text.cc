#include "server/compiler/ir/array/text.h"

#include "absl/strings/str_join.h"
#include "server/base/status.h"
#include "server/compiler/ir/array/value_text.h"

namespace reprise {
namespace {

class ProgramWriter : public TextWriter {
 public:
  explicit ProgramWriter(const Program& program) : TextWriter(program, program.symbols) {
    for (const auto& [name, id] : program.inputs) {
      const Symbol& symbol = program.symbols[id];
      Line(absl::StrCat(symbol.role == Symbol::kBuffer  ? "buffer "
                        : symbol.role == Symbol::kParam ? "param "
                                                        : "extent ",
                        name, ": ", symbol.sparse() ? "sparse " : "",
                        TypeText(symbol.type, symbol.shape)));
    }
    Write(program.nodes);
  }

 private:
  std::string Value(const ArrayPtr& array) { return ValueText(*this, array); }

  void Assign(const ArrayPtr& target, std::string_view sign,
              absl::FunctionRef<std::string()> value) {
    const std::string left = Value(target);
    Line(absl::StrCat(left, ": ", TypeText(target->type, target->shape), " ", sign, " ", value()));
  }
  void Assign(const ArrayPtr& target, std::string_view sign, const ArrayPtr& value) {
    Assign(target, sign, [&] { return Value(value); });
  }
  void Field(std::string_view name, const ArrayPtr& value) {
    if (value) Line(absl::StrCat(name, " ", Value(value)));
  }
  template <typename List>
  void Part(std::string_view head, const List& list) {
    if (!list.empty()) Indented(head, [&] { Write(list); });
  }

  void Write(const Nodes& nodes) {
    const auto path = [&](std::string* out, int k) { out->append(Quoted(nodes[k].path)); };
    for (const Node& node : nodes) {
      Indented(absl::StrCat(node.kind, " ", Quoted(node.path), node.edges.empty() ? "" : " after ",
                            absl::StrJoin(node.edges, ", ", path)),
               [&] { std::visit([this](const auto& content) { Write(content); }, node.content); });
    }
  }
  void Write(const Marker&) {}
  void Write(const Jump& jump) {
    Line(jump.label == kNone ? "to the end" : absl::StrCat("to ", jump.label));
  }
  void Write(const Label& label) { Line(absl::StrCat(label.label, ":")); }
  void Write(const Compute& compute) {
    for (const Statement& statement : compute.statements) {
      ForgetVariables();
      std::visit([this](const auto& what) { Write(what); }, statement.what);
    }
  }
  void Write(const LibraryCall& call) {
    Line(absl::StrCat("call ", call.callee->Name(), " reads(", SymbolsText(call.reads), ") writes(",
                      SymbolsText(call.writes), ")"));
  }
  void Write(const Branch& branch) {
    Field("if", branch.condition);
    Part("then", branch.then_nodes);
    Part("else", branch.else_nodes);
  }
  void Write(const Loop& loop) {
    Field("min_iterations", loop.min_iterations);
    Field("max_iterations", loop.max_iterations);
    Field("until", loop.until);
    Field("abort_if", loop.abort_if);
    Field("done", loop.done);
    for (const Monitor& monitor : loop.monitors)
      Field("monitor " + Quoted(monitor.name), monitor.value);
    Part("restart", loop.restart);
    Part("body", loop.body);
  }

  void Write(const Update& update) { Assign(update.target, "=", update.value); }
  void Write(const Scatter& scatter) {
    Assign(scatter.target,
           absl::StrCat(scatter.combine ? TraitsOf(*scatter.combine).spelling : "", "="),
           scatter.value);
  }
  void Write(const Scan& scan) {
    Assign(scan.target, "=", [&] {
      return absl::StrCat(scan.exclusive ? "exclusive_" : "", "scan<",
                          TraitsOf(scan.combining.reducer).spelling, ">(", Value(scan.input), ")");
    });
  }
  void Write(const SegmentedReduce& reduce) {
    Assign(reduce.target, "=", [&] {
      return absl::StrCat("segments<", TraitsOf(reduce.combining.reducer).spelling, ">(",
                          Value(reduce.input), ", ", Value(reduce.offsets),
                          reduce.longest ? ", longest " + Value(reduce.longest) : "", ")");
    });
  }
  void Write(const Parallel& block) { Write(block.items, "parallel "); }

  void Write(const Steps& steps) {
    for (const Step& step : steps) std::visit([this](const auto& what) { Write(what); }, step.what);
  }
  void Write(const step::Set& set) {
    Assign(arrays::Local(set.variable, set.value->type), "=", set.value);
  }
  void Write(const step::Store& store) { Assign(store.target, "=", store.value); }
  void Write(const step::Accumulate& add) {
    Assign(add.target, absl::StrCat(TraitsOf(add.function).spelling, "="), add.value);
  }
  void Write(const step::If& branch) {
    Indented("if " + Value(branch.condition), [&] { Write(branch.then); });
    Part("else", branch.otherwise);
  }
  void Write(const step::For& loop, std::string_view kind = "") {
    const std::string variable = VariableText(loop.variable);
    const std::string begin = Value(loop.begin);
    Indented(absl::StrCat(kind, "for ", variable, " in ", begin, "..", Value(loop.end)),
             [&] { Write(loop.body); });
  }
  void Write(const step::Break&) { Line("break"); }
  void Write(const step::Jump& jump) { Line("goto " + VariableText(jump.label)); }
  void Write(const step::Label& label) { Line(VariableText(label.label) + ":"); }
};

}  // namespace

std::string TextOf(const Program& program) { return ProgramWriter(program).text(); }

}  // namespace reprise

#include "tests/oracle/interpreter.h"

#include <cmath>
#include <map>
#include <utility>

#include "tests/oracle/block_runner.h"
#include "tests/oracle/evaluator.h"
#include "tests/oracle/node_runner.h"

namespace reprise::oracle {

Interpreter::Interpreter(const Program& program, const Setting& setting) : program_(&program) {
  state_.setting = setting;
}

void Interpreter::RunAll() {
  for (const Node& node : program_->nodes) Run(node);
}

void Interpreter::Run(const Node& node) {
  for (size_t id = state_.arrays.size(); id < program_->variables.size(); ++id) {
    state_.arrays.push_back(FirstContents(program_->seed, program_->variables[id], state_.setting));
  }
  if (stopped()) return;
  reached_.insert(node.name);
  if (node.kind == Node::Kind::kBranch) {
    return RunList(Evaluator(state_).Evaluate(*node.condition) != 0 ? node.nodes : node.else_nodes);
  }
  if (node.kind == Node::Kind::kLoop) return RunLoop(node);
  last_compute_ = node.name;
  if (node.kind == Node::Kind::kSort) RunSort(*program_, node.sort, state_);
  if (node.kind == Node::Kind::kScan) RunScan(*program_, node.combine, state_);
  if (node.kind == Node::Kind::kSegmentedReduce)
    RunSegmentedReduce(*program_, node.combine, state_);
  for (const Statement& statement : node.statements) {
    if (statement.kind == Statement::Kind::kPrange) {
      RunBlock(*program_, statement, state_);
    } else {
      RunAssignment(statement);
    }
  }
}

void Interpreter::RunList(const std::vector<Node>& nodes) {
  for (const Node& node : nodes) Run(node);
}

void Interpreter::RunAssignment(const Statement& statement) {
  const Expression& target = *statement.target;
  const Variable& variable = program_->variables[target.id];
  Evaluator evaluator(state_, variable.role == Variable::Role::kRounded);

  std::map<int, int64_t> running;  // Index names and their lengths.
  const int64_t whole = state_.Elements(target);
  int64_t elements = whole;
  for (size_t axis = 0; axis < target.args.size(); ++axis) {
    if (target.args[axis]->kind != Expression::Kind::kIndexName) continue;
    const int64_t length = state_.Length(target, axis);
    if (running.emplace(target.args[axis]->id, length).second) elements *= length;
  }
  if (elements == 0) {
    evaluator.CheckUnneeded(target);
    evaluator.CheckUnneeded(*statement.value);
  }

  std::vector<Value> result = state_.arrays[target.id].values;
  for (int64_t element = 0; element < elements; ++element) {
    int64_t rest = element / whole;
    for (const auto& [index_name, length] : running) {
      evaluator.Bind(index_name, rest % length);
      rest /= length;
    }
    const int64_t at = element % whole;
    const Value value = state_.ForStore(variable, evaluator.Evaluate(*statement.value, at));
    result[evaluator.Locate(target, at)] = value;
  }
  state_.arrays[target.id].values = std::move(result);
}

void Interpreter::RunLoop(const Node& loop) {
  const Value most = Evaluator(state_).Evaluate(*loop.max_iterations);
  const Value least = loop.min_iterations ? Evaluator(state_).Evaluate(*loop.min_iterations) : 0;
  if (least < 0 || least > most) throw Unsuitable("bad bounds of a loop");
  const bool top_level = state_.iterations.empty();
  if (top_level) outcome_.last_loop = loop.name;

  LoopOutcome& result = outcome_.loops[loop.name];
  result.reason = "UNFINISHED";
  result.iterations = 0;
  state_.iterations.push_back(0);
  while (true) {
    if (result.iterations >= least) {
      std::string reason = Check(loop, result.iterations == most);
      Sample sample{loop.name, state_.iterations, {}};
      for (const Monitor& monitor : loop.monitors) {
        const auto value = static_cast<double>(Evaluator(state_).Evaluate(*monitor.value));
        if (std::isnan(value) && (reason == "CONVERGED" || reason == "COMPLETED"))
          reason = "NON_FINITE";
        if (!reason.empty() || result.iterations % monitor.every == 0) {
          sample.monitors[monitor.name] = value;
        }
      }
      if (!sample.monitors.empty()) outcome_.samples.push_back(sample);
      if (!reason.empty()) {
        result.reason = reason;
        result.monitors = sample.monitors;
        break;
      }
    }
    RunList(loop.nodes);
    if (stopped()) return;
    state_.iterations.back() = ++result.iterations;
    ++result.total_iterations;
  }
  state_.iterations.pop_back();

  state_.converged.erase(loop.name);
  if (result.reason == "CONVERGED") {
    state_.converged.insert(loop.name);
    if (top_level) outcome_.reason = result.reason;
  } else if (result.reason != "COMPLETED" && !loop.may_fail) {
    outcome_.reason = result.reason;
    outcome_.stopped_in = loop.name;
  }
}

std::string Interpreter::Check(const Node& loop, bool at_cap) {
  Evaluator until(state_), abort_if(state_);
  const bool converged = loop.until && until.Evaluate(*loop.until) != 0;
  const bool aborted = loop.abort_if && abort_if.Evaluate(*loop.abort_if) != 0;
  if (until.met_non_finite()) return "NON_FINITE";
  if (abort_if.met_non_finite()) {
    if (converged) throw Unsuitable("abort_if need not be evaluated");
    return "NON_FINITE";
  }
  if (converged) return "CONVERGED";
  if (aborted) return "ABORTED";
  if (at_cap) return loop.until ? "MAX_ITERATIONS" : "COMPLETED";
  return "";
}

}  // namespace reprise::oracle

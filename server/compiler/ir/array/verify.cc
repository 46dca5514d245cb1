#include "server/compiler/ir/array/verify.h"

#include <algorithm>
#include <set>

#include "server/base/status.h"
#include "server/compiler/ir/array/value_rules.h"
#include "server/compiler/ir/array/value_text.h"

namespace reprise {
namespace {

class ProgramVerifier {
 public:
  explicit ProgramVerifier(const Program& program) : program_(program) { Check(program.nodes); }

  const absl::Status& status() const { return status_; }

 private:
  void Require(bool holds, std::string_view fault) {
    if (!holds && status_.ok())
      status_ = absl::InternalError(absl::StrCat("array IR: ", where_, ": ", fault));
  }

  // Its operands first, so that whatever is printed is sound but for its top.
  void CheckParts(const ArrayPtr& array) {
    Budget::Spend(10);
    for (const ArrayPtr& operand : array->operands) CheckParts(operand);
    if (!status_.ok() || FollowsItsRule(program_, *array)) return;
    TextWriter writer(program_, program_.symbols);
    std::string operands;
    for (const ArrayPtr& operand : array->operands)
      absl::StrAppend(&operands, operands.empty() ? "" : ", ", ValueText(writer, operand));
    Require(false, absl::StrCat("a ", writer.TypeText(array->type, array->shape), " of (", operands,
                                ") breaks the rule of its operation"));
  }
  void CheckValue(const ArrayPtr& array) {
    CheckParts(array);
    Require(!array->Is<op::Matrix>(), "a sparse matrix is used as an array");
    Require(std::ranges::includes(bound_, array->free), "a variable is used outside its scope");
  }
  void CheckScalar(const ArrayPtr& array, Type type) {
    CheckValue(array);
    Require(array->rank() == 0 && array->type == type,
            absl::StrCat("a scalar ", NameOf(type), " is needed"));
  }
  void CheckTarget(const ArrayPtr& target) {
    CheckValue(target);
    Require(SymbolUnder(*target) != kNone, "the target is not stored");
  }
  void CheckStore(const ArrayPtr& target, const ArrayPtr& value) {
    CheckTarget(target);
    CheckValue(value);
    Require(value->type == target->type, "the value has not the target's type");
    Require(value->rank() == 0 || program_.SameShape(value->shape, target->shape),
            "the value has not the target's shape");
  }
  void CheckVector(const ArrayPtr& array) {
    CheckValue(array);
    Require(array->Is<op::Contents>() && array->rank() == 1, "a stored vector is needed");
  }

  void Check(const Nodes& nodes) {
    for (int k = 0; k < std::ssize(nodes); ++k) {
      where_ = "node " + Quoted(nodes[k].path);
      for (const std::vector<int>* earlier : {&nodes[k].after, &nodes[k].edges}) {
        Require(std::ranges::all_of(*earlier, [&](int other) { return 0 <= other && other < k; }),
                "an edge comes from no earlier node");
      }
      std::visit([this](const auto& content) { Check(content); }, nodes[k].content);
    }
  }
  void Check(const Marker&) {}
  void Check(const Jump&) {}
  void Check(const Label&) {}
  void Check(const LibraryCall& call) { Require(call.callee != nullptr, "it has no callee"); }
  void Check(const Compute& compute) {
    for (const Statement& statement : compute.statements) {
      where_ = statement.text;
      std::visit([this](const auto& what) { Check(what); }, statement.what);
    }
  }
  void Check(const Branch& branch) {
    CheckScalar(branch.condition, Type::kBool);
    Check(branch.then_nodes);
    Check(branch.else_nodes);
  }
  void Check(const Loop& loop) {
    CheckScalar(loop.min_iterations, Type::kI64);
    CheckScalar(loop.max_iterations, Type::kI64);
    if (loop.until) CheckScalar(loop.until, Type::kBool);
    if (loop.done) CheckScalar(loop.done, Type::kBool);
    if (loop.abort_if) CheckScalar(loop.abort_if, Type::kI64);
    for (const Monitor& monitor : loop.monitors) CheckScalar(monitor.value, Type::kF64);
    Check(loop.restart);
    Check(loop.body);
  }

  void Check(const Update& update) {
    CheckStore(update.target, update.value);
    Require(!update.target->Is<op::Gather>(), "only a scatter stores to a gather");
  }
  void Check(const Scatter& scatter) {
    CheckStore(scatter.target, scatter.value);
    Require(scatter.target->Is<op::Gather>(), "a scatter stores to a gather");
  }
  void Check(const Scan& scan) {
    CheckVector(scan.target);
    CheckVector(scan.input);
    Require(program_.SameShape(scan.target->shape, scan.input->shape), "the lengths differ");
  }
  void Check(const SegmentedReduce& reduce) {
    for (const ArrayPtr& vector : {reduce.target, reduce.input, reduce.offsets})
      CheckVector(vector);
    if (reduce.longest) CheckScalar(reduce.longest, Type::kI64);
  }
  void Check(const Parallel& block) {
    Check(block.items);
    bound_.clear();
  }

  void Check(const Steps& steps) {
    for (const Step& step : steps) std::visit([this](const auto& what) { Check(what); }, step.what);
  }
  void Check(const step::Set& set) {
    CheckScalar(set.value, set.value->type);
    bound_.insert(set.variable);
  }
  void Check(const step::Store& store) {
    CheckTarget(store.target);
    CheckScalar(store.target, store.value->type);
    CheckScalar(store.value, store.target->type);
  }
  void Check(const step::Accumulate& add) {
    CheckTarget(add.target);
    CheckScalar(add.target, add.target->type);
    CheckScalar(add.value, add.site == kNone ? add.target->type : AccumulatorOf(add.value->type));
  }
  void Check(const step::If& branch) {
    CheckScalar(branch.condition, Type::kBool);
    Check(branch.then);
    Check(branch.otherwise);
  }
  void Check(const step::For& loop) {
    CheckScalar(loop.begin, Type::kI64);
    CheckScalar(loop.end, Type::kI64);
    bound_.insert(loop.variable);
    Check(loop.body);
    bound_.erase(loop.variable);
  }
  void Check(const step::Break&) {}
  void Check(const step::Jump&) {}
  void Check(const step::Label&) {}

  const Program& program_;
  std::string where_;
  std::set<int> bound_;  // the variables of the open block
  absl::Status status_;
};

}  // namespace

absl::Status Verify(const Program& program) { return ProgramVerifier(program).status(); }

}  // namespace reprise

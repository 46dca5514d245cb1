#include "tests/oracle/evaluator.h"

#include <cmath>
#include <span>

#include "tests/oracle/build.h"

namespace reprise::oracle {
namespace {

using Kind = Expression::Kind;

bool IsInvariantScalar(const Expression& e) { return e.shape.empty() && e.free_indices == 0; }

int64_t CheckIndex(const Expression& subscript, Value index, int64_t length) {
  if (subscript.literal && index < 0) index += length;
  if (index < 0 || index >= length) throw Fault("index out of range");
  return static_cast<int64_t>(index);
}

std::span<const Expr> SubscriptsOf(const Expression& e) {
  return std::span(e.args).subspan(e.kind == Kind::kSubscript ? 1 : 0);
}

}  // namespace

void Evaluator::Bind(int index_name, int64_t value) {
  indices_[index_name] = value;
  Changed();
}

void Evaluator::SetLocal(int id, Value value) {
  locals_[id] = value;
  Changed();
}

void Evaluator::Count(int index_name, const Range& range,
                      const std::function<bool(int64_t)>& visit) {
  const auto bound = [&](const Expr& e) { return static_cast<int64_t>(Evaluate(*e)); };
  const int64_t start = bound(range.start), stop = bound(range.stop), step = bound(range.step);
  if (step == 0) throw Fault("a range with step 0");
  const int64_t outer = indices_[index_name];
  for (int64_t i = start; step > 0 ? i < stop : i > stop; i += step) {
    Bind(index_name, i);
    if (!visit(i)) break;
  }
  Bind(index_name, outer);
}

Value Evaluator::Evaluate(const Expression& e, int64_t at) {
  const auto arg = [&](int i) { return Evaluate(*e.args[i], at); };
  switch (e.kind) {
    case Kind::kLiteral:
      return e.value;
    case Kind::kParameter:
      return state_.setting.Of(static_cast<Parameter>(e.id));
    case Kind::kIndexName:
      return indices_[e.id];
    case Kind::kLocal:
      return locals_.at(e.id);
    case Kind::kIteration:
      return state_.iterations.back();
    case Kind::kConverged:
      return state_.converged.contains(e.name);
    case Kind::kRead:
      if (e.view == Expression::View::kData) return Load(e.id, Locate(e, at));
      if (e.view == Expression::View::kIndices) return state_.arrays[e.id].columns[Locate(e, at)];
      return state_.arrays[e.id].row_offsets[Locate(e, at)];
    case Kind::kSubscript: {
      const int64_t place = Locate(e, at);
      return Remembered(*e.args[0])[place];
    }
    case Kind::kTranspose: {
      int64_t place = 0;
      for (const Axis axis : e.args[0]->shape) {
        const int64_t length = state_.setting.Length(axis);
        place = place * length + at % length;
        at /= length;
      }
      return Evaluate(*e.args[0], place);
    }
    case Kind::kUnary:
      return Apply(e.op, e.type, arg(0));
    case Kind::kBinary:
      return Apply(e.op, e.type, arg(0), arg(1));
    case Kind::kComparison:
      return Compare(e.op, *e.args[0], *e.args[1], at) &&
             (e.args.size() == 2 || Compare(e.second_op, *e.args[1], *e.args[2], at));
    case Kind::kLogical:
      return e.op == Op::kAnd ? arg(0) != 0 && arg(1) != 0 : arg(0) != 0 || arg(1) != 0;
    case Kind::kSelect:
      return Convert(arg(arg(0) != 0 ? 1 : 2), e.type);
    case Kind::kCast:
      return Convert(arg(0), e.type);
    case Kind::kReduction:
    case Kind::kGenerator:
      if (e.free_indices != 0) return Reduce(e);
      if (!reductions_.contains(&e)) reductions_.emplace(&e, Reduce(e));
      return reductions_.at(&e);
    case Kind::kProduct:
    case Kind::kDiagonal:
      return Remembered(e)[e.shape.empty() ? 0 : at];
  }
  throw std::logic_error("unknown kind of expression");
}

Value Evaluator::Load(int variable, int64_t place) const {
  if (watcher_) watcher_(variable, place);
  return state_.arrays[variable].values[place];
}

int64_t Evaluator::Locate(const Expression& e, int64_t at) {
  const std::span<const Expr> subscripts = SubscriptsOf(e);
  if (subscripts.empty()) return e.axes.empty() ? 0 : at;
  if (e.shape.empty()) at = 0;
  int64_t place = 0, rest = 1;
  for (size_t axis = subscripts.size(); axis < e.axes.size(); ++axis)
    rest *= state_.Length(e, axis);
  for (size_t axis = 0; axis < subscripts.size(); ++axis) {
    const Expression& subscript = *subscripts[axis];
    const int64_t length = state_.Length(e, axis);
    place = place * length + CheckIndex(subscript, Evaluate(subscript, at / rest), length);
  }
  return place * rest + at % rest;
}

void Evaluator::CheckUnneeded(const Expression& e) {
  try {
    if (IsInvariantScalar(e)) {
      Evaluate(e);
    } else if (e.kind == Kind::kProduct && e.free_indices == 0) {
      Remembered(e);
    } else if (e.kind == Kind::kSelect || e.kind == Kind::kLogical) {
      CheckUnneeded(*e.args[0]);
      if (!IsInvariantScalar(*e.args[0])) return;
      const bool holds = Evaluate(*e.args[0]) != 0;
      if (e.kind == Kind::kSelect) return CheckUnneeded(*e.args[holds ? 1 : 2]);
      if (holds == (e.op == Op::kAnd)) CheckUnneeded(*e.args[1]);
    } else {
      for (const Expr& arg : e.args) CheckUnneeded(*arg);
      if (e.kind != Kind::kRead && e.kind != Kind::kSubscript) return;
      if (e.kind == Kind::kSubscript && e.args[0]->free_indices == 0) Remembered(*e.args[0]);
      size_t axis = 0;
      for (const Expr& subscript : SubscriptsOf(e)) {
        const int64_t length = state_.Length(e, axis++);
        if (IsInvariantScalar(*subscript)) CheckIndex(*subscript, Evaluate(*subscript), length);
      }
    }
  } catch (const Fault& fault) {
    throw Unsuitable(fault.what());
  }
}

bool Evaluator::Compare(Op op, const Expression& a, const Expression& b, int64_t at) {
  Value left = Evaluate(a, at), right = Evaluate(b, at);
  if (IsFloat(a.type) || IsFloat(b.type)) {
    const Type type = Promote(a, b);
    left = Convert(left, type);
    right = Convert(right, type);
  }
  met_non_finite_ |= !std::isfinite(left) || !std::isfinite(right);
  return Holds(op, left, right);
}

Value Evaluator::Reduce(const Expression& e) {
  Reducer reducer(e.op, e.type);
  if (e.kind == Kind::kGenerator) {
    Count(e.id, {e.args[0], e.args[1], e.args[2]}, [&](int64_t i) {
      reducer.Add(Evaluate(*e.args[3]), i);
      return true;
    });
    return Finish(reducer);
  }
  const Expression& first = *e.args.front();
  const Expression& last = *e.args.back();
  const int64_t elements = state_.Elements(first);
  if (elements == 0) {
    CheckUnneeded(first);
    CheckUnneeded(last);
  }
  for (int64_t at = 0; at < elements; ++at) {
    if (e.op == Op::kDot || e.op == Op::kNorm) {
      reducer.AddProduct(Promote(first, last), Evaluate(first, at), Evaluate(last, at));
    } else {
      reducer.Add(Evaluate(first, at), at);
    }
  }
  return e.op == Op::kNorm ? Apply(Op::kSqrt, e.type, Finish(reducer)) : Finish(reducer);
}

Value Evaluator::Finish(const Reducer& reducer) const {
  if (!rounded_ && !reducer.Exact()) throw Unsuitable("a sum depends on its order");
  return reducer.Result();
}

}  // namespace reprise::oracle

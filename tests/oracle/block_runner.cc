#include "tests/oracle/block_runner.h"

#include <cstdint>
#include <map>
#include <vector>

#include "tests/oracle/evaluator.h"
#include "tests/oracle/walk.h"

namespace reprise::oracle {
namespace {

// The items that have done one thing to an element.
class Items {
 public:
  void Add(int64_t item) {
    several_ |= HasOtherThan(item);
    any_ = true;
    last_ = item;
  }
  bool HasOtherThan(int64_t item) const { return several_ || (any_ && last_ != item); }

 private:
  bool any_ = false, several_ = false;
  int64_t last_ = 0;
};

struct Touches {
  Items readers, storers, adders;
  // How far the additions could take it down and up, if those of one sign came first.
  Value down = 0, up = 0;
};

class BlockRunner {
 public:
  BlockRunner(const Program& program, State& state)
      : program_(program), state_(state), evaluator_(state) {}

  void Run(const Statement& block) {
    for (const Expr& target : TargetsOf(block))
      touches_[target->id].resize(state_.arrays[target->id].values.size());
    bool empty = true;
    evaluator_.Count(block.index->id, block.range, [&](int64_t item) {
      // Only now, for the bounds are read before any item runs.
      if (empty)
        evaluator_.Watch([this](int variable, int64_t place) { NoteRead(variable, place); });
      empty = false;
      item_ = item;
      RunBody(block.body);
      return true;
    });
    if (!empty) return;
    for (const Statement& statement : block.body) {
      for (const Expr& e : ExpressionsOf(statement)) evaluator_.CheckUnneeded(*e);
    }
  }

 private:
  // False after a `break`.
  bool RunBody(const std::vector<Statement>& body) {
    for (const Statement& s : body) {
      if (s.kind == Statement::Kind::kBreak) return false;
      if (s.kind == Statement::Kind::kIf) {
        if (!RunBody(evaluator_.Evaluate(*s.value) != 0 ? s.body : s.otherwise)) return false;
      } else if (s.kind == Statement::Kind::kFor) {
        evaluator_.Count(s.index->id, s.range, [&](int64_t) { return RunBody(s.body); });
      } else if (s.target->kind == Expression::Kind::kLocal) {
        evaluator_.SetLocal(s.target->id, Convert(evaluator_.Evaluate(*s.value), s.target->type));
      } else if (s.compound && (s.value->op == Op::kAdd || s.value->op == Op::kSubtract)) {
        Accumulate(s);
      } else {
        Store(s);
      }
    }
    return true;
  }

  void NoteRead(int variable, int64_t place) {
    const auto written = touches_.find(variable);
    if (written == touches_.end()) return;
    Touches& touches = written->second[place];
    RequireAlone(touches.storers, touches.adders);
    touches.readers.Add(item_);
  }

  void Store(const Statement& s) {
    const Value value = evaluator_.Evaluate(*s.value);
    const int64_t place = evaluator_.Locate(*s.target, 0);
    Touches& touches = touches_.at(s.target->id)[place];
    RequireAlone(touches.readers, touches.adders);
    RequireAlone(touches.storers, touches.storers);
    touches.storers.Add(item_);
    Write(*s.target, place, value);
  }

  void Accumulate(const Statement& s) {
    const Expression& target = *s.target;
    Value term = evaluator_.Evaluate(*s.value->args[1]);
    const int64_t place = evaluator_.Locate(target, 0);
    Touches& touches = touches_.at(target.id)[place];
    RequireAlone(touches.readers, touches.storers);
    touches.adders.Add(item_);

    const Value old = state_.arrays[target.id].values[place];
    const bool wraps = !IsFloat(target.type) && s.value->type == target.type;
    if (wraps) return Write(target, place, Apply(s.value->op, target.type, old, term));

    if (IsFloat(target.type)) term = Convert(term, target.type);
    if (s.value->op == Op::kSubtract) term = -term;
    const Value first = old - touches.down - touches.up;
    (term < 0 ? touches.down : touches.up) += term;
    if (touches.adders.HasOtherThan(item_)) {
      // Every running total must fit. Stored floats are multiples of 2^-8, and so are their
      // differences.
      const Value exact = target.type == Type::kF32 ? 0x1p16 : 0x1p45;
      const bool real = IsFloat(target.type);
      Require(first + touches.down >= (real ? -exact : Lowest(target.type)) &&
                  first + touches.up <= (real ? exact : Highest(target.type)),
              "the order of additions matters");
    }
    Write(target, place,
          IsFloat(target.type) ? Apply(Op::kAdd, target.type, old, term) : old + term);
  }

  void RequireAlone(const Items& some, const Items& others) const {
    Require(!some.HasOtherThan(item_) && !others.HasOtherThan(item_), "items race");
  }

  void Write(const Expression& target, int64_t place, Value value) {
    state_.arrays[target.id].values[place] = state_.ForStore(program_.variables[target.id], value);
    evaluator_.Changed();
  }

  const Program& program_;
  State& state_;
  Evaluator evaluator_;
  // For each element of the variables that the block writes.
  std::map<int, std::vector<Touches>> touches_;
  int64_t item_ = 0;
};

}  // namespace

void RunBlock(const Program& program, const Statement& block, State& state) {
  BlockRunner(program, state).Run(block);
}

}  // namespace reprise::oracle

// Runs a program as Python would, but on values that stand for a replay's, and so writes its draft.
// Calls are inlined. Where only a replay knows which way it goes, all ways are traced and joined.
#pragma once

#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "server/compiler/check/library.h"
#include "server/compiler/python/arrays/object.h"
#include "server/compiler/python/arrays/tracer.h"
#include "server/compiler/python/trace/join.h"
#include "server/compiler/python/trace/modules.h"

namespace reprise::python {

struct Frame {
  std::map<std::string_view, SlotPtr> names;
  std::shared_ptr<Frame> parent;  // null for a module's
  const ParsedModule* module;
  std::string_view function = {};
};
using FramePtr = std::shared_ptr<Frame>;

class Interpreter;
// One of library/_core.pyi.
struct Intrinsic {
  std::string_view name;
  Object (*run)(Interpreter&, const Objects&);
};
std::span<const Intrinsic> ObjectIntrinsics();
// If one of these meets complex numbers, its namesake in library/_complex.py takes its place.
std::span<const Intrinsic> ArrayIntrinsics();
std::span<const Intrinsic> OperationIntrinsics();
// Also as a type, and inside tuples and lists.
bool HasComplex(Drafter& drafter, const Objects& objects, int depth = 0);

using Keywords = std::vector<std::pair<std::string, Object>>;

// Thrown if a function imports a module that has not been run. It must be, before any function.
struct ModuleIsNeeded {
  std::string name;
};
// Thrown by an expression that never gives a value, since all its paths end the replay.
struct NeverReturns {};

// Its functions throw Refusal.
class Interpreter {
 public:
  // With `settles`, whatever the host can decide is decided now, under guards.
  Interpreter(Tracer& tracer, const ParsedModules& modules, ProgramLibrary& library, bool settles);
  Interpreter(const Interpreter&) = delete;
  Interpreter& operator=(const Interpreter&) = delete;
  ~Interpreter();

  // imports.cc
  FramePtr Import(const std::string& name);
  // What has been made so far is constant from now on.
  void SealModules();
  // A function of library/.
  Object CallLibrary(std::string_view module, std::string_view function, Objects arguments);

  // expressions.cc
  Object EvaluateIn(const FramePtr& frame, const Tree& expression);
  // Without the chance that it is None or unbound, which ends the replay.
  Object Definite(Object object, bool none_too = true);
  ArrayPtr TruthOf(const Object& object);

  // operators.cc
  Object Binary(std::string_view sign, const Object& a, const Object& b);

  // calls.cc
  Object Call(const Object& function, Objects arguments, Keywords keywords = {});

  // containers.cc
  Object NewContainer(Container::Tag tag, Objects items);
  void Replace(const Container& container, Objects items);
  // Of a dict or a record. Null if it has none.
  const Object* Find(const Container& container, const Object& key);
  void Put(const Container& container, const Object& key, Object value);
  // A symbol as a program sees it.
  Object OfSymbol(int symbol);
  void StoreItem(const Object& object, const Object& index, const Object& value);
  Object Subscripted(const Object& object, const Object& index);
  // An array's subscript, with its parts definite and its ranges made arrays.
  Object AsIndex(const Object& index);

  // iteration.cc
  Objects ItemsOf(const Object& iterable);

  // paths.cc: `condition` as a constant, if it is to be settled now.
  ArrayPtr Settle(const ArrayPtr& condition, bool always = false);

  Tracer& t;
  ProgramLibrary& library;
  int pranges = 0;                             // around what is being traced
  std::map<int, std::string> copied_matrices;  // and where SciPy copies them
  bool could_settle = false;                   // `settles` would have made a difference
  Line last_return;                            // of the program's own
  bool for_python = false;                     // its client can take results of any form

 private:
  // Where `break`, `continue` or `return` leads.
  struct Target {
    size_t regions;   // that were open when it was made
    size_t mark = 0;  // in the trail, once it has edges
    std::vector<Edge> edges = {};
    bool direct = false;  // the only path has come here
  };
  // While one lives, what the slots held at its start can be had back.
  class Region;
  // What a loop does with each item.
  struct Consumer {
    absl::FunctionRef<void(const Object&)> take;
    bool unrolled = false;
    bool listed = false;
    std::string_view name = {};
  };
  using Path = absl::FunctionRef<void()>;
  // Thrown if a loop reads what has another kind in its first pass than in the others.
  struct FirstPassDiffers {
    int loop;
  };

  // paths.cc
  SlotPtr NewSlot(Object value = {}, std::string_view name = {});
  void Set(const SlotPtr& slot, Object value);
  Changes ChangesSince(size_t mark);
  void Rollback(size_t mark);
  void Apply(const Changes& changes);
  // False if no path comes to its end.
  bool Follow(Path path);
  void Fork(const ArrayPtr& condition, Path then, Path otherwise, bool first_gives_way = false);
  Object Choose(const ArrayPtr& condition, absl::FunctionRef<Object()> then,
                absl::FunctionRef<Object()> otherwise);
  void Leave(Target& target);
  // Runs `path`, and joins at its end all that leave to the target that it is given.
  void Gather(absl::FunctionRef<void(Target&)> path);

  // loops.cc: `pass` returns whether the check after it may end the loop.
  void Repeat(const std::shared_ptr<Repetition>& repetition, bool may_end,
              absl::FunctionRef<bool()> pass);
  void TraceLoop(const std::shared_ptr<Repetition>& repetition, Header& header, bool may_rotate,
                 bool may_end, absl::FunctionRef<bool()> pass);
  std::shared_ptr<Repetition> NewRepetition(const Consumer& consumer);
  // Tries `unrolled` if `on_device` needs a constant. That returns whether it could.
  void LoopOrUnroll(Path on_device, absl::FunctionRef<bool(bool only_if_free)> unrolled);

  // iteration.cc
  void ForEach(const Object& iterable, const Consumer& consumer);
  void ForEachInRange(const Objects& range, Tuple::Tag tag, const Consumer& consumer);
  void ForEachClause(const Generator& generator, size_t clause, const Object& source,
                     const Consumer& consumer);

  // tested_loops.cc
  void While(const Tree& statement, const Consumer& consumer);
  void Iterate(const Container& loop, const Consumer& consumer);
  // Whether a comparison in `test` meets a NaN or, with `infinities`, an infinity.
  ArrayPtr Watch(bool infinities, Path test);

  // statements.cc
  void Execute(const Tree& statement);
  void ExecuteOne(const Tree& statement);
  void ExecuteLoop(const Tree& statement);
  void Raise(const Tree& statement);
  void Assign(const Tree& target, const Object& value);
  void Augment(const Tree& statement);

  // imports.cc
  void ExecuteImport(const Tree& statement);
  void ExecuteInModule(const Tree& statement);
  // A Poison if it has none.
  Object AttributeOf(const Module& module, const std::string& name);

  // expressions.cc
  Object Evaluate(const Tree& expression);
  Object EvaluateOne(const Tree& expression);
  Object Value(const Tree& expression) { return Definite(Evaluate(expression)); }
  ArrayPtr Test(const Tree& expression);
  Objects EvaluateAll(std::span<const Tree> expressions);
  Object Generate(const Tree& comprehension);
  SlotPtr SlotOf(std::string_view name, bool create);
  Object Lookup(const Tree& name);
  Object Attribute(const Object& object, const std::string& name);

  // operators.cc
  Object Unary(std::string_view sign, const Object& a);
  Object InPlace(std::string_view sign, const Object& a, const Object& b);
  Object Compare(const Tree& chain, size_t link, const Object& left);

  // calls.cc
  Object Define(const Tree& function);
  Object EvaluateCall(const Tree& call);
  Object CallClosure(const Closure& closure, Objects arguments, Keywords keywords);
  void BindArguments(const Closure& closure, Objects arguments, Keywords keywords, Frame& frame);

  const ParsedModules& modules_;
  const bool settles_;
  std::map<std::string, FramePtr, std::less<>> imported_;
  int64_t sealed_before_ = 0;  // a time; 0 while modules are run

  // Of the running function.
  struct Activation {
    FramePtr frame;
    SlotPtr result = {};
    Target* returns = nullptr;
    Target* breaks = nullptr;
    Target* continues = nullptr;
    size_t regions = 0;  // that were open when the program's own code was last left
  } here_;
  std::vector<const Frame*> callers_;  // of the running functions, the innermost last
  bool alive_ = true;                  // some path leads here
  int depth_ = 0;
  int calls_ = 0;
  std::vector<const Header*> loops_;
  size_t loop_regions_ = 0;  // that were open as the outermost of those began its pass

  int64_t time_ = 1;
  std::vector<std::pair<std::weak_ptr<Slot>, Object>>
      trail_;                    // what slots held before they were set
  std::vector<size_t> regions_;  // their marks in it
  std::vector<Target*> targets_;
  // Functions and containers may hold each other, and in long chains, so they are let go from here.
  std::vector<FramePtr> frames_;
  std::vector<SlotPtr> contents_;
};

class Interpreter::Region {
 public:
  explicit Region(Interpreter& in);
  Region(const Region&) = delete;
  Region& operator=(const Region&) = delete;
  ~Region();

  // Forgets all that has been traced in it.
  void Undo();

  const size_t mark;
  const ItemsPtr items;

 private:
  Interpreter& in_;
  const size_t item_count_;
  std::vector<size_t> edge_counts_;  // by target
};

}  // namespace reprise::python

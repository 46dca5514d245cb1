// Python's values while a program is compiled. Numbers and arrays stand for what a replay computes.
// All else is known now.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "absl/numeric/int128.h"
#include "server/compiler/python/draft/drafter.h"
#include "server/compiler/python/syntax/tree.h"

namespace reprise::python {

struct Frame;
struct Intrinsic;
struct Object;
struct Slot;
struct Storage;
using Objects = std::vector<Object>;
using SlotPtr = std::shared_ptr<Slot>;
using StoragePtr = std::shared_ptr<Storage>;

struct Unbound {};
struct None {};
struct Ellipsis {};

// What a variable holds if it has no one meaning. Reading it is refused.
struct Poison {
  std::string why;
  Refusal::Kind kind = Refusal::kAlways;
};

// Its value reads only symbols that never change while it can be used.
struct Scalar {
  ArrayPtr value;
  bool weak = false;  // Python's own bool, int or float, which gives way to NumPy's types
  std::optional<absl::int128> huge =
      {};  // a constant past I64, of which `value` is the nearest U64 or F64

  // A float32 that is one of Python's own numbers on some paths: when it is, and that number as an
  // F64.
  ArrayPtr when_weak = {};
  ArrayPtr unrounded = {};

  Type type() const { return value->type; }
  bool is_float() const { return IsFloat(type()) && !huge; }
};

// The memory of one NumPy array, which its views share.
struct Storage {
  // Where paths meet, a variable's array is copied to a new storage. Under Python it would still be
  // the old one, so each write to either must reach the other.
  struct Sharer {
    std::weak_ptr<Storage> other;
    ArrayPtr when;  // they are one array under Python
    bool alike;     // element for element; else such a write cannot be compiled
  };

  int symbol;
  Shape shape;                          // the symbol's, or less where a size varies
  std::optional<bool> in_c_order = {};  // under NumPy; unless it is set, it is
  bool lent = false;                    // to a Rotation
  std::vector<Sharer> sharers = {};
  std::vector<ArrayPtr> known = {};  // the elements of a literal that has not been written
};

struct NdArray {
  StoragePtr storage;
  ArrayPtr view;  // views and reshapes, of contents that stand for the storage's
  bool read_only = false;

  Type type() const { return view->type; }
  const Shape& shape() const { return view->shape; }
  int rank() const { return view->rank(); }
};

// `x[mask]`, and what is computed from it. It keeps all elements, beside the mask.
struct Selection {
  NdArray values;
  NdArray mask;  // of the same shape
  int first;     // the axes that the mask covers, which are one to the program
  int count;
  // Selections from one mask at one Tracer::epoch are sure to agree.
  NdArray origin;
  int64_t epoch;
};

// A sparse argument. library/_sparse.py makes it one of SciPy's.
struct Matrix {
  int symbol;
};

struct Text {
  std::string value;
  bool exact = true;  // unlike an f-string
};

struct Tuple {
  // A kComplex has the two parts of a number, an array, a selection or a matrix, which are alike.
  // The items of a kIndependent range are trusted not to depend on each other.
  enum Tag { kPlain, kSlice, kRange, kPrange, kSparse, kComplex, kIndependent };
  Tag tag = kPlain;
  std::shared_ptr<const Objects> items;
  int depth = 1;
};

// Its slot holds a Tuple: of a list's items, or else of pairs of a key and a value.
struct Container {
  enum Tag { kList, kDict, kRecord, kIterate };
  Tag tag;
  SlotPtr slot;
};

struct Closure {
  const Tree* tree;
  std::shared_ptr<Frame> frame;
  std::shared_ptr<const Objects> defaults;  // by parameter
};

struct Generator {
  const Tree* tree;
  std::shared_ptr<Frame> frame;
  SlotPtr source;  // what its first clause runs over, until it has been run
};

struct Module {
  std::string name;
};

struct DataType {
  Type type;
  bool weak = false;  // `float`, not np.float64
  bool complex = false;
};

// What only some paths have given a variable.
struct Maybe {
  enum Otherwise {
    kUnbound,
    kNone,
    kOtherKind,  // a value from before the loop `loop`, which is of another kind
  };
  ArrayPtr present;
  std::shared_ptr<const Object> value;
  Otherwise otherwise;
  int loop = kNoLoop;
  static constexpr int kNoLoop = -1;
};

struct Object {
  std::variant<Unbound, None, Ellipsis, Poison, Scalar, NdArray, Selection, Matrix, Text, Tuple,
               Container, Closure, Generator, const Intrinsic*, Module, DataType, Maybe>
      what;

  template <typename Kind>
  const Kind* As() const {
    return std::get_if<Kind>(&what);
  }
  template <typename Kind>
  bool Is() const {
    return std::holds_alternative<Kind>(what);
  }
};

// A variable, or the contents of a container.
struct Slot {
  Object value = {};
  int64_t birth = 0;
  std::string_view name = {};
  bool sealed = false;  // another container may stand for the same one
};

Object IntegerObject(absl::int128 value);
Object FloatObject(double value);
inline Object TruthObject(ArrayPtr truth) { return {Scalar{std::move(truth), true}}; }
inline Object TruthObject(bool truth) { return TruthObject(arrays::Truth(truth)); }
inline Object WeakObject(ArrayPtr value) { return {Scalar{std::move(value), true}}; }
Object TupleObject(Drafter& drafter, Objects items, Tuple::Tag tag = Tuple::kPlain);

// Of a constant that is no float.
std::optional<absl::int128> ConstantOf(const Scalar& scalar);
// The items of a plain tuple or a list. Else null.
const Objects* SequenceIn(const Object& object);
const Objects& PayloadOf(const Container& container);
// Null unless it is a tuple with that tag.
const Objects* Tagged(const Object& object, Tuple::Tag tag);

inline const Objects* HalvesOf(const Object& object) { return Tagged(object, Tuple::kComplex); }
inline Object ComplexObject(Drafter& drafter, Object real, Object imaginary) {
  return TupleObject(drafter, {std::move(real), std::move(imaginary)}, Tuple::kComplex);
}
// As library/_core.pyi lists them.
std::string_view KindOf(const Object& object);
// For a message: "a list", "a float32 array of [n, 3]".
std::string Describe(const Drafter& drafter, const Object& object);
// "float64"
std::string NumPyName(Type type, bool complex = false);

// Python's `is`, and equality for what has no identity of its own here.
bool AreIdentical(const Object& a, const Object& b);

}  // namespace reprise::python

// A graph whose array IR depends on its arguments.
#pragma once

#include <map>
#include <optional>
#include <string>

#include "absl/status/statusor.h"
#include "proto/session.pb.h"
#include "server/compiler/check/library.h"
#include "server/compiler/ir/array/program.h"
#include "server/compiler/ir/sizes.h"
#include "server/compiler/python/arrays/tracer.h"

namespace reprise::python {

// What a program may know of an argument: a number, or else a buffer's type and shape.
struct Given {
  std::optional<Number> number;
  bool earlier = false;  // the number is from before an update, so it gives way to a buffer's shape
  ElementType type = {};
  bool sparse = false;
  BoundShape shape = {};
};
using Givens = std::map<std::string, Given, std::less<>>;

// A program for some arguments, and for all others with the same key that its guards accept.
struct Specialised {
  Program program;
  v1::Signature signature;
};

// What has Python in it, and so is compiled for its arguments. Immutable. Its functions count
// against the thread's Budget.
class Script {
 public:
  virtual ~Script() = default;

  const v1::Signature& signature() const { return signature_; }
  std::string KeyOf(const Givens& givens) const;
  // With `partial`, sizes may be unknown.
  virtual absl::StatusOr<Specialised> Specialise(const Givens& givens, ProgramLibrary& library,
                                                 bool partial) const = 0;

 protected:
  v1::Signature signature_;
};

// Tells the tracer what the set-ups have found, if they have run.
void SetFindings(Tracer& t, const Givens& givens);
// The same for the graph's parameters and extents. Throws Refusal.
void SetValues(Tracer& t, const Givens& givens);

}  // namespace reprise::python

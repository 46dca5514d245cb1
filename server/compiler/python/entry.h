// The function that a program starts in: its parameters become the graph's.
#pragma once

#include <functional>
#include <string>
#include <utility>
#include <vector>

#include "server/compiler/python/script.h"
#include "server/compiler/python/trace/interpreter.h"

namespace reprise::python {

class Entry {
 public:
  // Declares them, and tells the tracer their values. Throws Refusal.
  Entry(Interpreter& interpreter, const std::string& module, const std::string& function,
        const Givens& givens, bool partial);

  const v1::Signature& signature() const { return signature_; }
  const Tree& tree() const { return *function_.As<Closure>()->tree; }
  // Traces the call.
  Object Call();

 private:
  void Declare(const Tree& parameter, const Object& fallback);
  void DeclareNumber(const std::string& name, Type type, const Scalar* fallback);
  void DeclareRandom(const std::string& name);
  void DeclareArray(const std::string& name, ElementType type, bool sparse, bool annotated);
  Shape AnnotatedShape(const Tree& index);

  Interpreter& in_;
  Tracer& t_;
  const Givens& givens_;
  const bool partial_;
  FramePtr frame_;
  Object function_;
  v1::Signature signature_;
  std::vector<std::pair<std::string, std::function<Object()>>> arguments_;
  std::vector<std::pair<int, const Tree*>> shapes_;  // the annotated buffers
  Keywords passed_;
  std::string missing_;
};

// Adds a buffer of the program to its signature.
void Announce(const Program& program, int buffer, v1::Signature& signature);

}  // namespace reprise::python

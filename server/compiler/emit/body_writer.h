// Prints the parts that all ways through a fused loop's domain share.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "server/compiler/emit/printer.h"

namespace reprise {

class BodyWriter {
 public:
  BodyWriter(Printer& printer, const FusedLoop& fused);

  // The length of an axis, and how many elements the first `axes` span.
  const std::string& Size(int axis) const { return sizes_[axis]; }
  std::string Span(int axes) const;
  int rank() const { return sizes_.size(); }
  // Defines the variables of the first `axes` from their row-major position.
  void Unflatten(const std::string& position, int axes, Lines& out) const;

  // Defines the results of `ops`, where the printer has the domain.
  void Compute(std::span<const Op> ops, Lines& out);
  // All of an element is computed before any of it is stored.
  Lines Element(std::span<const Op> ops);
  Lines Element() { return Element(fused.ops); }
  // Whether the last element used its axis variables.
  bool used_axes() const { return used_axes_; }

  Printer& printer;
  const FusedLoop& fused;

 private:
  std::vector<std::string> sizes_;
  bool used_axes_ = false;
};

}  // namespace reprise

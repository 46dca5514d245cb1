// Takes descriptions through the compiler, for the tests of its parts. Each function throws if the
// description is refused, or if a verifier finds a fault after any pass.
#pragma once

#include <string>
#include <string_view>

#include "server/compiler/passes/pipeline.h"

namespace reprise::test {

// Any `sort` writes its keys. Any `kernel` is unchecked, and writes what its arguments `write`.
Program CheckedWhole(const std::string& description);

// `nodes` after these declarations:
//   A: sparse F64 [n, n]    x, y: F64 [n]    f: F32 [n]    k: I64 [n]
//   D: F64 [n, m]           z: F64 [m]       s: F64        a: an F64 parameter
Program Checked(std::string_view nodes);

// The text of nodes.
std::string Computing(std::string_view statements);
std::string Looping(std::string_view nodes);

// The text form, without its indentation and the numbers of hidden symbols.
std::string TextAfter(Pass pass, Program program, const Variant& variant = {});
inline std::string TextAfter(Pass pass, std::string_view nodes, const Variant& variant = {}) {
  return TextAfter(pass, Checked(nodes), variant);
}

// For what no description can say: the program with `statement` as its one statement.
Program With(Program program, Statement statement);
// The value of the input `name`.
ArrayPtr Input(const Program& program, std::string_view name);

}  // namespace reprise::test

// Writes a program as a description.
#ifndef REPRISE_TESTS_ORACLE_PRINTER_H_
#define REPRISE_TESTS_ORACLE_PRINTER_H_

#include <string>

#include "tests/oracle/program.h"

namespace reprise::oracle {

// In the array language, with only the parentheses that Python's precedence needs.
std::string Print(const Expr& expression);
// A block takes several lines.
std::string Print(const Statement& statement);

// As the text of a .txtpb file.
std::string Print(const Program& program);

}  // namespace reprise::oracle

#endif  // REPRISE_TESTS_ORACLE_PRINTER_H_

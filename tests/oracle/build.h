// Builds expressions, and types them by the rules of docs/language.md. Every function throws
// Unsuitable for operands that the language refuses, or whose result type it leaves open.
#ifndef REPRISE_TESTS_ORACLE_BUILD_H_
#define REPRISE_TESTS_ORACLE_BUILD_H_

#include <cstdint>
#include <string>
#include <vector>

#include "tests/oracle/program.h"

namespace reprise::oracle {

// The type in which two operands meet.
Type Promote(const Expression& a, const Expression& b);

Expr Integer(int64_t value);
Expr Real(double value);
Expr Truth(bool value);
Expr Get(Parameter parameter);
Expr Length(Axis axis);
Expr IndexName(int id);
Expr Local(int id, Type type);
Expr Iteration();
Expr Converged(const std::string& loop);

// Axes without a subscript are taken whole. Subscripts may be arrays of one shape, to gather.
Expr Read(const Variable& variable, std::vector<Expr> subscripts = {});
// The same for any dense array.
Expr At(const Expr& array, std::vector<Expr> subscripts);
Expr Transpose(const Expr& array);

Expr Unary(Op op, const Expr& a);
// Arithmetic, a function of two operands, a comparison, `and` or `or`.
Expr Binary(Op op, const Expr& a, const Expr& b);
Expr Chain(const Expr& a, Op first, const Expr& b, Op second, const Expr& c);
Expr Select(const Expr& condition, const Expr& then_value, const Expr& else_value);
Expr Cast(Type type, const Expr& a);

Expr Reduce(Op op, std::vector<Expr> arrays);
Expr Reduce(Op op, const Expr& item, int index_name, const Range& range);
// `a @ b`, of vectors and matrices.
Expr Product(const Expr& a, const Expr& b);
Expr Diagonal(const Expr& matrix);
// `matrix.data`, `matrix.indices` and `matrix.indptr`.
Expr Entries(const Variable& matrix);
Expr Columns(const Variable& matrix);
Expr RowOffsets(const Variable& matrix);
// One longer than n or k.
Axis BordersOf(Axis axis);

// A whole number below `modulus`, so that any number of passes stays exact.
Expr Tame(const Expr& e, int64_t modulus = 7);
// `e`, with a cast if it has another type.
Expr As(Type type, const Expr& e);

inline Expr operator+(const Expr& a, const Expr& b) { return Binary(Op::kAdd, a, b); }
inline Expr operator-(const Expr& a, const Expr& b) { return Binary(Op::kSubtract, a, b); }
inline Expr operator*(const Expr& a, const Expr& b) { return Binary(Op::kMultiply, a, b); }
inline Expr operator%(const Expr& a, const Expr& b) { return Binary(Op::kModulo, a, b); }

Statement Assign(const Expr& target, const Expr& value);
// `target op= value`.
Statement Assign(const Expr& target, Op op, const Expr& value);
Statement Prange(const Expr& index, const Range& range, std::vector<Statement> body);
Statement For(const Expr& index, const Range& range, std::vector<Statement> body);
Statement If(const Expr& condition, std::vector<Statement> body,
             std::vector<Statement> otherwise = {});
inline Statement Break() { return {.kind = Statement::Kind::kBreak}; }
inline Range UpTo(const Expr& stop) { return {Integer(0), stop, Integer(1)}; }

}  // namespace reprise::oracle

#endif  // REPRISE_TESTS_ORACLE_BUILD_H_

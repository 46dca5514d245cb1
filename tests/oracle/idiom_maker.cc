#include "tests/oracle/idiom_maker.h"

#include "tests/oracle/build.h"
#include "tests/oracle/statement_maker.h"
#include "tests/oracle/stencil_maker.h"

namespace reprise::oracle {
namespace {

using Role = Variable::Role;

Expr Coefficient(const Expr& a, const Expr& b) {
  return Tame(Reduce(Op::kDot, {a, b}), 4) - Integer(1);
}

}  // namespace

IdiomMaker::Statements IdiomMaker::Any(int form) {
  if (form <= 2) return CopyThenStencil();
  if (form <= 5) return ComputeThenCopy();
  if (form <= 9) return ConjugateGradient();
  if (form <= 11) return MapThenGather();
  if (form == 12) return Overwritten();
  if (form == 13) return Exchange();
  const Variable a = form <= 15 ? AnyArray() : Vector();
  if (form <= 15) return {Assign(Read(a), Read(Another(a, 0)))};
  if (form == 16) {
    const Expr entries = Entries(random_.Percent(75) ? space_.square : space_.flat);
    return {Assign(entries, Integer(1) - entries), Assign(Read(a), Tame(Times(Read(Vector()))))};
  }
  if (form == 17) {
    const Expr product = Times(Read(space_.extreme));
    return {Assign(Read(Declare(program_, Role::kOutput, product->type, a.shape)), product)};
  }
  if (form == 18) return {FarColumns()};
  const Expr w = Read(space_.short_vector);
  return {Assign(w, Tame(Product(Read(space_.flat), Read(Vector())))),
          Assign(Read(a), Tame(Product(Transpose(Read(space_.flat)), w)))};
}

Statement IdiomMaker::Trap(int number) {
  const Variable a = AnyArray();
  const Expr armed = Binary(Op::kEqual, Get(Parameter::kTrap), Integer(number));
  return Assign(Read(Declare(program_, Role::kOutput, a.type, a.shape), RunningIndices(a)),
                Select(armed, Stencil(random_, a, /*safe=*/false), Integer(0)));
}

Variable IdiomMaker::Another(const Variable& array, int percent_new) {
  if (random_.Percent(percent_new)) {
    return Declare(program_, Role::kTemporary, array.type, array.shape);
  }
  std::vector<Variable> others = array.shape.size() == 1 ? space_.vectors : space_.grids;
  std::erase_if(others, [&](const Variable& v) { return v.id == array.id; });
  return random_.OneOf(others);
}

Expr IdiomMaker::NewScalar(const Expr& value, Statements& out) {
  const Expr scalar = Read(
      random_.Percent(25) ? space_.scalar : Declare(program_, Role::kTemporary, value->type, {}));
  out.push_back(Assign(scalar, value));
  return scalar;
}

Expr IdiomMaker::Times(const Expr& vector) {
  const Expr matrix = Read(space_.square);
  return Product(random_.Percent(15) ? Transpose(matrix) : matrix, vector);
}

Statement IdiomMaker::Smooth(const Variable& to, const Variable& from) {
  return Assign(Read(to, RunningIndices(to)), Tame(Stencil(random_, from, /*safe=*/true)));
}

IdiomMaker::Statements IdiomMaker::CopyThenStencil() {
  const Variable u = AnyArray(), old = Another(u, 60);
  Statements out = {Assign(Read(old), Read(u))};
  // The source is read again before it is overwritten, or is overwritten only in part.
  if (random_.Percent(20)) NewScalar(Coefficient(Read(u), Read(old)), out);
  if (u.shape.size() == 2 && random_.Percent(25)) {
    out.push_back(Assign(Read(u, {IndexName(0), Integer(0)}),
                         Tame(Read(old, {IndexName(0), Integer(0)}) + Integer(1))));
  } else {
    out.push_back(Smooth(u, old));
  }
  if (random_.Percent(60)) {
    const Expr change = Reduce(Op::kSum, {Unary(Op::kAbs, Read(u) - Read(old))});
    out.push_back(Assign(Read(space_.scalar), Tame(change, 5)));
  }
  return out;
}

IdiomMaker::Statements IdiomMaker::ComputeThenCopy() {
  const Variable rank = Vector(), next = Another(rank, 60);
  Statements out = {Assign(Read(next), Tame(Times(Read(rank)) + Read(Vector())))};
  if (random_.Percent(25)) out.push_back(Smooth(next, rank));
  if (random_.Percent(60)) {
    out.push_back(Assign(Read(space_.scalar), Coefficient(Read(next), Read(rank))));
  }
  out.push_back(Assign(Read(rank), Read(next)));
  if (random_.Percent(15)) out.push_back(Assign(Read(Vector()), Op::kAdd, Read(next)));
  return out;
}

IdiomMaker::Statements IdiomMaker::ConjugateGradient() {
  // Temporaries come last, and only a temporary's update can wait for the next pass.
  const Variable direction = random_.Percent(70) ? space_.vectors.back() : Vector();
  const Expr p = Read(direction), r = Read(Another(direction, 0)), q = Read(Another(direction, 85));
  const Expr x = Read(Another(direction, 0));
  Statements out = {Assign(q, Times(p))};
  const Expr alpha = NewScalar(Coefficient(p, q), out);
  const bool early = random_.Percent(70);
  if (early) out.push_back(Assign(x, Op::kAdd, alpha * p));
  out.push_back(Assign(r, Tame(r - alpha * q)));
  const Expr beta = NewScalar(Coefficient(r, r), out);
  if (!early) out.push_back(Assign(x, Op::kSubtract, beta * p));
  out.push_back(Assign(p, r + beta * p));
  return out;
}

IdiomMaker::Statements IdiomMaker::MapThenGather() {
  const Variable a = Vector(), mapped = Another(a, 60), result = Vector();
  Statements out;
  const Expr factor = NewScalar(Coefficient(Read(a), Read(Vector())), out);
  out.push_back(Assign(Read(mapped), Read(a) - factor * Read(Vector())));
  // An operand of the map may change before its readers run.
  if (random_.Percent(25)) out.push_back(Assign(Read(a), Op::kAdd, Integer(1)));
  out.push_back(random_.Percent(50) ? Smooth(result, mapped)
                                    : Assign(Read(result), Tame(Times(Read(mapped)))));
  return out;
}

IdiomMaker::Statements IdiomMaker::Overwritten() {
  const Variable a = AnyArray(), b = Another(a, 0);
  Statements out = {Assign(Read(a), Read(b) + Integer(1))};
  if (random_.Percent(40)) out.push_back(Assign(Read(b), Tame(Read(a) * Integer(3))));
  if (random_.Percent(30)) NewScalar(Coefficient(Read(a), Read(b)), out);
  out.push_back(random_.Percent(50) ? Smooth(a, b) : Assign(Read(a), Tame(Read(b) - Integer(2))));
  return out;
}

IdiomMaker::Statements IdiomMaker::Exchange() {
  const Variable a = AnyArray(), b = Another(a, 0), spare = Another(a, 100);
  return {Assign(Read(spare), Read(a)), Assign(Read(a), Read(b)), Assign(Read(b), Read(spare))};
}

// The distance of a column from its row does not fit 16 bits at the largest size.
Statement IdiomMaker::FarColumns() {
  const Variable a = Vector();
  const Variable matrix = Declare(program_, Role::kSparse, a.type, {Axis::kN, Axis::kWide});
  const Variable x = Declare(program_, Role::kBuffer, a.type, {Axis::kWide});
  return Assign(Read(a), Tame(Read(a) + Product(Read(matrix), Read(x))));
}

}  // namespace reprise::oracle

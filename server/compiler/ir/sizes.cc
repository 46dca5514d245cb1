#include "server/compiler/ir/sizes.h"

#include <algorithm>
#include <map>
#include <set>
#include <string>
#include <utility>

#include "absl/strings/str_join.h"

namespace reprise {
namespace {

constexpr int64_t kMaxBytes = int64_t{1} << 48;

std::string Has(const Symbol& buffer, size_t axis, int64_t size) {
  const char* unit = axis == 0                               ? " rows"
                     : axis == 1 && buffer.shape.size() == 2 ? " columns"
                                                             : nullptr;
  return absl::StrCat("buffer ", Quoted(buffer.name), " has ", size,
                      unit ? unit : absl::StrCat(" along axis ", axis));
}

class Resolver {
 public:
  Resolver(const Program& program, const SizeSources& sources)
      : program_(program), sources_(sources) {
    sizes_.values.resize(program.symbols.size());
  }

  absl::StatusOr<Sizes> Run(bool partial) {
    for (const auto& [id, number] : sources_.given)
      RETURN_IF_ERROR(Set(id, number, "the argument"));
    for (const auto& [id, bound] : sources_.buffers) Infer(program_.symbols[id], bound);
    for (const auto& [id, number] : sources_.defaults)
      RETURN_IF_ERROR(Set(id, number, "the earlier value"));
    for (const auto& [name, id] : program_.inputs) {
      const Symbol& symbol = program_.symbols[id];
      if (symbol.role == Symbol::kParam) {
        RETURN_IF_ERROR(Set(id, symbol.value, "the default"));
      }
      if (symbol.role == Symbol::kExtent && !sizes_.values[id] && !partial) {
        return Invalid("extent ", Quoted(name),
                       " has no value: bind a buffer whose shape gives it, or set it");
      }
    }
    RETURN_IF_ERROR(Derive());
    sizes_.dims.reserve(program_.dims.size());
    for (const Dim& dim : program_.dims) {
      const std::optional<int64_t> size =
          sizes_.dims.emplace_back(EvaluateOnHost(dim.expr, sizes_.values));
      if (size ? *size >= 0 : partial) continue;
      return Invalid("the size `", dim.text, "` ",
                     size ? absl::StrCat("is ", *size) : "overflows or divides by zero",
                     Reasons(dim, ", since "));
    }
    RETURN_IF_ERROR(Verify());
    return std::move(sizes_);
  }

 private:
  // Works out the formulas and tests the guards, as far as their inputs are known.
  absl::Status Derive() {
    bool holds = true;
    const auto evaluate = [&](const ExprPtr& expr) {
      const std::optional<Number> number = EvaluateNumber(expr, sizes_.values);
      bool known = true;
      if (!number)
        Visit(expr,
              [&](const ExprPtr& e) { known &= e->kind != Expr::kHost || sizes_.values[e->id]; });
      holds &= number || !known;
      return number ? Encode(*number, expr->type) : std::nullopt;
    };
    for (int id : program_.derived) sizes_.values[id] = evaluate(program_.symbols[id].formula);
    for (const ExprPtr& guard : program_.guards) {
      if (evaluate(guard) == 0U) holds = false;
    }
    return holds ? absl::OkStatus()
                 : absl::AbortedError("the program was compiled for other arguments");
  }

  // Does nothing if the symbol has a value.
  absl::Status Set(int id, Number number, std::string origin) {
    if (sizes_.values[id]) return absl::OkStatus();
    const Symbol& symbol = program_.symbols[id];
    sizes_.values[id] = Encode(number, symbol.type);
    origins_[id] = std::move(origin);
    if (sizes_.values[id]) return absl::OkStatus();
    return Invalid(Quoted(symbol.name), " is a 64-bit integer, which cannot be ", ToString(number));
  }

  void Infer(const Symbol& buffer, const BoundShape& bound) {
    if (buffer.sparse()) sizes_.values[buffer.nonzeros] = bound.nonzeros;
    for (size_t axis = 0; axis < buffer.shape.size(); ++axis) {
      const Dim& dim = program_.dims[buffer.shape[axis]];
      int64_t multiple = 0;
      if (dim.extent == kNone || sizes_.values[dim.extent] ||
          __builtin_sub_overflow(bound.shape[axis], dim.offset, &multiple))
        continue;
      sizes_.values[dim.extent] = multiple / dim.factor;
      origins_[dim.extent] = Quoted(buffer.name);
    }
  }

  // `"A" makes n = 1138`, for each extent in `dim`.
  std::string Reasons(const Dim& dim, std::string_view lead) const {
    std::set<std::string> reasons;
    Visit(dim.expr, [&](const ExprPtr& e) {
      if (e->kind != Expr::kHost || !sizes_.values[e->id] || !origins_.contains(e->id)) return;
      reasons.insert(absl::StrCat(origins_.at(e->id), " makes ", program_.symbols[e->id].name,
                                  " = ", static_cast<int64_t>(*sizes_.values[e->id])));
    });
    return reasons.empty() ? "" : absl::StrCat(lead, absl::StrJoin(reasons, " and "));
  }

  absl::Status Verify() const {
    for (const auto& [id, bound] : sources_.buffers) {
      const Symbol& buffer = program_.symbols[id];
      for (size_t axis = 0; axis < buffer.shape.size(); ++axis) {
        const Dim& dim = program_.dims[buffer.shape[axis]];
        const std::optional<int64_t>& size = sizes_.dims[buffer.shape[axis]];
        if (!size || *size == bound.shape[axis]) continue;
        const std::string but = Has(buffer, axis, bound.shape[axis]) + ", but ";
        if (dim.expr->kind == Expr::kHost) return Invalid(but, Reasons(dim, ""));
        return Invalid(but, "its shape says `", dim.text, "`",
                       dim.expr->args.empty() ? "" : absl::StrCat(" = ", *size),
                       Reasons(dim, ", since "));
      }
    }
    for (const Constraint& constraint : program_.constraints) {
      const std::optional<int64_t>& left = sizes_.dims[constraint.left];
      const std::optional<int64_t>& right = sizes_.dims[constraint.right];
      if (!left || !right || *left == *right) continue;
      return Invalid(constraint.where, ": shape mismatch: ", constraint.left_text, " has ",
                     program_.dims[constraint.left].text, " = ", *left, ", but ",
                     constraint.right_text, " has ", program_.dims[constraint.right].text, " = ",
                     *right);
    }
    return absl::OkStatus();
  }

  const Program& program_;
  const SizeSources& sources_;
  std::map<int, std::string> origins_;  // by symbol
  Sizes sizes_;
};

}  // namespace

bool Sizes::known() const {
  return std::ranges::all_of(dims, [](const auto& dim) { return dim.has_value(); });
}

std::vector<int64_t> Sizes::Of(const Shape& shape) const {
  std::vector<int64_t> sizes(shape.size());
  std::ranges::transform(shape, sizes.begin(), [&](int dim) { return *dims[dim]; });
  return sizes;
}

int64_t Sizes::Elements(const Shape& shape) const {
  int64_t elements = 1;
  for (int dim : shape) elements *= *dims[dim];
  return elements;
}

absl::StatusOr<int64_t> CheckedBytes(const std::vector<int64_t>& shape, Type type) {
  // Empty axes count as 1 here, so that no partial product can overflow either.
  int64_t bytes = SizeOf(type);
  for (int64_t size : shape) {
    if (size < 0)
      return Invalid("the shape [", absl::StrJoin(shape, ", "), "] has a negative size");
    if (__builtin_mul_overflow(bytes, std::max<int64_t>(size, 1), &bytes) || bytes > kMaxBytes) {
      return absl::ResourceExhaustedError(
          absl::StrCat("the shape [", absl::StrJoin(shape, ", "), "] is too large"));
    }
  }
  return std::ranges::count(shape, 0) > 0 ? 0 : bytes;
}

absl::StatusOr<Sizes> ResolveSizes(const Program& program, const std::vector<Symbol>& symbols,
                                   const SizeSources& sources, bool partial) {
  ASSIGN_OR_RETURN(Sizes sizes, Resolver(program, sources).Run(partial));
  if (partial && !sizes.known()) return sizes;
  for (const Symbol& symbol : symbols) {
    if (symbol.shape.empty() || symbol.sparse()) continue;
    if (const auto bytes = CheckedBytes(sizes.Of(symbol.shape), symbol.type); !bytes.ok())
      return Within(Quoted(symbol.name), bytes.status());
  }
  return sizes;
}

}  // namespace reprise

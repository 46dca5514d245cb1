#include "server/runtime/instantiate/binding.h"

#include <ranges>
#include <set>

#include "absl/strings/str_join.h"
#include "server/base/suggest.h"

namespace reprise {
namespace {

absl::Status CheckFits(const Symbol& symbol, const Buffer& buffer) {
  const auto mismatch = [&](const auto& is, const auto& declared) {
    return Invalid("buffer ", Quoted(symbol.name), " ", is, ", but the graph declares ", declared);
  };
  const bool sparse = buffer.pattern() != nullptr;
  if (sparse != symbol.sparse())
    return mismatch(sparse ? "is sparse" : "is dense", sparse ? "it dense" : "it sparse");
  if (buffer.type() != symbol.element())
    return mismatch(absl::StrCat("is ", NameOf(buffer.type())), NameOf(symbol.element()));
  if (const size_t rank = symbol.shape.size() - (symbol.complex && !sparse);
      buffer.shape().size() != rank) {
    return mismatch(absl::StrCat("has the shape [", absl::StrJoin(buffer.shape(), ", "), "]"),
                    absl::StrCat(rank, rank == 1 ? " axis" : " axes"));
  }
  if (sparse && !buffer.pattern()->sealed())
    return Invalid("the pattern of ", Quoted(symbol.name), " is not sealed");
  return absl::OkStatus();
}

absl::Status Apply(const Program& program, const Argument& argument, Binding& binding,
                   SizeSources& sources) {
  const auto input = program.inputs.find(argument.name);
  if (input == program.inputs.end() || program.symbols[input->second].set_up != argument.set_up) {
    if (argument.set_up) return absl::OkStatus();
    return Invalid("the graph has no parameter or buffer ", Quoted(argument.name),
                   DidYouMean(argument.name, std::views::keys(program.inputs)));
  }
  const Symbol& symbol = program.symbols[input->second];
  const Number* number = std::get_if<Number>(&argument.value);
  if (symbol.role != Symbol::kBuffer) {
    if (number == nullptr) return Invalid(Quoted(symbol.name), " takes a number, not a buffer");
    binding.numbers[symbol.name] = sources.given[input->second] = *number;
    return absl::OkStatus();
  }
  BoundBuffer& bound = binding.buffers[symbol.name];
  if (number == nullptr) {
    bound = {std::get<std::shared_ptr<Buffer>>(argument.value), false, std::nullopt};
    return absl::OkStatus();
  }
  bound = {bound.own ? bound.buffer : nullptr, true, *number, true};
  return absl::OkStatus();
}

// Keeps the executable's own buffer if it still fits, and otherwise says how to make one.
absl::Status SettleOwn(const Symbol& symbol, const Sizes& sizes, BoundBuffer& bound) {
  if (bound.buffer && (bound.buffer->type() != symbol.element() ||
                       bound.buffer->stored_shape() != sizes.Of(symbol.shape))) {
    bound.buffer = nullptr;
  }
  bound.own = true;
  bound.refill = bound.fill && (bound.refill || !bound.buffer);
  if (bound.refill && !Encode(*bound.fill, symbol.type)) {
    return Invalid("buffer ", Quoted(symbol.name), " is ", NameOf(symbol.type),
                   ", which cannot hold ", ToString(*bound.fill));
  }
  return absl::OkStatus();
}

absl::Status RequireInput(const Symbol& symbol, const BoundBuffer& bound) {
  if (bound.buffer || bound.fill || (symbol.written && !symbol.required)) return absl::OkStatus();
  return Invalid("missing input ", Quoted(symbol.name), ": ",
                 symbol.written || symbol.sparse() ? "it is required" : "the graph never writes it",
                 ", so bind a ",
                 symbol.sparse() ? "sparse matrix" : "buffer or give a constant to fill it with");
}

absl::Status RefuseAliases(const Program& program, const Binding& binding) {
  std::map<const Buffer*, const Symbol*> users;
  for (const auto& [name, bound] : binding.buffers) {
    const Symbol& symbol = program.symbols[program.inputs.at(name)];
    const auto [first, added] = users.emplace(bound.buffer.get(), &symbol);
    if (added || !bound.buffer || !(symbol.written || first->second->written)) continue;
    return Invalid("one buffer is bound to both ", Quoted(first->second->name), " and ",
                   Quoted(name), ", and the graph writes ",
                   Quoted(symbol.written ? name : first->second->name));
  }
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<Binding> Bind(const Plan& plan, const Binding& before,
                             const std::vector<Argument>& arguments, bool partial) {
  const Program& program = *plan.program;
  Binding binding;
  SizeSources sources;
  for (const auto& [name, id] : program.inputs) {
    if (program.symbols[id].role == Symbol::kBuffer) {
      binding.buffers[name] =
          before.buffers.contains(name) ? before.buffers.at(name) : BoundBuffer();
    } else if (before.numbers.contains(name)) {
      binding.numbers[name] = sources.defaults[id] = before.numbers.at(name);
    }
  }
  std::set<std::string_view> given;
  for (const Argument& argument : arguments) {
    if (!given.insert(argument.name).second)
      return Invalid(Quoted(argument.name), " is given twice");
    RETURN_IF_ERROR(Apply(program, argument, binding, sources));
  }
  for (const auto& [name, bound] : binding.buffers) {
    const int id = program.inputs.at(name);
    if (bound.own && program.symbols[id].sparse())
      return Invalid(Quoted(name), " is a sparse matrix, so it must be bound to one");
    // A missing input would otherwise be reported as the extent that it should have given.
    if (!partial) {
      RETURN_IF_ERROR(RequireInput(program.symbols[id], bound));
    }
    if (!bound.buffer || bound.own) continue;
    RETURN_IF_ERROR(CheckFits(program.symbols[id], *bound.buffer));
    sources.buffers[id] = {bound.buffer->stored_shape(), bound.buffer->pattern() != nullptr
                                                             ? bound.buffer->pattern()->nonzeros()
                                                             : 0};
  }
  ASSIGN_OR_RETURN(binding.sizes, ResolveSizes(program, plan.symbols, sources, partial));
  if (partial) return binding;

  for (const auto& [name, id] : program.inputs) {
    const Symbol& symbol = program.symbols[id];
    if (symbol.role == Symbol::kBuffer && !sources.buffers.contains(id)) {
      RETURN_IF_ERROR(SettleOwn(symbol, binding.sizes, binding.buffers.at(name)));
      RETURN_IF_ERROR(RequireInput(symbol, binding.buffers.at(name)));
    }
    // An extent that a buffer gave keeps its value if that buffer goes.
    if (symbol.extent && (binding.numbers.contains(name) ||
                          binding.sizes.values[id] != Encode(symbol.value, Type::kI64) ||
                          symbol.role == Symbol::kExtent)) {
      binding.numbers[name] = static_cast<int64_t>(*binding.sizes.values[id]);
    }
  }
  RETURN_IF_ERROR(RefuseAliases(program, binding));
  return binding;
}

Binding WithoutSetUps(const Program& program, Binding binding) {
  for (const auto& [name, id] : program.inputs) {
    if (!program.symbols[id].set_up) continue;
    binding.numbers.erase(name);
    binding.buffers.erase(name);
  }
  return binding;
}

bool SameSizes(const Program& program, const Sizes& a, const Sizes& b,
               bool (*may_differ)(const Symbol& input)) {
  for (const auto& [name, id] : program.inputs) {
    if (a.values[id] != b.values[id] && !may_differ(program.symbols[id])) return false;
  }
  return a.dims == b.dims;
}

}  // namespace reprise

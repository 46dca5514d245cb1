#include "server/compiler/python/trace/modules.h"

#include <algorithm>
#include <thread>
#include <utility>
#include <vector>

#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "library/sources.h"
#include "server/base/status.h"
#include "server/compiler/ir/limits.h"
#include "server/compiler/python/draft/drafter.h"
#include "server/compiler/python/syntax/parser.h"

namespace reprise::python {
namespace {

std::string Parent(const std::string& module) {
  return module.substr(0, module.rfind('.') == module.npos ? 0 : module.rfind('.'));
}

}  // namespace

ParsedModule::ParsedModule(std::string given_label, std::string given_text, int skipped)
    : label(std::move(given_label)), text(std::move(given_text)), skipped_lines(skipped) {
  try {
    tree = ParseModule(text);
  } catch (const SyntaxError& error) {
    tree = {.kind = Tree::kBlock,
            .children = {{.kind = Tree::kInvalid, .text = error.cause, .line = error.line}}};
  }
}

ParsedModules ParseSources(const v1::Graph& graph) {
  ParsedModules modules;
  for (const v1::Source& source : graph.sources()) {
    const std::string& name = source.name();
    const auto refuse = [&](const auto&... pieces) {
      throw Refusal{absl::StrCat("source ", Quoted(name), ": ", pieces...)};
    };
    if (!source.has_text()) refuse("it needs a text");
    if (source.text().size() > kMaxSourceBytes)
      refuse("it is larger than the limit of ", kMaxSourceBytes, " bytes");
    if (name.empty() || BuiltInModules().contains(name) || name == "_core")
      refuse("that name is taken");
    const std::string quoted = Quoted(source.label().empty() ? name + ".py" : source.label());
    const std::string label = source.label() == "-" ? "" : quoted.substr(1, quoted.size() - 2);
    const int skipped = std::min<uint32_t>(source.skipped_lines(), 1 << 30);
    const auto module = std::make_shared<ParsedModule>(label, std::string(source.text()), skipped);
    module->package = label.ends_with("/__init__.py") ? name : Parent(name);
    if (!modules.emplace(name, module).second) refuse("it is given twice");
  }
  return modules;
}

std::string AbsoluteName(const ParsedModule& importer, std::string_view name) {
  if (!absl::ConsumePrefix(&name, ".")) return std::string(name);
  std::string package = importer.package;
  while (absl::ConsumePrefix(&name, ".")) package = Parent(package);
  return absl::StrCat(package, package.empty() || name.empty() ? "" : ".", name);
}

const ParsedModules& BuiltInModules() {
  static const ParsedModules* const kModules = [] {
    auto* modules = new ParsedModules;
    // On a thread without a budget, since they belong to no graph.
    std::jthread([&] {
      for (std::string_view file : absl::StrSplit(kLibrarySources, '\f', absl::SkipWhitespace())) {
        const auto [name, text] =
            std::pair<std::string, std::string>(absl::StrSplit(file, absl::MaxSplits('\n', 1)));
        // Those of the solvers are read as a user's are.
        const bool plain = name.starts_with("linalg/");
        const auto module =
            std::make_shared<ParsedModule>(plain ? "reprise/" + name + ".py" : "", text, 0);
        module->built_in = !plain;
        module->lists_loops = false;
        (*modules)[plain ? "reprise." + absl::StrReplaceAll(name, {{"/__init__", ""}, {"/", "."}})
                         : name] = module;
      }
    }).join();
    return modules;
  }();
  return *kModules;
}

std::string_view BuiltInName(std::string_view imported) {
  constexpr std::pair<std::string_view, std::string_view> kNames[] = {
      {"builtins", "_builtins"},
      {"math", "_math"},
      {"numpy", "_numpy"},
      {"numpy.linalg", "_numpy_linalg"},
      {"reprise", "_reprise"},
      {"reprise.link", "_reprise_link"},
      {"numpy.fft", "_numpy_fft"},
      {"scipy.linalg", "_scipy_linalg"},
      {"reprise._set_ups", "_set_ups"},
      {"scipy", "_scipy"},
      {"scipy.special", "_scipy_special"}};
  for (const auto& [name, file] : kNames) {
    if (name == imported) return file;
  }
  const auto found =
      imported.starts_with("reprise.") ? BuiltInModules().find(imported) : BuiltInModules().end();
  return found == BuiltInModules().end() ? std::string_view() : found->first;
}

}  // namespace reprise::python

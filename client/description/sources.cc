#include "client/description/sources.h"

#include <re2/re2.h>
#include <utf8_validity.h>

#include <algorithm>
#include <set>
#include <system_error>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "client/description/files.h"
#include "client/failure.h"

namespace reprise::client {
namespace {

void SetText(std::string_view data, v1::Source& source) {
  const std::string_view text = Unmarked(data, absl::StrCat(source.label(), ":1: "));
  if (const size_t valid = utf8_range::SpanStructurallyValid(text); valid < text.size())
    Refuse(source.label(), ":", 1 + std::ranges::count(text.substr(0, valid), '\n'),
           ": the text is not UTF-8; save it as that");
  source.set_text(text);
}

// Every module that an `import` might name, with its packages. Only the daemon parses Python, so
// some may be no modules.
std::set<std::string> ImportedBy(const v1::Source& source) {
  std::string_view text = source.text();
  static constexpr LazyRE2 kImport = {
      R"((?m)(?:^|[;:\r])[ \t]*(?:from[ \t]+([\pL\w.]+)[ \t\\\r\n]+)?import\b[ \t]*(\([^)]*|(?:\\\r?\n|[^\r\n#;])*))"};
  static constexpr LazyRE2 kName = {R"(#.*|([\pL\w.]+)(?:\s+as\s+[\pL\w]+)?)"};
  std::set<std::string> modules;
  std::string package;
  for (std::string_view names; RE2::FindAndConsume(&text, *kImport, &package, &names);) {
    // Each dot goes up a level. That of a package's own file is its folder.
    std::string base =
        absl::StrCat(".", source.name(), source.label().ends_with("/__init__.py") ? "." : "");
    const size_t dots = std::min(package.find_first_not_of('.'), package.size());
    for (size_t k = 0; k < dots && !base.empty(); ++k) base.erase(base.rfind('.'));
    if (dots > 0)
      package = absl::StripSuffix(
          absl::StripPrefix(absl::StrCat(base, ".", package.substr(dots)), "."), ".");
    modules.insert(package);
    for (std::string name; RE2::FindAndConsume(&names, *kName, &name);)
      modules.insert(package.empty() ? name : absl::StrCat(package, ".", name));
  }
  for (std::string module : std::set(modules)) {
    while (module.size() < 256 && module.rfind('.') != module.npos)
      modules.insert(module.erase(module.rfind('.')));
  }
  std::erase_if(modules, [](std::string_view module) {
    const std::string_view top = module.substr(0, module.find('.'));
    return top.empty() || top == "numpy" || top == "scipy" || top == "math" || top == "reprise";
  });
  return modules;
}

// Adds what the source `first` imports from beside its `own` file, and what those do.
void AddImports(const std::filesystem::path& own, int first, v1::Graph& graph) {
  std::error_code error;
  const std::filesystem::path folder =
      (std::filesystem::is_symlink(own, error) ? std::filesystem::weakly_canonical(own, error)
                                               : own)
          .parent_path();
  std::set<std::string> seen;
  for (const v1::Source& source : graph.sources()) seen.emplace(source.name());
  for (std::vector<int> open = {first}; !open.empty();) {
    const std::set<std::string> modules = ImportedBy(graph.sources(open.back()));
    open.pop_back();
    for (const std::string& module : modules) {
      if (!seen.insert(module).second) continue;
      const std::string stem = absl::StrReplaceAll(module, {{".", "/"}});
      for (const std::string& file : {stem + "/__init__.py", stem + ".py"}) {
        if (!std::filesystem::is_regular_file(folder / file, error)) continue;
        open.push_back(graph.sources_size());
        v1::Source& source = *graph.add_sources();
        source.set_name(module);
        source.set_label(file);
        SetText(ReadFile(folder / file, ""), source);
        break;
      }
    }
  }
}

}  // namespace

ProgramPath::ProgramPath(const std::filesystem::path& given) : file(given) {
  static constexpr LazyRE2 kNamed = {R"((?is)(.*\.py):([\pL\w]+))"};
  if (std::string plain; RE2::FullMatch(given.string(), *kNamed, &plain, &function)) file = plain;
}

v1::Graph ProgramOf(std::string_view text, const ProgramPath& path) {
  v1::Graph graph;
  v1::Source& source = *graph.add_sources();
  source.set_name(path.file.empty() ? "program"
                                    : absl::StrReplaceAll(LabelOf(path.file.stem()), {{":", "_"}}));
  source.set_label(path.file.empty() ? "<string>" : LabelOf(path.file.filename()));
  SetText(text, source);
  graph.set_entry(absl::StrCat(source.name(), path.function.empty() ? "" : ":", path.function));
  if (!path.file.empty()) AddImports(path.file, 0, graph);
  return graph;
}

void InlineSources(const std::filesystem::path& folder, std::string_view where, v1::Graph& graph) {
  for (int k = 0, given = graph.sources_size(); k < given; ++k) {
    v1::Source& source = *graph.mutable_sources(k);
    if (!source.has_file()) continue;
    const std::filesystem::path file = folder / source.file();
    if (source.name().empty()) source.set_name(LabelOf(file.stem()));
    if (source.label().empty()) source.set_label(LabelOf(file.filename()));
    SetText(ReadFile(file, absl::StrCat(where, "source \"", source.name(), "\": ")), source);
    AddImports(file, k, graph);
  }
}

}  // namespace reprise::client

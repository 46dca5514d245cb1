// Checked descriptions.
#pragma once

#include <reprise/reprise.h>

#include <cstdint>
#include <optional>
#include <reprise/arguments.hpp>
#include <reprise/error.hpp>
#include <reprise/executable.hpp>
#include <reprise/handle.hpp>
#include <reprise/signature.hpp>
#include <string>

namespace reprise {
inline namespace cxx4 {

// A plan, three ways.
struct Explanation {
  std::string text;
  std::string dot;  // For Graphviz.
  std::string json;
};

// A description that the daemon has checked, made by a Session. Its executables outlive it.
class Graph : public detail::GraphHandle {
 public:
  using Handle::Handle;

  Signature signature() const { return detail::FromC(*reprise_graph_signature(get())); }

  // Shows what is fused and how loops are lowered, compiling nothing. Inputs may be missing.
  Explanation Explain(const Arguments& arguments = {}, std::optional<LoopMode> mode = {}) const {
    detail::Record<reprise_explanation> plan;
    detail::Check(reprise_graph_explain(get(), detail::ToC(arguments, mode).get(), plan.out()));
    return {plan->text, plan->dot, plan->json};
  }

  // The graph in each of the compiler's intermediate forms, which may change with any release.
  std::string ExplainIr(const Arguments& arguments = {}, std::optional<LoopMode> mode = {}) const {
    detail::Record<reprise_explanation> forms;
    detail::Check(reprise_graph_explain_ir(get(), detail::ToC(arguments, mode).get(), forms.out()));
    return forms->text;
  }

  // Nothing runs until the executable is replayed.
  Executable Instantiate(const Arguments& arguments = {}, std::optional<LoopMode> mode = {}) const {
    reprise_executable* made = nullptr;
    detail::Check(reprise_graph_instantiate(get(), detail::ToC(arguments, mode).get(), &made));
    return Executable(made);
  }

  // Like Buffer::Destroy.
  void Destroy() const { detail::Check(reprise_graph_destroy(get())); }
};

// Does the description in a file need SessionOptions::kernels? Needs no daemon.
inline bool NeedsKernels(const std::string& path) {
  int32_t needs = 0;
  detail::Check(reprise_file_needs_kernels(path.c_str(), &needs));
  return needs != 0;
}

}  // namespace cxx4
}  // namespace reprise

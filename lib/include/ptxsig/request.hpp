#pragma once

#include <optional>
#include <string>
#include <vector>

#include "ptxsig/source.hpp"

namespace ptxsig {

/// A kernel, and what the caller knows of it. Any part may be left out.
struct Request {
  std::string kernel{};  ///< Otherwise the prototype's name, or the module's only kernel.
  std::optional<std::string> prototype{};
  std::vector<std::string> sources{};
  SourceOptions options{};
  Arch gpu{};
  std::vector<std::string>
      callers{};  ///< For `check`: programs with debug information, and their own copies of structs.

  [[nodiscard]] bool has_sources() const noexcept { return !sources.empty() || !options.compile.build_folder.empty(); }
};

/// Options that unpack only what the request is about.
[[nodiscard]] PTXSIG_API LoadOptions load_options_for(const Request& request);

/// The kernel, laid out for the GPU, with the names and types that the sources and the prototype add. `doubts`
/// gets those of the sources.
[[nodiscard]] PTXSIG_API Kernel resolve(const Module& module, const Request& request, Findings* doubts = nullptr);

/// Empty where the request has no sources. Throws where they declare no kernel of the modules.
[[nodiscard]] PTXSIG_API std::optional<Source> read_sources(std::span<const Module> modules, const Request& request);

}  // namespace ptxsig

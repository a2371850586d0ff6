#include <fmt/core.h>

#include "formats/report.hpp"
#include "inputs.hpp"
#include "ptxsig/text.hpp"

namespace ptxsig::command {

int check(const Options& options) {
  CheckReport result =
      ptxsig::check(load_files(options, load_options_for(options.request)), options.request, options.launch);
  std::string summary = "checked " + counted(result.checked, "kernel");
  if (!result.undeclared.empty()) summary += fmt::format(", {} with no declaration", result.undeclared.size());
  if (!options.request.callers.empty()) {
    const auto spell = [](const TypePair& pair) {
      return pair.kernel == pair.caller ? pair.kernel : fmt::format("{} as {}", pair.kernel, pair.caller);
    };
    const std::string pairs = "paired " + counted(result.paired.size(), "type") +
                              (result.paired.empty() ? "" : fmt::format(" ({})", joined(result.paired, ", ", spell)));
    summary = result.checked == 0 ? pairs : fmt::format("{}, and {}", summary, pairs);
  }
  return finish({.command = "check", .findings = std::move(result.findings), .summary = summary, .coverage = &result},
                options);
}

}  // namespace ptxsig::command

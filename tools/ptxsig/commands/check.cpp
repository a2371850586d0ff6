#include <fmt/core.h>

#include "formats/report.hpp"
#include "inputs.hpp"
#include "ptxsig/text.hpp"

namespace ptxsig::command {

int check(const Options& options) {
  CheckReport result = ptxsig::check(load_files(options), options.request, options.launch);
  std::string summary = "checked " + counted(result.checked, "kernel");
  if (!result.undeclared.empty()) summary += fmt::format(", {} with no declaration", result.undeclared.size());
  return finish({.command = "check", .findings = std::move(result.findings), .summary = summary, .coverage = &result},
                options);
}

}  // namespace ptxsig::command

#include <fmt/core.h>

#include "formats/report.hpp"
#include "inputs.hpp"
#include "ptxsig/text.hpp"

namespace ptxsig::command {

int lint(const Options& options) {
  const std::span<const Module> modules = load_modules(options.files, options);
  return finish({"lint", ptxsig::lint(modules, options.lint), "linted " + counted(modules.size(), "file")}, options);
}

}  // namespace ptxsig::command

#include <fmt/core.h>

#include "formats/report.hpp"
#include "inputs.hpp"
#include "ptxsig/text.hpp"

namespace ptxsig::command {

int lint(const Options& options) {
  const Inputs& inputs = load_files(options);
  return finish({"lint", ptxsig::lint(inputs, options.lint), "linted " + counted(inputs.modules.size(), "file")},
                options);
}

}  // namespace ptxsig::command

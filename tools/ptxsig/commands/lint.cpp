#include <algorithm>

#include "formats/report.hpp"
#include "inputs.hpp"
#include "ptxsig/text.hpp"

namespace ptxsig::command {

int lint(const Options& options) {
  const Inputs& inputs = load_files(options);
  const auto has_ptx = [](const Module& module) {
    return std::ranges::count(module.images(), ImageKind::ptx, &Image::kind) != 0;
  };
  Report report{"lint", ptxsig::lint(inputs, options.lint), "linted " + counted(inputs.modules.size(), "file")};
  report.has_unchecked_instructions = !options.lint.assemble && std::ranges::any_of(inputs.modules, has_ptx);
  if (report.has_unchecked_instructions) report.summary += " (instructions not checked without --assemble)";
  return finish(std::move(report), options);
}

}  // namespace ptxsig::command

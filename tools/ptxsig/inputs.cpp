#include "inputs.hpp"

#include "ptxsig/error.hpp"
#include "terminal.hpp"

namespace ptxsig::command {

std::span<const Module> load_modules(std::span<const std::string> files, const Options& options) {
  ProgressLine line;
  LoadOptions load{.images = options.images, .map_files = true};
  if (ProgressLine::is_wanted()) load.progress = [&](std::size_t done, std::size_t total) { line.update(done, total); };
  const Inputs& inputs = kept(load_inputs(files, load, options.request.options.compile));
  if (!inputs.compiler.empty()) print_remark("compiled with " + inputs.compiler);
  return inputs.modules;
}

const Module& load_module(const Options& options) {
  const std::span<const Module> modules = load_modules(options.files, options);
  if (modules.size() != 1)
    throw Error(ErrorCode::usage, "the folder has several files of device code; name one", {options.files.front()});
  return modules.front();
}

}  // namespace ptxsig::command

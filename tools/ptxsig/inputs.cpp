#include "inputs.hpp"

namespace ptxsig::command {

LoadOptions load_options(const Options& options, ProgressLine& progress, LoadOptions narrowed) {
  LoadOptions load = std::move(narrowed);
  load.images = options.images;
  load.host = options.request.options.host;
  load.map_files = true;
  if (ProgressLine::is_wanted())
    load.progress = [&](std::size_t done, std::size_t total) { progress.update(done, total); };
  return load;
}

void remark_on_compiler(const std::string& compiler) {
  if (!compiler.empty()) print_remark("compiled with " + compiler);
}

const Inputs& load_files(const Options& options, LoadOptions narrowed) {
  ProgressLine progress;
  const Inputs& inputs = kept(load_inputs(options.files, load_options(options, progress, std::move(narrowed)),
                                          options.request.options.compile));
  remark_on_compiler(inputs.compiler);
  return inputs;
}

}  // namespace ptxsig::command

#include "inputs.hpp"

#include <algorithm>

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

Refiner refiner_for(std::span<const Module> modules, const Options& options) {
  if (options.request.sources.empty()) return {};
  const Source source = Source::read(options.request.sources, modules, options.request.options);
  const auto has_declared_kernel = [&](const Module& module) {
    return std::ranges::any_of(module.kernels(),
                               [&](const Kernel& kernel) { return source.declaration_of(kernel) != nullptr; });
  };
  if (std::ranges::none_of(modules, has_declared_kernel)) throw Error(ErrorCode::mismatch, source.check({}).findings);
  return [source](const Kernel& kernel) { return source.refine(kernel); };
}

}  // namespace ptxsig::command

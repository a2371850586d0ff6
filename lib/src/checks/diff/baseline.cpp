#include "ptxsig/baseline.hpp"

#include <algorithm>
#include <filesystem>

#include "ptxsig/error.hpp"
#include "support/file.hpp"
#include "support/process.hpp"
#include "support/text.hpp"

namespace ptxsig {
namespace {

namespace fs = std::filesystem;

std::string git_output(std::vector<std::string> arguments, const std::string& name) {
  arguments.insert(arguments.begin(), "git");
  ProcessResult result = run_process(arguments);
  if (result.succeeded) return std::move(result.output);
  throw Error(ErrorCode::io,
              fmt::format("there is no such file, and git cannot find that revision and path: {}",
                          printable(trimmed(result.errors))),
              {name});
}

}  // namespace

Baseline Baseline::find(const std::string& name) {
  std::error_code unknown;
  if (!contains(name, ":") || fs::exists(name, unknown)) {
    const bool is_read_later = name.ends_with(".cu") || fs::is_directory(name, unknown);
    return {name, name, is_read_later ? std::nullopt : std::optional(read_file(name).bytes)};
  }
  std::string path = name.substr(name.find(':') + 1);
  if (path.ends_with(".cu")) {
    throw Error(ErrorCode::usage,
                "an old source file would be compiled with today's headers; commit a lock file instead", {name});
  }
  Bytes bytes = owned_bytes(git_output({"cat-file", "--end-of-options", "blob", name}, name));
  // As in git, the path starts at the top of the repository unless it starts with a dot.
  if (!path.starts_with("./") && !path.starts_with("../"))
    path.insert(0, trimmed(git_output({"rev-parse", "--show-cdup"}, name)));
  return {name, std::move(path), std::move(bytes)};
}

std::string Baseline::folder() const { return folder_of(path_); }

std::string Baseline::folder_for(std::span<const std::string> new_paths) const {
  return is_lock() || is_from_git() || new_paths.size() != 1 ? folder() : folder_of(new_paths.front());
}

Contract Baseline::contract(const CompileOptions& compile, const LoadOptions& load) const {
  if (module_) return Contract::of({&*module_, 1}, folder());
  if (!bytes_) return Contract::of(load_inputs({&path_, 1}, load, compile).modules, folder());
  if (is_lock()) return Contract::parse(bytes_->view, display_name(name_));
  const Module module = Module::borrow(*bytes_, display_name(path_), load);
  return Contract::of({&module, 1}, folder());
}

std::string folder_of(const std::string& path) {
  std::error_code unknown;
  return fs::is_directory(path, unknown) ? path : fs::path(path).parent_path().string();
}

Refiner refiner_for(std::span<const Module> modules, const Request& request) {
  if (request.sources.empty()) return {};
  const Source source = Source::read(request.sources, modules, request.options);
  const auto has_declared_kernel = [&](const Module& module) {
    return std::ranges::any_of(module.kernels(),
                               [&](const Kernel& kernel) { return source.declaration_of(kernel) != nullptr; });
  };
  if (std::ranges::none_of(modules, has_declared_kernel)) throw Error(ErrorCode::mismatch, source.check({}).findings);
  return [source](const Kernel& kernel) { return source.refine(kernel); };
}

}  // namespace ptxsig

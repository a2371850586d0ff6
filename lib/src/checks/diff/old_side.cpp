#include "checks/diff/old_side.hpp"

#include <filesystem>

#include "ptxsig/error.hpp"
#include "support/file.hpp"
#include "support/folders.hpp"
#include "support/process.hpp"
#include "support/text.hpp"

namespace ptxsig {
namespace {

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

OldSide::OldSide(const Input& old, bool may_map) : input_(old) {
  if (const auto* module = std::get_if<Module>(&old)) {
    path_ = module->source();
    return;
  }
  const auto& name = path_ = std::get<std::string>(old);
  std::error_code unknown;
  if (!contains(name, ":") || std::filesystem::exists(name, unknown)) {
    if (!name.ends_with(".cu") && !is_folder(name)) content_ = open_file(name, may_map);
    return;
  }
  if (name.ends_with(".cu")) {
    throw Error(ErrorCode::usage,
                "an old source file would be compiled with today's headers; commit a lock file instead", {name});
  }
  revision_and_path_ = name;
  content_ = FileContent{owned_bytes(git_output({"cat-file", "--end-of-options", "blob", name}, name))};
  path_.erase(0, path_.find(':') + 1);
  // As in git, the path starts at the top of the repository unless it starts with a dot.
  if (!path_.starts_with("./") && !path_.starts_with("../")) {
    path_.insert(0, trimmed(git_output({"rev-parse", "--show-cdup"}, revision_and_path_)));
  }
}

Contract OldSide::contract(const LoadOptions& load, const CompileOptions& compile, Findings& gaps) const {
  const auto read = [&] {
    if (is_lock())
      return Contract::parse(content_->bytes.view, display_name(is_from_git() ? revision_and_path_ : path_));
    const Input input = content_ ? Input(Module::borrow(content_->bytes, display_name(path_), load)) : input_;
    const Inputs inputs = load_inputs({&input, 1}, load, compile);
    Contract contract = Contract::of(inputs.modules, folder_of(path_));
    gaps = gaps_in(inputs);
    return contract;
  };
  if (!content_) return read();
  try {
    Contract contract = read();
    content_->require_unchanged();
    return contract;
  } catch (const Error&) {
    content_->require_unchanged();  // That, if so, is the cause.
    throw;
  }
}

}  // namespace ptxsig

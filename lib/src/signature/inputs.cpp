#include "ptxsig/inputs.hpp"

#include <algorithm>
#include <array>
#include <map>

#include "ptxsig/error.hpp"
#include "signature/builds.hpp"
#include "signature/doubts.hpp"
#include "signature/load.hpp"
#include "support/folders.hpp"
#include "support/text.hpp"
#include "toolchain/typed_build.hpp"

// From what a user names to modules: files, folders and CUDA source.
namespace ptxsig {
namespace {

constexpr auto endings = std::to_array<std::string_view>(
    {".ptx", ".cubin", ".fatbin", ".o", ".a", ".so", ".obj", ".dll", ".pyd", ".exe", ".whl"});

bool may_hold_device_code(std::string_view path) {
  const std::string name = lower_case(file_name(path));
  return contains(name, ".so.") ||
         std::ranges::any_of(endings, [&](std::string_view ending) { return name.ends_with(ending); });
}

// Files that need no compiler are read together, on all cores.
class InputList {
 public:
  InputList(const LoadOptions& load, const CompileOptions& compile) : load_(load), compile_(compile) {}

  // What a gate finds must not depend on the machine's GPU.
  void add(const Module& module) {
    load_pending();
    inputs_.modules.push_back(module.compiled_for(compile_.launch_gpu));
  }

  void add(const std::string& path) {
    if (path.ends_with(".cu")) {
      Compilation compilation = compile_file(path, for_host(compile_, load_.host));
      inputs_.compiler = std::move(compilation.compiler);
      append(inputs_.passed_over, std::move(compilation.doubts));
      add(compilation.module);
    } else if (path.ends_with(".ptx") || !is_folder(path)) {
      pending_.push_back(path);
    } else {
      load_pending();
      add_folder(path);
    }
  }

  Inputs finish() && {
    load_pending();
    pass_over(broken_links_, Rule::image_unread, "link", "there is nothing at the other end");
    pass_over(without_code_, Rule::not_checked, "file", "there is no device code inside");
    pass_over(other_names_, Rule::not_checked, "file",
              fmt::format("a folder stands for its {} and {} files",
                          joined(std::span(endings).first(endings.size() - 1), ", "), endings.back()));
    pass_over(hidden_, Rule::not_checked, "path", "a folder does not stand for what is hidden in it");
    return std::move(inputs_);
  }

 private:
  void add_folder(const std::string& folder) {
    const FolderContent content = list_folder(folder);
    std::vector<std::string> files;
    std::ranges::partition_copy(content.files, std::back_inserter(files), std::back_inserter(other_names_),
                                may_hold_device_code);
    std::ranges::copy(content.broken_links, std::back_inserter(broken_links_));
    std::ranges::copy(content.hidden, std::back_inserter(hidden_));

    const std::size_t before = inputs_.modules.size();
    std::vector<std::optional<Module>> modules = load_files(files, load_, true);
    for (std::size_t i = 0; i < files.size(); ++i) {
      if (modules[i]) inputs_.modules.push_back(std::move(*modules[i]));
      if (!modules[i]) without_code_.push_back(files[i]);
    }
    if (inputs_.modules.size() != before) return;
    const std::string broken =
        content.broken_links.empty()
            ? ""
            : "; there is nothing behind " + some_of(content.broken_links, content.broken_links.size());
    throw Error(ErrorCode::io,
                "no device code: the folder has no PTX, cubins, fatbins or objects with CUDA images" + broken,
                {folder});
  }

  void load_pending() {
    if (pending_.empty()) return;
    std::ranges::move(Module::load_all(pending_, load_), std::back_inserter(inputs_.modules));
    pending_.clear();
  }

  void pass_over(const std::vector<std::string>& paths, Rule rule, std::string_view noun, std::string_view cause) {
    if (paths.empty()) return;
    const std::string message =
        fmt::format("passed over {} ({}): {}", counted(paths.size(), noun), some_of(paths, paths.size()), cause);
    inputs_.passed_over.emplace_back(rule, "", message, Location{paths.front()});
  }

  const LoadOptions& load_;
  const CompileOptions& compile_;
  std::vector<std::string> pending_;
  std::vector<std::string> broken_links_, without_code_, other_names_, hidden_;
  Inputs inputs_;
};

}  // namespace

Inputs load_inputs(std::span<const Input> inputs, const LoadOptions& load, const CompileOptions& compile) {
  InputList list(load, compile);
  for (const Input& input : inputs) std::visit([&](const auto& each) { list.add(each); }, input);
  return std::move(list).finish();
}

std::optional<Inputs> for_all_gpus(const Inputs& inputs) {
  const auto is_partial = [](const Module& module) { return static_cast<bool>(module.only_gpu()); };
  if (std::ranges::none_of(inputs.modules, is_partial)) return std::nullopt;
  return Inputs{with_all_images(inputs.modules), inputs.passed_over, inputs.compiler};
}

Findings unread_findings(const Module& module) {
  if (module.unread_images().empty()) return {};
  std::map<std::string_view, std::size_t> by_reason;
  for (const UnreadImage& image : module.unread_images()) ++by_reason[image.reason];
  const std::string reasons =
      joined(by_reason, ", ", [](const auto& count) { return fmt::format("{} of {}", count.second, count.first); });
  return {
      Finding(Rule::image_unread, "",
              fmt::format("{} could not be read ({}); the first is {}", counted(module.unread_images().size(), "image"),
                          reasons, module.unread_images().front().member),
              {module.source()})};
}

Findings gaps_in(const Inputs& inputs) {
  Findings gaps = inputs.passed_over;
  for (const Module& module : inputs.modules) {
    module.require_unchanged();
    append(gaps, unread_findings(module));
  }
  return gaps;
}

}  // namespace ptxsig

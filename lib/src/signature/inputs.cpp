#include <algorithm>
#include <array>
#include <filesystem>

#include "ptxsig/compile.hpp"
#include "ptxsig/error.hpp"
#include "support/text.hpp"

namespace ptxsig {
namespace {

namespace fs = std::filesystem;

bool may_hold_device_code(const fs::path& path) {
  constexpr std::array<std::string_view, 6> endings{".ptx", ".cubin", ".fatbin", ".o", ".a", ".so"};
  const std::string name = path.filename().string();
  return contains(name, ".so.") ||
         std::ranges::any_of(endings, [&](std::string_view ending) { return name.ends_with(ending); });
}

// Sorted, and without hidden folders. Links to a file that is listed anyway are left out, as libk.so is for libk.so.1.
std::vector<std::string> files_under(const std::string& folder) {
  std::vector<std::string> files;
  for (auto entry = fs::recursive_directory_iterator(folder); entry != fs::recursive_directory_iterator(); ++entry) {
    if (entry->path().filename().string().starts_with('.')) {
      entry.disable_recursion_pending();
    } else if (may_hold_device_code(entry->path()) && entry->is_regular_file()) {
      const bool is_alias = entry->is_symlink() && !fs::relative(entry->path(), folder).string().starts_with("..");
      if (!is_alias) files.push_back(entry->path().string());
    }
  }
  std::ranges::sort(files);
  return files;
}

// Files that need no compiler are read together, on all cores.
class InputList {
 public:
  InputList(LoadOptions load, const CompileOptions& compile) : load_(std::move(load)), compile_(compile) {
    load_.may_lack_code = [this](std::size_t file) { return is_from_folder_[file]; };
  }

  void add(const std::string& path) {
    std::error_code unknown;
    if (path.ends_with(".cu")) {
      load_pending();
      Compilation compilation = compile_file(path, compile_);
      inputs_.modules.push_back(std::move(compilation.module));
      inputs_.compiler = std::move(compilation.compiler);
    } else if (path.ends_with(".ptx") || !fs::is_directory(path, unknown)) {
      pending_.push_back(path);
      is_from_folder_.push_back(false);
    } else {
      add_folder(path);
    }
  }

  Inputs finish() && {
    load_pending();
    return std::move(inputs_);
  }

 private:
  void add_folder(const std::string& folder) {
    load_pending();
    const std::size_t before = inputs_.modules.size();
    try {
      pending_ = files_under(folder);
    } catch (const fs::filesystem_error& error) {
      throw Error(ErrorCode::io, "cannot list: " + error.code().message(),
                  {error.path1().empty() ? folder : error.path1().string()});
    }
    is_from_folder_.assign(pending_.size(), true);
    load_pending();
    if (inputs_.modules.size() == before) {
      throw Error(ErrorCode::io, "no device code: the folder has no PTX, cubins, fatbins or objects with CUDA images",
                  {folder});
    }
  }

  void load_pending() {
    std::ranges::move(Module::load_all(pending_, load_), std::back_inserter(inputs_.modules));
    pending_.clear();
    is_from_folder_.clear();
  }

  LoadOptions load_;
  const CompileOptions& compile_;
  std::vector<std::string> pending_;
  std::vector<bool> is_from_folder_;
  Inputs inputs_;
};

}  // namespace

Module load_text(std::string_view text, const CompileOptions& options) {
  // PTX with line information quotes its source in comments, but source has no directive at the start of a line.
  const bool is_ptx = text.starts_with(".version") || contains(text, "\n.version") || !contains(text, "__global__");
  return is_ptx ? Module::parse(text) : compile(text, options).module;
}

Inputs load_inputs(std::span<const std::string> paths, const LoadOptions& load, const CompileOptions& compile) {
  InputList list(load, compile);
  for (const std::string& path : paths) list.add(path);
  return std::move(list).finish();
}

}  // namespace ptxsig

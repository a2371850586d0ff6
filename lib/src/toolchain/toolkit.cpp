#include "toolchain/toolkit.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <filesystem>

#include "ptxsig/error.hpp"
#include "support/file.hpp"
#include "support/folders.hpp"
#include "support/own_process.hpp"
#include "support/process.hpp"
#include "support/text.hpp"

namespace ptxsig {
namespace {

namespace fs = std::filesystem;

constexpr std::array library_folders{"lib64", "lib", "lib/*-linux-gnu", "extras/CUPTI/lib64"};

Version header_version(const std::string& header) {
  constexpr std::string_view macro = "#define CUDART_VERSION";
  const Bytes bytes = read_file(header);
  const std::size_t at = bytes.view.find(macro);
  if (at == std::string_view::npos) return {};
  const std::string_view digits = trimmed(bytes.view.substr(at + macro.size(), 16));
  unsigned release = 0;
  std::from_chars(digits.data(), digits.data() + digits.size(), release);
  return {static_cast<std::uint16_t>(release / 1000), static_cast<std::uint16_t>(release % 1000 / 10)};
}

// `parts` are the folders that together make one toolkit.
Toolkit toolkit_in(const std::vector<std::string>& parts) {
  Toolkit toolkit;
  toolkit.roots = parts;
  const auto keep_first = [](std::string& kept, const std::vector<std::string>& found) {
    if (kept.empty() && !found.empty()) kept = found.front();
  };
  for (const std::string& root : parts) {
    keep_first(toolkit.nvcc, find_files(root, "bin/nvcc"));
    keep_first(toolkit.ptxas, find_files(root, "bin/ptxas"));
    for (const std::string_view folder : library_folders)
      keep_first(toolkit.nvrtc, find_files(root, fmt::format("{}/libnvrtc.so.[0-9]*", folder)));
    for (const std::string_view folder : {"include", "targets/*/include"}) {
      for (const std::string& header : find_files(root, fmt::format("{}/cuda_runtime_api.h", folder))) {
        if (!toolkit.header_version) toolkit.header_version = header_version(header);
      }
      // /usr/include is no toolkit's unless CUDA's headers are in it.
      if (parts.size() == 1 && !toolkit.header_version) continue;
      for (const std::string_view below : {"", "/cccl"}) {
        std::ranges::copy(find_files(root, fmt::format("{}{}", folder, below)),
                          std::back_inserter(toolkit.include_folders));
      }
      if (parts.size() == 1) break;
    }
  }
  return toolkit;
}

std::string root_on_path() { return fs::path(find_program("nvcc")).parent_path().parent_path().string(); }

void add_wheels(const std::string& site_packages, std::vector<Toolkit>& toolkits) {
  // From CUDA 13 on, the wheels share one folder; before, each has its own.
  for (const std::string& root : find_files(site_packages, "nvidia/cu[0-9]*")) toolkits.push_back(toolkit_in({root}));
  const std::vector<std::string> parts = find_files(site_packages, "nvidia/cuda_*");
  if (!parts.empty()) toolkits.push_back(toolkit_in(parts));
}

}  // namespace

std::vector<Toolkit> find_toolkits(const CompileOptions& options) {
  if (const std::string home = environment("CUDA_HOME"); !home.empty()) return {toolkit_in({home})};
  std::vector<Toolkit> toolkits;
  const auto add = [&](const std::string& root) {
    if (!root.empty()) toolkits.push_back(toolkit_in({root}));
  };
  add(environment("CUDA_PATH"));
  add(root_on_path());
  add(environment("CONDA_PREFIX"));
  for (const std::string& folder : options.python_paths) add_wheels(folder, toolkits);
  // The last is where pip put this program, if it did.
  const std::string own_prefix = fs::path(own_program()).parent_path().parent_path().string();
  for (const std::string& prefix : {environment("VIRTUAL_ENV"), environment("CONDA_PREFIX"), own_prefix}) {
    if (prefix.empty()) continue;
    for (const std::string& folder : find_files(prefix, "lib/python3*/*-packages")) add_wheels(folder, toolkits);
  }
  // After `pip install --target`, and for the copy of the command inside the package.
  if (!own_prefix.empty()) add_wheels(own_prefix, toolkits);
  if (own_prefix.ends_with("/ptxsig")) add_wheels(fs::path(own_prefix).parent_path().string(), toolkits);
  add("/usr/local/cuda");
  add("/usr");
  return toolkits;
}

std::vector<std::string> find_cupti(const CompileOptions& options, const std::string& program) {
  CompileOptions wider = options;
  const std::string prefix = fs::path(program).parent_path().parent_path().string();
  if (!prefix.empty())
    std::ranges::copy(find_files(prefix, "lib/python3*/*-packages"), std::back_inserter(wider.python_paths));
  std::vector<std::string> found;
  for (const Toolkit& toolkit : find_toolkits(wider)) {
    for (const std::string& root : toolkit.roots) {
      for (const std::string_view folder : library_folders)
        std::ranges::copy(find_files(root, fmt::format("{}/libcupti.so.1[0-9]*", folder)), std::back_inserter(found));
    }
  }
  return found;
}

std::string standard_of(const CompileOptions& options) {
  if (options.standard.empty()) return "c++17";
  const std::string number = options.standard.starts_with("c++") ? options.standard.substr(3) : options.standard;
  if (number.size() != 2 || !std::ranges::all_of(number, is_digit)) {
    throw Error(ErrorCode::usage,
                fmt::format("{} is not a C++ standard; write it like c++20", backquoted(options.standard)));
  }
  return "c++" + number;
}

}  // namespace ptxsig

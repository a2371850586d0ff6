#include <algorithm>
#include <filesystem>

#include "ptxsig/error.hpp"
#include "support/log.hpp"
#include "support/process.hpp"
#include "toolchain/compilers.hpp"

// Chooses a compiler, and explains its failures.
namespace ptxsig {
namespace {

struct Advice {
  std::string_view text;
  Setting setting = Setting::none;
};

Advice advice_for(std::string_view log, bool is_nvrtc) {
  const auto says = [&](std::string_view words) { return contains(log, words); };
  if (says("may not have extern \"C\" linkage") || says("has \"C\" linkage") || says("template with C linkage") ||
      says("linkage specification is")) {
    return {"a C++ header or template is inside extern \"C\"; move it out, and mark only the kernels extern \"C\""};
  }
  if (is_nvrtc && (says("cannot open source file") || says("could not open source file"))) {
    return {
        "NVRTC has no host standard library: use <cuda/std/...>, or compile with nvcc. For a header of your own, add "
        "its folder",
        Setting::include_folder};
  }
  if (is_nvrtc && (says("host function") || says("kernel launch") || says("__global__ function call"))) {
    return {"NVRTC takes no host code: put it behind #ifndef __CUDACC_RTC__, or compile with nvcc", Setting::compiler};
  }
  if (says("<instantiation>") || says("__nv_name_map")) {
    return {"name a template kernel with all its arguments, such as 'add<float>'", Setting::instantiate};
  }
  return {};
}

}  // namespace

std::optional<ChosenCompiler> ChosenCompiler::find(const CompileOptions& options) {
  ChosenCompiler compiler;
  compiler.toolkits_ = find_toolkits(options);
  bool has_nvrtc = false;
  for (const Toolkit& toolkit : compiler.toolkits_) {
    if (compiler.nvcc_.empty() && options.compiler != Compiler::nvrtc) compiler.nvcc_ = toolkit.nvcc;
    has_nvrtc = has_nvrtc || !toolkit.nvrtc.empty();
  }
  if (!compiler.is_nvcc() && (!has_nvrtc || options.compiler == Compiler::nvcc)) return std::nullopt;
  return compiler;
}

ChosenCompiler ChosenCompiler::require(const CompileOptions& options) {
  if (std::optional<ChosenCompiler> compiler = find(options)) return std::move(*compiler);
  throw Error(ErrorCode::unavailable,
              options.compiler == Compiler::nvcc
                  ? "cannot find nvcc\n  help: install the CUDA toolkit; CUDA_HOME says where it is"
                  : fmt::format("cannot find NVRTC\n  help: {}", how_to_get_nvrtc));
}

std::vector<std::string> ChosenCompiler::programs(const CompileOptions& options) const {
  std::vector<std::string> programs;
  if (!is_nvcc()) {
    std::ranges::transform(toolkits_, std::back_inserter(programs), &Toolkit::nvrtc);
    return programs;
  }
  const std::string bin = std::filesystem::path(nvcc_).parent_path().string();
  programs = {nvcc_, bin + "/nvcc.profile", bin + "/../nvvm/bin/cicc", find_program("gcc")};
  // Any of these may name the host's compiler, which preprocesses the source.
  std::vector<std::string> words = options.flags;
  words.push_back(environment("NVCC_CCBIN"));
  for (const std::string& word : words) {
    const std::string value = word.substr(word.find('=') + 1);
    if (!value.empty() && !value.starts_with('-'))
      programs.insert(programs.end(), {value, value + "/gcc", find_program(value)});
  }
  return programs;
}

std::vector<std::string> ChosenCompiler::header_folders() const {
  std::vector<std::string> folders;
  if (is_nvcc()) return folders;
  for (const Toolkit& toolkit : toolkits_) {
    for (const std::string& folder : toolkit.include_folders) {
      if (std::ranges::count(folders, folder) == 0) folders.push_back(folder);
    }
  }
  return folders;
}

CompilerOutput ChosenCompiler::run(const CompileJob& job, const CompileOptions& options) const {
  CompilerOutput output = is_nvcc() ? run_nvcc(nvcc_, job, options) : run_nvrtc(toolkits_, job, options);
  if (!output.log.empty()) log_step("{}: {}", output.compiler, output.log);
  return output;
}

void ChosenCompiler::require_success(const CompilerOutput& output, const CompileJob& job) const {
  if (output.succeeded) return;
  constexpr std::size_t longest_log = 8000;
  const auto [help, setting] = advice_for(output.log, !is_nvcc());
  const std::string log =
      replaced(printable_lines(trimmed(std::string_view(output.log).substr(0, longest_log))), "\n", "\n  | ");
  throw Error(ErrorCode::compile,
              fmt::format("{} failed:\n  | {}{}{}", output.compiler, log, help.empty() ? "" : "\n  help: ", help),
              {job.name}, setting);
}

CompilerOutput compile_to_ptx(const CompileJob& job, const CompileOptions& options) {
  const ChosenCompiler compiler = ChosenCompiler::require(options);
  return through_cache(job, options, compiler, [&] {
    CompilerOutput output = compiler.run(job, options);
    compiler.require_success(output, job);
    return output;
  });
}

std::string first_error_in(const Error& error) {
  const std::vector<std::string> lines = split(error.what(), '\n');
  const auto line = std::ranges::find_if(
      lines, [](const std::string& each) { return contains(each, "error") || contains(each, "fatal"); });
  return std::string(trimmed(replaced(line != lines.end() ? *line : lines.at(0), "  | ", "")));
}

std::vector<std::string> flags_for(const CompileJob& job, const CompileOptions& options) {
  if (!job.wants_types) return options.flags;
  std::vector<std::string> flags;
  bool is_debug_build = false;
  for (std::size_t i = 0; i < options.flags.size(); ++i) {
    const std::string& flag = options.flags[i];
    const bool asks_for_debug = flag == "-G" || flag == "--device-debug";
    // With -dopt, -G gives only lines.
    const bool optimises = flag.starts_with("-dopt") || flag.starts_with("--dopt");
    if (optimises && !contains(flag, "=")) ++i;
    if (!asks_for_debug && !optimises) flags.push_back(flag);
    is_debug_build = is_debug_build || asks_for_debug;
  }
  // Left to itself, the front end drops the members of a class that the code only points to.
  flags.insert(flags.end(), {"-G", "-w", "-Xcudafe=--no_remove_unneeded_entities"});
  if (!is_debug_build) flags.emplace_back("-U__CUDACC_DEBUG__");
  return flags;
}

}  // namespace ptxsig

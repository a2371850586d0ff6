#include "ptxsig/diff.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "formats/report.hpp"
#include "inputs.hpp"
#include "ptxsig/text.hpp"

namespace ptxsig::command {
namespace {

std::string shell_word(const std::string& word) {
  const auto is_safe = [](char c) { return (is_word_char(c) && c != '$') || contains("/.-=+,:", {&c, 1}); };
  return std::ranges::all_of(word, is_safe) ? word : '\'' + replaced(printable(word), "'", "'\\''") + '\'';
}

// The snapshot command for what this diff looked at.
std::string update_command(const std::string& lock_path, const Options& options) {
  const CompileOptions& compile = options.request.options.compile;
  std::string command =
      "ptxsig snapshot " + (options.files.size() > 8 ? "FILE..." : joined(options.files, " ", shell_word));
  const auto add = [&](std::string_view flag, const std::vector<std::string>& words) {
    for (const std::string& word : words) command += fmt::format(" {}{}", flag, shell_word(word));
  };
  add("--source ", options.request.sources);
  add("-I", compile.include_folders);
  add("-D", compile.defines);
  add("--instantiate ", compile.instantiate);
  add("--compiler-flag=", compile.flags);
  if (!compile.build_folder.empty()) add("-p ", {compile.build_folder});
  if (!compile.standard.empty()) add("--std ", {compile.standard});
  if (compile.arch) add("--arch ", {to_string(compile.arch)});
  if (compile.compiler != Compiler::automatic)
    add("--compiler ", {compile.compiler == Compiler::nvcc ? "nvcc" : "nvrtc"});
  if (options.request.options.host != Host::linux_gnu)
    add("--host ", {std::string(to_string(options.request.options.host))});
  return command + " -o " + shell_word(lock_path);
}

}  // namespace

int diff(const Options& options) {
  const DiffReport& result = [&]() -> const DiffReport& {
    ProgressLine progress;
    const std::vector<Input> next(options.files.begin(), options.files.end());
    return kept(ptxsig::diff(options.old, next, options.request, load_options(options, progress)));
  }();
  remark_on_compiler(result.compiler);
  Report report{"diff", result.findings,
                fmt::format("compared {} with {}", counted(result.after.kernel_count(), "kernel"), options.old)};
  append(report.findings, result.blind_spots);
  if (!result.lock_path.empty()) {
    report.advice = fmt::format("If the changes are meant, update the lock file:\n  {}\n",
                                update_command(result.lock_path, options));
  }
  return finish(std::move(report), options);
}

}  // namespace ptxsig::command

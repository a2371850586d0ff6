#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "formats/report.hpp"
#include "inputs.hpp"
#include "ptxsig/parallel.hpp"
#include "ptxsig/text.hpp"

namespace ptxsig::command {
namespace {

std::string shell_word(const std::string& word) {
  const auto is_safe = [](char c) { return (is_word_char(c) && c != '$') || contains("/.-=+,:", {&c, 1}); };
  return std::ranges::all_of(word, is_safe) ? word : '\'' + replaced(printable(word), "'", "'\\''") + '\'';
}

// The snapshot command for what this diff looked at.
std::string update_command(const Baseline& old, const Options& options) {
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
  if (!compile.standard.empty()) add("--std ", {compile.standard});
  if (compile.arch) add("--arch ", {to_string(compile.arch)});
  if (compile.compiler == Compiler::nvrtc) add("--compiler ", {"nvrtc"});
  if (options.request.options.host == Host::windows) add("--host ", {"windows"});
  return command + " -o " + shell_word(old.path());
}

std::string advice_for(const Baseline& old, const Findings& findings, const Options& options) {
  const auto first =
      std::ranges::find_if(findings, [](const Finding& finding) { return finding.rule != Rule::accept_unused; });
  if (first == findings.end() || first->severity > options.fail_on) return {};
  std::string advice;
  if (old.is_lock() && !old.is_from_git())
    advice = fmt::format("If the changes are meant, update the lock file:\n  {}\n", update_command(old, options));
  if (!options.accept.empty()) {
    return advice + fmt::format("To accept one finding, add it to {} with its reason:\n  {}", printable(options.accept),
                                accept_entry(*first));
  }
  return advice + fmt::format(
                      "To accept one finding, give --accept a file like this, with the reason:\n  {{\"ptxsig_accept\": "
                      "1, \"accept\": [{}]}}",
                      accept_entry(*first));
}

}  // namespace

int diff(const Options& options) {
  const Baseline old = Baseline::find(options.old);
  const std::string folder = old.folder_for(options.files);
  std::array<const Contract*, 2> sides{};
  parallel_for(sides.size(), [&](std::size_t side, std::size_t /*worker*/) {
    if (side == 0) {
      sides[0] = &kept(old.contract(options.request.options.compile, {.map_files = true}));
    } else {
      const std::span<const Module> modules = load_modules(options.files, options);
      sides[1] = &kept(Contract::of(modules, folder, refiner_for(modules, options.request)));
    }
  });

  Findings findings = sides[0]->diff(*sides[1]);
  if (!options.accept.empty()) apply_accept_file(options.accept, findings);
  std::string advice = advice_for(old, findings, options);
  const std::string summary =
      fmt::format("compared {} with {}", counted(sides[1]->kernel_count(), "kernel"), options.old);
  return finish({"diff", std::move(findings), summary, std::move(advice)}, options);
}

}  // namespace ptxsig::command

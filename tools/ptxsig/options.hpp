#pragma once

#include <optional>
#include <string>
#include <vector>

#include "ptxsig/bindings.hpp"
#include "ptxsig/check.hpp"
#include "ptxsig/lint.hpp"

namespace ptxsig::command {

// Exit codes.
inline constexpr int fine = 0;
inline constexpr int found_fault = 1;
inline constexpr int could_not_run = 2;

enum class SortKey : std::uint8_t { name, registers, shared, local, stack, block };

// What the command line said. Each subcommand reads the parts that it offers.
struct Options {
  std::vector<std::string> files;
  std::string format = "text";
  Severity fail_on = Severity::error;
  bool verbose = false;
  bool quiet = false;
  bool wide = false;
  bool force = false;
  bool summary = false;
  bool resources = false;
  std::optional<SortKey> sort;
  std::string match;
  std::optional<Language> language;
  std::string package;
  bool only_checks = false;
  ImageFilter images = ImageFilter::all;
  Request request;
  std::optional<LaunchShape> launch;
  LintOptions lint;
  std::vector<std::string> values;
  std::vector<std::string> program;
  std::string old;
  std::string output;
  std::string accept;
  std::string topic;  // The rule to explain, or the shell to complete for.

  [[nodiscard]] bool chooses_kernels() const { return !request.kernel.empty() || !match.empty(); }
};

using Subcommand = int (*)(const Options&);

int inspect(const Options& options);
int check(const Options& options);
int pack(const Options& options);
int snapshot(const Options& options);
int diff(const Options& options);
int lint(const Options& options);
int bindings(const Options& options);
int trace(const Options& options);
int rules(const Options& options);
int completion(const Options& options);
int man(const Options& options);

}  // namespace ptxsig::command

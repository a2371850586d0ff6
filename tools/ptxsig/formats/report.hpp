#pragma once

#include <string>

#include "options.hpp"
#include "ptxsig/json_writer.hpp"

namespace ptxsig::command {

// The outcome of check, diff or lint.
struct Report {
  std::string_view command;
  Findings findings;
  std::string summary;    // What was looked at: "checked 3 kernels".
  std::string advice{};   // What to do about a failure.
  std::string subject{};  // The file that stands for findings with no location.
  Severity fail_on = Severity::error;
  const CheckReport* coverage = nullptr;
  bool has_unchecked_instructions = false;

  [[nodiscard]] bool is_failure(const Finding& finding) const { return finding.severity <= fail_on; }
};

// Applies the accept file, prints the report in the format that was asked for, and returns the exit code.
int finish(Report report, const Options& options);

// "1 error, 2 notes"
std::string count_by_severity(const Findings& findings);

// Into an open object.
void write_finding(JsonWriter& json, const Finding& finding);

std::string report_text(const Report& report);
std::string report_json(const Report& report);
std::string report_sarif(const Report& report);
std::string report_github(const Report& report);
std::string report_junit(const Report& report);

}  // namespace ptxsig::command

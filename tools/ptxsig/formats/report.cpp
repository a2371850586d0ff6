#include "formats/report.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "ptxsig/contract.hpp"
#include "ptxsig/text.hpp"
#include "terminal.hpp"

namespace ptxsig::command {

namespace {

std::string how_to_accept(const Finding& finding, const std::string& accept_file) {
  if (!accept_file.empty()) {
    return fmt::format("To accept one finding, add it to {} with its reason:\n  {}", printable(accept_file),
                       accept_entry(finding));
  }
  return fmt::format(
      "To accept one finding, give --accept a file like this, with the reason:\n  {{\"ptxsig_accept\": 1, \"accept\": "
      "[{}]}}",
      accept_entry(finding));
}

}  // namespace

int finish(Report report, const Options& options) {
  if (!options.accept.empty()) apply_accept_file(options.accept, report.findings, report.command);
  for (Finding& finding : report.findings) finding = with_flags(std::move(finding));
  report.fail_on = options.fail_on;
  report.subject = options.files.front();
  const bool failed =
      std::ranges::any_of(report.findings, [&](const Finding& finding) { return report.is_failure(finding); });
  const auto first = std::ranges::find_if(report.findings, [&](const Finding& finding) {
    return report.is_failure(finding) && finding.rule != Rule::accept_unused;
  });
  if (first == report.findings.end()) {
    report.advice.clear();
  } else if (report.command == "diff" || !options.accept.empty()) {
    report.advice += how_to_accept(*first, options.accept);
  }
  if (options.format == "text") print(report_text(report));
  if (options.format == "json") print(report_json(report));
  if (options.format == "sarif") print(report_sarif(report));
  if (options.format == "github") print(report_github(report));
  if (options.format == "junit") print(report_junit(report));
  return failed ? found_fault : fine;
}

}  // namespace ptxsig::command

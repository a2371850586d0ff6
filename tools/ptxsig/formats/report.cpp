#include "formats/report.hpp"

#include <algorithm>

#include "terminal.hpp"

namespace ptxsig::command {

int finish(Report report, const Options& options) {
  report.fail_on = options.fail_on;
  report.subject = options.files.front();
  const bool failed =
      std::ranges::any_of(report.findings, [&](const Finding& finding) { return report.is_failure(finding); });
  if (!failed) report.advice.clear();
  if (options.format == "text") print(report_text(report));
  if (options.format == "json") print(report_json(report));
  if (options.format == "sarif") print(report_sarif(report));
  if (options.format == "github") print(report_github(report));
  if (options.format == "junit") print(report_junit(report));
  return failed ? found_fault : fine;
}

}  // namespace ptxsig::command

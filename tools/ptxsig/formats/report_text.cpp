#include <fmt/core.h>

#include <algorithm>

#include "formats/report.hpp"
#include "ptxsig/text.hpp"
#include "terminal.hpp"

// Findings for a terminal, with a summary.
namespace ptxsig::command {

std::string report_text(const Report& report) {
  std::string text;
  for (const Finding& finding : report.findings) {
    text += to_string(finding, has_colour());
    if (finding.severity != Severity::note) text += '\n';
  }
  std::vector<std::string> counts;
  for (const Severity severity : {Severity::error, Severity::warning, Severity::note}) {
    const auto count = static_cast<std::size_t>(std::ranges::count(report.findings, severity, &Finding::severity));
    if (count != 0 || severity == Severity::error) counts.push_back(counted(count, to_string(severity)));
  }
  text += styled(fmt::format("{}: {}", printable(report.summary), joined(counts, ", ")), Style::bold) + '\n';
  return report.advice.empty() ? text : text + printable_lines(report.advice) + '\n';
}

}  // namespace ptxsig::command

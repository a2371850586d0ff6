#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "formats/report.hpp"
#include "ptxsig/text.hpp"

// JUnit XML: a test case for each finding, and one for the run.
namespace ptxsig::command {
namespace {

std::string as_xml(std::string_view text) {
  return replaced(replaced(replaced(replaced(printable_lines(text), "&", "&amp;"), "<", "&lt;"), ">", "&gt;"), "\"",
                  "&quot;");
}

// GitLab keeps only one of the cases that have the same name.
std::string test_case(const Finding& finding, const Report& report, std::map<std::string, std::size_t>& uses) {
  std::string name(info(finding.rule).name);
  if (!finding.kernel.empty()) name += ": " + finding.kernel;
  if (finding.param) name += fmt::format(", argument {}", *finding.param + 1);
  if (!finding.location.member.empty()) name += " in " + finding.location.member;
  name = printable(name);
  if (const std::size_t use = ++uses[name]; use > 1) name += fmt::format(" #{}", use);
  const std::string details = as_xml(to_string(finding));
  const std::string body =
      report.is_failure(finding)
          ? fmt::format(R"(<failure type="{}" message="{}">{}{}</failure>)", info(finding.rule).name,
                        as_xml(printable(finding.message)), details, as_xml(report.advice))
          : fmt::format("<system-out>{}</system-out>", details);
  return fmt::format("    <testcase classname=\"{}\" name=\"{}\">{}</testcase>\n",
                     as_xml(printable(finding.location.file.empty() ? report.subject : finding.location.file)),
                     as_xml(name), body);
}

}  // namespace

std::string report_junit(const Report& report) {
  const auto failures =
      std::ranges::count_if(report.findings, [&](const Finding& finding) { return report.is_failure(finding); });
  const std::string counts =
      fmt::format(R"(tests="{}" failures="{}" errors="0")", report.findings.size() + 1, failures);
  std::string text = fmt::format(
      "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites {0}>\n  <testsuite name=\"ptxsig {1}\" {0}>\n", counts,
      report.command);
  text += fmt::format("    <testcase classname=\"ptxsig\" name=\"{}\"><system-out>{}</system-out></testcase>\n",
                      report.command, as_xml(printable(report.summary)));
  std::map<std::string, std::size_t> uses;
  for (const Finding& finding : report.findings) text += test_case(finding, report, uses);
  return text + "  </testsuite>\n</testsuites>\n";
}

}  // namespace ptxsig::command

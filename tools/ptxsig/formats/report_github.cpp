#include <fmt/core.h>

#include "formats/report.hpp"
#include "ptxsig/text.hpp"

// GitHub Actions' workflow commands.
namespace ptxsig::command {
namespace {

std::string as_data(std::string_view text) {
  return replaced(replaced(printable_lines(text), "%", "%25"), "\n", "%0A");
}

std::string as_property(std::string_view text) { return replaced(replaced(as_data(text), ":", "%3A"), ",", "%2C"); }

}  // namespace

std::string report_github(const Report& report) {
  std::string text;
  for (const Finding& finding : report.findings) {
    // An annotation shows in a review only on a file of the repository, which the source is and its PTX is not.
    Location location = finding.location;
    for (const Excerpt& excerpt : finding.excerpts) {
      if (excerpt.label == "source" && excerpt.location.line != 0) location = excerpt.location;
    }
    text += fmt::format("::{} ", finding.severity == Severity::note ? "notice" : to_string(finding.severity));
    if (!location.file.empty()) text += fmt::format("file={},", as_property(location.file));
    if (location.line != 0 && location.member.empty())
      text += fmt::format("line={},col={},", location.line, location.column);
    const std::string whole = to_string(finding);
    text += fmt::format("title={}::{}\n", info(finding.rule).name,
                        as_data(trimmed(std::string_view(whole).substr(whole.find(": ") + 2))));
  }
  if (!report.advice.empty())
    text += fmt::format("::notice title=ptxsig {}::{}\n", report.command, as_data(report.advice));
  return text;
}

}  // namespace ptxsig::command

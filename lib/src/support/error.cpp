#include "ptxsig/error.hpp"

#include "support/text.hpp"

namespace ptxsig {
namespace {

std::string error_text(const Findings& findings) {
  std::string text;
  for (const Finding& finding : findings) {
    if (finding.severity == Severity::error) text += to_string(finding);
  }
  return std::string(trimmed(text));
}

}  // namespace

Error::Error(ErrorCode code, const std::string& message, Location location, Setting setting)
    : std::runtime_error(location.file.empty() ? message : to_string(location) + ": " + message),
      code_(code),
      setting_(setting),
      details_(std::make_shared<const Details>(Details{std::move(location), {}})) {}

Error::Error(ErrorCode code, Findings findings) : std::runtime_error(error_text(findings)), code_(code) {
  for (const Finding& finding : findings) {
    if (finding.severity == Severity::error) setting_ = finding.setting;
  }
  Location location = findings.empty() ? Location{} : findings.front().location;
  details_ = std::make_shared<const Details>(Details{std::move(location), std::move(findings)});
}

}  // namespace ptxsig

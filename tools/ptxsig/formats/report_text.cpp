#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "formats/report.hpp"
#include "ptxsig/text.hpp"
#include "terminal.hpp"

// Findings for a terminal, with a summary.
namespace ptxsig::command {

namespace {

constexpr std::size_t most_examples = 3;

using Group = std::vector<const Finding*>;

// Those of one cause, in the order of their first members.
std::vector<Group> grouped(const Findings& findings) {
  std::vector<Group> groups;
  std::map<std::tuple<Rule, Severity, std::string_view, bool>, std::size_t> places;
  for (const Finding& finding : findings) {
    const std::size_t place =
        finding.cause.empty()
            ? groups.size()
            : places.try_emplace({finding.rule, finding.severity, finding.cause, finding.kernel.empty()}, groups.size())
                  .first->second;
    if (place == groups.size()) groups.emplace_back();
    groups[place].push_back(&finding);
  }
  return groups;
}

Finding one_for_all(const Group& group) {
  Finding all = *group.front();
  const bool names_files = all.kernel.empty();
  all.message = fmt::format("{} times: {}", group.size(), all.cause);
  all.excerpts.clear();
  for (const Finding* example : std::span(group).first(most_examples)) {
    all.excerpts.push_back({.location = example->location, .text = names_files ? "" : example->kernel});
  }
  all.excerpts.push_back(
      {.label = fmt::format("and {} more", group.size() - most_examples), .text = "--format json has them all"});
  return all;
}

std::string text_of(const Finding& finding) {
  return to_string(finding, has_colour()) + (finding.severity != Severity::note ? "\n" : "");
}

}  // namespace

std::string count_by_severity(const Findings& findings) {
  std::vector<std::string> counts;
  for (const Severity severity : {Severity::error, Severity::warning, Severity::note}) {
    const auto count = static_cast<std::size_t>(std::ranges::count(findings, severity, &Finding::severity));
    if (count != 0 || severity == Severity::error) counts.push_back(counted(count, to_string(severity)));
  }
  return joined(counts, ", ");
}

std::string report_text(const Report& report) {
  std::string text;
  for (const Group& group : grouped(report.findings)) {
    if (group.size() > most_examples) {
      text += text_of(one_for_all(group));
      continue;
    }
    for (const Finding* finding : group) text += text_of(*finding);
  }
  text +=
      styled(fmt::format("{}: {}", printable(report.summary), count_by_severity(report.findings)), Style::bold) + '\n';
  return report.advice.empty() ? text : text + printable_lines(report.advice) + '\n';
}

}  // namespace ptxsig::command

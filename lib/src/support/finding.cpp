#include "ptxsig/finding.hpp"

#include <algorithm>
#include <array>
#include <tuple>

#include "support/hash.hpp"
#include "support/text.hpp"

namespace ptxsig {
namespace {

constexpr std::size_t excerpt_width = 110;

std::string painted(std::string_view text, std::string_view style, bool colour) {
  return colour ? fmt::format("\x1b[{}m{}\x1b[0m", style, text) : std::string(text);
}

std::string_view style_of(Severity severity) {
  constexpr std::array<std::string_view, 3> styles{"1;31", "1;33", "1;36"};
  return styles.at(static_cast<std::size_t>(severity));
}

std::string heading_of(const Excerpt& excerpt) {
  return excerpt.location.file.empty() ? excerpt.label : to_string(excerpt.location);
}

// Long declarations lose text on either side of the mark, which stays in view.
std::string excerpt_text(const Excerpt& excerpt, std::size_t heading_width, std::string_view style, bool colour) {
  const std::string_view text = excerpt.text;
  const std::string heading = fmt::format("  {:<{}}   ", heading_of(excerpt), heading_width);
  if (excerpt.mark_size == 0) return heading + printable(elided(text, excerpt_width)) + '\n';
  const std::string before = printable(elided(text.substr(0, excerpt.mark_at), excerpt_width / 2));
  const std::string marked = printable(elided(text.substr(excerpt.mark_at, excerpt.mark_size), excerpt_width / 2));
  const std::string after = printable(elided(text.substr(excerpt.mark_at + excerpt.mark_size), excerpt_width / 3));
  return fmt::format("{}{}{}{}\n{:{}}{}\n", heading, before, marked, after, "", heading.size() + before.size(),
                     painted(std::string(marked.size(), '^'), style, colour));
}

}  // namespace

Finding::Finding(Rule broken, std::string subject, std::string text, Location where, std::string advice, Setting to_set)
    : rule(broken),
      severity(info(broken).severity),
      kernel(std::move(subject)),
      message(std::move(text)),
      location(std::move(where)),
      help(std::move(advice)),
      setting(to_set) {}

bool has_errors(const Findings& findings) noexcept {
  return std::ranges::find(findings, Severity::error, &Finding::severity) != findings.end();
}

void append(Findings& findings, Findings more) { std::ranges::move(more, std::back_inserter(findings)); }

void sort_findings(Findings& findings) {
  std::ranges::stable_sort(findings, [](const Finding& a, const Finding& b) {
    return std::tie(a.severity, a.kernel, a.param) < std::tie(b.severity, b.kernel, b.param);
  });
}

std::string_view to_string(Severity severity) noexcept {
  constexpr std::array<std::string_view, 3> names{"error", "warning", "note"};
  return names[static_cast<std::size_t>(severity)];
}

std::string to_string(const Location& location) {
  const std::string file =
      printable(location.member.empty() ? location.file : fmt::format("{}({})", location.file, location.member));
  return location.line == 0 ? file : fmt::format("{}:{}:{}", file, location.line, location.column);
}

std::string fingerprint(const Finding& finding) {
  // A whole module's finding has nothing else to tell it from another.
  const std::string& what = finding.kernel.empty() ? finding.message : finding.kernel;
  return hash_of(fmt::format("{}\n{}\n{}\n{}\n{}", info(finding.rule).name, finding.location.member, what,
                             finding.param.value_or(SIZE_MAX), finding.cause));
}

std::string to_string(const Finding& finding, bool colour) {
  const std::string_view style = style_of(finding.severity);
  const std::string title = fmt::format("{}[{}]", to_string(finding.severity), info(finding.rule).name);
  std::string text = fmt::format("{}: {}\n", painted(title, style, colour), printable(finding.message));

  std::size_t heading_width = 0;
  for (const Excerpt& excerpt : finding.excerpts) heading_width = std::max(heading_width, heading_of(excerpt).size());
  for (const Excerpt& excerpt : finding.excerpts) text += excerpt_text(excerpt, heading_width, style, colour);
  if (finding.excerpts.empty() && finding.severity != Severity::note && !finding.location.file.empty()) {
    text += fmt::format("  at {}\n", to_string(finding.location));
  }
  if (!finding.help.empty()) text += fmt::format("  {} {}\n", painted("help:", "1", colour), printable(finding.help));
  return text;
}

}  // namespace ptxsig

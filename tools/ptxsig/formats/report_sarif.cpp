#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "formats/report.hpp"
#include "ptxsig/json_writer.hpp"
#include "ptxsig/text.hpp"

// SARIF 2.1.0.
namespace ptxsig::command {
namespace {

std::string uri_of(std::string_view path) {
  std::string uri = path.starts_with('/') ? "file://" : "";
  for (const char& c : path) {
    const bool is_safe = (is_word_char(c) && c != '$') || contains("/.-~", {&c, 1});
    uri += is_safe ? std::string(1, c) : fmt::format("%{:02X}", static_cast<unsigned char>(c));
  }
  return uri;
}

// Brackets would start a link, and braces a placeholder (sections 3.11.5 and 3.11.6).
std::string message_text(std::string_view text) {
  return replaced(replaced(replaced(replaced(text, "[", "\\["), "]", "\\]"), "{", "{{"), "}", "}}");
}

template <std::size_t N>
void write_text(JsonWriter& json, const char (&key)[N], std::string_view text) {
  json.key(key).begin_object().field("text", text).end_object();
}

void write_physical_location(JsonWriter& json, const Location& location) {
  json.key("physicalLocation")
      .begin_object()
      .key("artifactLocation")
      .begin_object()
      .field("uri", uri_of(location.file))
      .end_object();
  // GitHub needs a whole region, also in a file that has no lines.
  const bool has_line = location.line != 0 && location.member.empty();
  const std::uint32_t line = has_line ? location.line : 1;
  const std::uint32_t column = has_line ? std::max(location.column, 1U) : 1;
  json.key("region")
      .begin_object()
      .field("startLine", line)
      .field("startColumn", column)
      .field("endLine", line)
      .field("endColumn", column + 1)
      .end_object();
  json.end_object();
}

void write_rule(JsonWriter& json, const RuleInfo& rule) {
  json.begin_object().field("id", rule.name);
  write_text(json, "shortDescription", rule.summary);
  write_text(json, "fullDescription", fmt::format("{} {}", rule.summary, rule.reason));
  write_text(json, "help", message_text(fmt::format("{} For example: {}.", rule.reason, rule.example)));
  json.key("defaultConfiguration").begin_object().field("level", to_string(rule.severity)).end_object().end_object();
}

void write_result(JsonWriter& json, const Finding& finding, const Report& report,
                  std::map<std::string, std::size_t>& uses) {
  json.begin_object().field("ruleId", info(finding.rule).name).field("ruleIndex", static_cast<int>(finding.rule));
  json.field("level", to_string(finding.severity));
  std::string message = finding.message;
  if (!finding.location.member.empty()) message += "\nin " + finding.location.member;
  if (!finding.help.empty()) message += "\nhelp: " + finding.help;
  write_text(json, "message", message_text(message));
  // The one that GitHub reads, in its form: a hash, and which occurrence of it in the file this is.
  const std::string hash = fingerprint(finding).substr(0, 16);
  json.key("partialFingerprints")
      .begin_object()
      .field("primaryLocationLineHash", fmt::format("{}:{}", hash, ++uses[hash + finding.location.file]))
      .end_object();
  json.key("locations").begin_array().begin_object();
  write_physical_location(json, finding.location.file.empty() ? Location{report.subject} : finding.location);
  json.end_object().end_array().key("relatedLocations").begin_array();
  for (const Excerpt& excerpt : finding.excerpts) {
    if (excerpt.location.file.empty()) continue;
    json.begin_object().field("id", &excerpt - finding.excerpts.data());
    write_physical_location(json, excerpt.location);
    write_text(json, "message", message_text(excerpt.text));
    json.end_object();
  }
  json.end_array().end_object();
}

}  // namespace

std::string report_sarif(const Report& report) {
  JsonWriter json;
  json.begin_object().field("$schema", "https://json.schemastore.org/sarif-2.1.0.json").field("version", "2.1.0");
  json.key("runs").begin_array().begin_object().key("tool").begin_object().key("driver").begin_object();
  json.field("name", "ptxsig").field("version", PTXSIG_VERSION).key("rules").begin_array();
  for (const RuleInfo& rule : ptxsig::rules()) write_rule(json.line(2), rule);
  json.closing_line(0).end_array().end_object().end_object().key("results").begin_array();
  std::map<std::string, std::size_t> uses;
  for (const Finding& finding : report.findings) write_result(json.line(2), finding, report, uses);
  return std::string(json.closing_line(0).end_array().end_object().end_array().end_object().closing_line(0).text());
}

}  // namespace ptxsig::command

#include "formats/report.hpp"
#include "ptxsig/json_writer.hpp"

// Findings as schemas/findings.schema.json has them.
namespace ptxsig::command {
namespace {

void write_location(JsonWriter& json, const Location& location) {
  if (location.file.empty()) {
    json.null();
    return;
  }
  json.begin_object()
      .field("file", location.file)
      .field_if_set("member", location.member)
      .field_or_null("line", location.line);
  json.field_or_null("column", location.column).end_object();
}

}  // namespace

void write_finding(JsonWriter& json, const Finding& finding) {
  json.field("rule", info(finding.rule).name).field("severity", to_string(finding.severity));
  json.field_or_null("kernel", finding.kernel).field("param", finding.param).field("message", finding.message);
  write_location(json.key("location"), finding.location);
  json.field_or_null("help", finding.help).key("related").begin_array();
  for (const Excerpt& excerpt : finding.excerpts) {
    json.begin_object().field_or_null("label", excerpt.label).field("text", excerpt.text);
    write_location(json.key("location"), excerpt.location);
    json.end_object();
  }
  json.end_array();
}

std::string report_json(const Report& report) {
  JsonWriter json;
  json.begin_object().field("schema", 1);
  if (report.coverage != nullptr)
    json.field("checked", report.coverage->checked).array_field("undeclared", report.coverage->undeclared);
  if (report.coverage != nullptr && !report.coverage->paired.empty()) {
    json.key("paired").begin_array();
    for (const TypePair& pair : report.coverage->paired)
      json.begin_object().field("kernel", pair.kernel).field("caller", pair.caller).end_object();
    json.end_array();
  }
  json.field_if_set("unchecked_instructions", report.has_unchecked_instructions).key("findings").begin_array();
  for (const Finding& finding : report.findings) {
    write_finding(json.line(2).begin_object(), finding);
    json.end_object();
  }
  if (!report.findings.empty()) json.closing_line(0);
  return std::string(json.end_array().end_object().closing_line(0).text());
}

}  // namespace ptxsig::command

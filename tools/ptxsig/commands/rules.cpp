#include <fmt/core.h>

#include "formats/table.hpp"
#include "options.hpp"
#include "ptxsig/error.hpp"
#include "ptxsig/json_writer.hpp"
#include "ptxsig/text.hpp"
#include "terminal.hpp"

// ptxsig rules, from the table of rules.
namespace ptxsig::command {
namespace {

std::string as_json(std::span<const RuleInfo> list) {
  JsonWriter json;
  json.begin_object().field("schema", 1).key("rules").begin_array();
  for (const RuleInfo& rule : list) {
    json.line(2)
        .begin_object()
        .field("name", rule.name)
        .field("severity", to_string(rule.severity))
        .field("commands", rule.commands);
    json.field("summary", rule.summary).field("reason", rule.reason).field("example", rule.example).end_object();
  }
  return std::string(json.closing_line(0).end_array().end_object().closing_line(0).text());
}

std::string as_markdown(std::span<const RuleInfo> list) {
  std::string text =
      "# Rules\n\nThis page is the output of `ptxsig rules --format markdown`.\n\n"
      "| Rule | Severity | Commands | When, and why it matters | Example |\n|---|---|---|---|---|\n";
  for (const RuleInfo& rule : list) {
    text += fmt::format("| `{}` | {} | {} | {} {} | {} |\n", rule.name, to_string(rule.severity), rule.commands,
                        rule.summary, rule.reason, rule.example);
  }
  return text;
}

std::string as_text(std::span<const RuleInfo> list) {
  if (list.size() == 1) {
    const RuleInfo& rule = list.front();
    return fmt::format("{} ({}, in {})\n\n{}\n{}\n\nFor example: {}\n", styled(rule.name, Style::bold),
                       to_string(rule.severity), rule.commands, rule.summary, rule.reason, rule.example);
  }
  Table table{"rule", "severity", "commands", "when"};
  for (const RuleInfo& rule : list) table << rule.name << to_string(rule.severity) << rule.commands << rule.summary;
  std::string text;
  table.append_to(text, 0);
  return text;
}

}  // namespace

int rules(const Options& options) {
  std::span<const RuleInfo> list = ptxsig::rules();
  if (!options.topic.empty()) {
    const auto rule = find_rule(options.topic);
    if (!rule)
      throw Error(ErrorCode::usage,
                  fmt::format("there is no rule {}\n  help: `ptxsig rules` lists them", backquoted(options.topic)));
    list = {&info(*rule), 1};
  }
  if (options.format == "text") print(as_text(list));
  if (options.format == "json") print(as_json(list));
  if (options.format == "markdown") print(as_markdown(list));
  return fine;
}

}  // namespace ptxsig::command

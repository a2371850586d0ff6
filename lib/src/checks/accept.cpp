#include <map>

#include "checks/stored_json.hpp"
#include "ptxsig/contract.hpp"
#include "ptxsig/json_writer.hpp"
#include "support/file.hpp"
#include "support/text.hpp"

namespace ptxsig {
namespace {

constexpr int accept_format = 1;
constexpr std::string_view placeholder = "WHY";

struct Acceptance {
  Rule rule = Rule::accept_unused;
  std::string kernel;
  std::optional<std::size_t> param;
  std::string reason;
};

Acceptance read_entry(const StoredJson& json, const JsonValue& object) {
  Acceptance entry;
  std::string_view rule;
  json.for_each_member(object, "an entry", [&](std::string_view key, const JsonValue& value) {
    if (key == "rule") rule = json.text(value, key);
    if (key == "kernel") entry.kernel = json.text(value, key);
    if (key == "param") entry.param = json.number<std::uint32_t>(value, key);
    if (key == "reason") entry.reason = trimmed(json.text(value, key));
    return key == "rule" || key == "kernel" || key == "param" || key == "reason";
  });
  const auto known = find_rule(rule);
  if (!known) json.damaged(fmt::format("{} is no rule; `ptxsig rules` lists them", backquoted(rule)));
  entry.rule = *known;
  if (!object.HasMember("kernel")) json.damaged(fmt::format("the entry for {} names no kernel", rule));
  if (entry.reason.empty() || entry.reason == placeholder) {
    json.damaged(fmt::format("the entry for {} of {} needs a reason", rule, backquoted(entry.kernel)));
  }
  return entry;
}

std::vector<Acceptance> read_entries(const std::string& path) {
  const StoredJson json(read_file(path).bytes.view, display_name(path), "accept file", "ptxsig_accept", accept_format);
  std::vector<Acceptance> entries;
  json.for_each_member(json.root(), "the file", [&](std::string_view key, const JsonValue& value) {
    if (key != "accept") return key == "ptxsig_accept";
    for (const JsonValue& item : json.array(value, key)) entries.push_back(read_entry(json, item));
    return true;
  });
  return entries;
}

}  // namespace

void apply_accept_file(const std::string& path, Findings& findings) {
  std::multimap<std::pair<Rule, std::string_view>, Finding*> open;
  for (Finding& finding : findings) {
    if (finding.severity != Severity::note)
      open.emplace(std::pair(finding.rule, std::string_view(finding.kernel)), &finding);
  }
  const std::vector<Acceptance> entries = read_entries(path);
  Findings unused;
  // Entries that name a parameter choose first.
  for (const bool names_param : {true, false}) {
    for (const Acceptance& entry : entries) {
      if (entry.param.has_value() != names_param) continue;
      auto [match, end] = open.equal_range({entry.rule, entry.kernel});
      while (match != end && entry.param && match->second->param != entry.param) ++match;
      if (match == end) {
        unused.emplace_back(
            Rule::accept_unused, entry.kernel,
            fmt::format("the entry for {} of {} matches no finding", info(entry.rule).name, backquoted(entry.kernel)),
            Location{display_name(path)}, "remove it");
        continue;
      }
      Finding& finding = *match->second;
      finding.severity = Severity::note;
      finding.message += fmt::format(" (accepted: {})", entry.reason);
      finding.excerpts.clear();
      finding.help.clear();
      open.erase(match);
    }
  }
  findings.insert(findings.end(), unused.begin(), unused.end());
  sort_findings(findings);
}

std::string accept_entry(const Finding& finding) {
  JsonWriter json;
  json.begin_object().field("rule", info(finding.rule).name).field("kernel", finding.kernel);
  if (finding.param) json.field("param", *finding.param);
  return std::string(json.field("reason", placeholder).end_object().text());
}

}  // namespace ptxsig

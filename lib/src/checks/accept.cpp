#include <algorithm>
#include <map>

#include "ptxsig/contract.hpp"
#include "ptxsig/json_writer.hpp"
#include "support/file.hpp"
#include "support/stored_json.hpp"
#include "support/text.hpp"
#include "types/stable_name.hpp"

// Accept files. docs/lock-file.md describes them.
namespace ptxsig {
namespace {

constexpr int accept_format = 1;
constexpr std::string_view placeholder = "WHY";

struct Acceptance {
  Rule rule;
  std::string subject;  // A name, or a glob.
  bool is_glob;
  std::optional<std::size_t> param;
  std::string reason;
};

Acceptance read_entry(const StoredJson& json, const JsonValue& value) {
  JsonObject object(json, value, "an entry");
  const std::string_view rule = object.text("rule");
  const auto known = find_rule(rule);
  if (!known) json.damaged(fmt::format("{} is no rule; `ptxsig rules` lists them", backquoted(rule)));
  const bool is_glob = object.has("match");
  if (is_glob == object.has("kernel"))
    json.damaged(fmt::format("the entry for {} needs either `kernel` or `match`", rule));

  Acceptance entry{*known,
                   std::string(object.text(is_glob ? "match" : "kernel")),
                   is_glob,
                   {},
                   std::string(trimmed(object.text("reason")))};
  if (object.has("param")) entry.param = object.number<std::uint32_t>("param");
  object.finish();
  if (entry.reason.empty() || entry.reason == placeholder) {
    json.damaged(fmt::format("the entry for {} of {} needs a reason", rule, backquoted(entry.subject)));
  }
  return entry;
}

// The narrowest come first, so that a wide one does not leave them unused.
std::vector<Acceptance> read_entries(const std::string& path) {
  const StoredJson json(read_file(path).view, display_name(path), "accept file", "ptxsig_accept", accept_format);
  JsonObject file(json, json.root(), "the file");
  file.take("ptxsig_accept");
  std::vector<Acceptance> entries;
  for (const JsonValue& item : file.array("accept")) entries.push_back(read_entry(json, item));
  file.finish();
  std::ranges::stable_sort(entries, {}, [](const Acceptance& entry) { return std::pair(entry.is_glob, !entry.param); });
  return entries;
}

// The errors and warnings that no entry has accepted yet.
class OpenFindings {
 public:
  explicit OpenFindings(Findings& findings) {
    for (Finding& finding : findings) {
      if (finding.severity != Severity::note)
        open_.emplace(std::pair(finding.rule, cxx::stable_name(finding.kernel)), &finding);
    }
  }

  // A name accepts one finding, and a glob all that it matches. Returns whether there was any.
  bool accept(const Acceptance& entry) {
    const std::string name = entry.is_glob ? "" : cxx::stable_name(entry.subject);
    bool is_used = false;
    for (auto next = open_.lower_bound({entry.rule, name}); next != open_.end() && next->first.first == entry.rule;) {
      const auto here = next++;
      if (!entry.is_glob && (is_used || here->first.second != name)) break;
      Finding& finding = *here->second;
      if (entry.param && finding.param != entry.param) continue;
      if (entry.is_glob && !matches_glob(entry.subject, here->first.second)) continue;
      finding.severity = Severity::note;
      finding.message += fmt::format(" (accepted: {})", entry.reason);
      finding.excerpts.clear();
      finding.help.clear();
      finding.setting = Setting::none;
      open_.erase(here);
      is_used = true;
    }
    return is_used;
  }

 private:
  std::multimap<std::pair<Rule, std::string>, Finding*> open_;
};

}  // namespace

void apply_accept_file(const std::string& path, Findings& findings, std::string_view command) {
  OpenFindings open(findings);
  Findings unused;
  for (const Acceptance& entry : read_entries(path)) {
    if (open.accept(entry) || !contains(info(entry.rule).commands, command)) continue;
    unused.emplace_back(
        Rule::accept_unused, entry.subject,
        fmt::format("the entry for {} of {} matches no finding", info(entry.rule).name, backquoted(entry.subject)),
        Location{display_name(path)}, "remove it");
  }
  append(findings, std::move(unused));
  sort_findings(findings);
}

std::string accept_entry(const Finding& finding) {
  JsonWriter json;
  json.begin_object().field("rule", info(finding.rule).name).field("kernel", finding.kernel);
  if (finding.param) json.field("param", *finding.param);
  return std::string(json.field("reason", placeholder).end_object().text());
}

}  // namespace ptxsig

#include "signature/doubts.hpp"

#include <algorithm>

#include "support/text.hpp"

namespace ptxsig {
namespace {

constexpr std::size_t most_named = 3;

std::string arguments_text(const std::set<std::size_t>& params) {
  constexpr std::size_t most_listed = 12;
  if (params.size() > most_listed) return counted(params.size(), "argument");
  return (params.size() == 1 ? "argument " : "arguments ") +
         joined(params, ", ", [](std::size_t index) { return std::to_string(index + 1); });
}

}  // namespace

void Doubts::add(std::string_view cause, const Subject& subject, const std::function<Location()>& locate) {
  auto group = std::ranges::find_if(
      groups_, [&](const Group& other) { return other.cause == cause && other.noun == subject.noun; });
  if (group == groups_.end()) group = groups_.insert(group, {cause, subject.noun, locate()});
  if (group->kernel_count == 0 || group->last_symbol != subject.symbol) {
    group->last_symbol = subject.symbol;
    if (++group->kernel_count <= most_named) group->first_names.emplace_back(subject.name);
  }
  if (group->kernel_count == 1 && subject.param) group->params.insert(*subject.param);
}

Findings Doubts::notes() const {
  Findings notes;
  for (const Group& group : groups_) {
    const bool is_one_kernel = group.kernel_count == 1;
    std::string title = shown_name(group.first_names.front());
    if (!is_one_kernel) {
      title = fmt::format("{}{} ({})", group.params.empty() ? "" : "arguments of ",
                          counted(group.kernel_count, group.noun), some_of(group.first_names, group.kernel_count));
    } else if (!group.params.empty()) {
      title += ", " + arguments_text(group.params);
    }
    Finding& note = notes.emplace_back(Rule::not_checked, is_one_kernel ? group.first_names.front() : "",
                                       fmt::format("{}: {}", title, group.cause), group.location);
    if (is_one_kernel && !group.params.empty()) note.param = *group.params.begin();
  }
  return notes;
}

std::string some_of(std::span<const std::string> names, std::size_t count) {
  names = names.first(std::min(names.size(), most_named));
  const std::string text = joined(names, ", ", [](const std::string& name) { return backquoted(elided(name, 80)); });
  return count > names.size() ? fmt::format("{} and {} more", text, count - names.size()) : text;
}

}  // namespace ptxsig

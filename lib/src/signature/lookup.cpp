#include "signature/lookup.hpp"

#include <algorithm>
#include <tuple>
#include <utility>

#include "ptxsig/error.hpp"
#include "signature/builds.hpp"
#include "signature/check_prototype.hpp"
#include "signature/state.hpp"
#include "support/text.hpp"
#include "types/name.hpp"

// How names find kernels and variables.
namespace ptxsig {
namespace {

using Match = NameIndex::Match;

// "k@a.o"
struct Query {
  explicit Query(std::string_view text)
      : name(text.substr(0, text.find('@'))), unit(text.substr(std::min(name.size() + 1, text.size()))) {}

  std::string_view name;
  std::string_view unit;
};

// A symbol means itself. With `prefers_symbol` it means nothing else; otherwise "k" also finds ns::k.
template <class Member>
std::vector<Match> matches_in(const SymbolTable<Member>& table, const Query& query, Host host, bool prefers_symbol) {
  std::vector<Match> matches;
  const std::optional<std::size_t> exact = table.by_symbol.find(query.name);
  if (query.name.empty()) {
    for (std::size_t i = 0; i < table.definitions.size(); ++i) matches.push_back({i, cxx::Fit::full});
  } else if (!prefers_symbol || !exact) {
    matches = table.by_name->find(query.name, host);
  }
  if (matches.empty() && exact) {
    for (const std::size_t index : table.with_twins(*exact)) matches.push_back({index, cxx::Fit::full});
  }
  const auto is_elsewhere = [&](const Match& match) {
    const Unit& unit = table.definitions[match.index].front().image->unit;
    return query.unit != unit.name && query.unit != std::to_string(unit.number + 1);
  };
  if (!query.unit.empty()) std::erase_if(matches, is_elsewhere);
  return matches;
}

bool has_parameter_list(std::string_view name) { return trimmed(name).ends_with(')') || trimmed(name).ends_with(';'); }

// Less is better: errors, then how loosely the name fits, as a name in full wins in C++, then the rest of the misfit.
using Score = std::tuple<std::size_t, bool, Misfit>;

struct Candidate {
  const Module* module;
  std::size_t index;
  Score score;

  [[nodiscard]] Kernel kernel() const { return module->kernel_at(index); }
  [[nodiscard]] std::string_view symbol() const {
    return module_state(*module).kernels().definitions[index].front().entry->symbol;
  }
};

// A name with a parameter list finds only the overloads that fit it, where a declaration finds the nearest.
std::vector<Candidate> candidates_in(std::span<const Module> modules, Query query, const Prototype* declaration,
                                     bool prefers_symbol) {
  std::optional<Prototype> listed;
  if (has_parameter_list(query.name)) declaration = &listed.emplace(Prototype::parse(query.name));
  if (declaration != nullptr) query.name = declaration->name;

  std::vector<Candidate> candidates;
  for (const Module& module : modules) {
    const Host own_host = module_state(module).host;
    const Host host = declaration != nullptr ? declaration->host.value_or(own_host) : own_host;
    for (const Match& match :
         matches_in(module_state(module).kernels(), query, host, prefers_symbol && declaration == nullptr)) {
      const bool is_scored = declaration != nullptr && !query.name.empty();
      const Misfit wrong = is_scored ? misfit(module.kernel_at(match.index), *declaration) : Misfit{};
      if (!listed || (is_scored && wrong.errors == 0))
        candidates.push_back({&module, match.index, {wrong.errors, match.fit != cxx::Fit::full, wrong}});
    }
  }
  return candidates;
}

// `spell` gives the text for each of `count` things to list.
template <class Spell>
Error listing_error(Finding finding, std::string_view label, std::size_t count, Spell spell) {
  constexpr std::size_t most_listed = 8;
  for (std::size_t i = 0; i < std::min(count, most_listed); ++i)
    finding.excerpts.push_back({.label = std::string(label), .text = spell(i)});
  if (count > most_listed) finding.excerpts.push_back({.text = fmt::format("and {} more", count - most_listed)});
  const ErrorCode code = finding.rule == Rule::kernel_missing ? ErrorCode::kernel_missing : ErrorCode::kernel_ambiguous;
  return {code, Findings{std::move(finding)}};
}

std::string with_unit(std::string text, std::string_view unit) {
  return unit.empty() ? std::move(text) : fmt::format("{}@{}", text, unit);
}

std::string spelled(const Kernel& kernel) { return with_unit(to_string(kernel.signature()), kernel.unit()); }

Error missing_error(std::span<const Module> modules, std::string_view name) {
  const std::string holder = modules.size() == 1 ? printable(modules.front().source()) + " has"
                                                 : fmt::format("the {} files have", modules.size());
  const bool has_unread = has_unread_images(modules);
  Finding finding(
      Rule::kernel_missing, std::string(name),
      holder + (has_unread ? " no readable " : " no ") + (name.empty() ? "kernels" : "kernel " + backquoted(name)),
      {modules.empty() ? "" : modules.front().source()});
  std::vector<std::pair<std::size_t, Candidate>> nearest;
  if (has_unread) finding.severity = Severity::warning;
  for (const Module& module : modules) {
    if (module_state(module).is_compiled) {
      finding.help = "a template has no code until it is instantiated; name it with its arguments";
      finding.setting = Setting::instantiate;
    }
    if (!module.unread_images().empty())
      finding.help = counted(module.unread_images().size(), "image") + " could not be read";
    for (const auto& [distance, index] : module_state(module).kernels().by_name->nearest(Query(name).name)) {
      nearest.push_back({distance, {&module, index, {}}});
    }
  }
  std::ranges::stable_sort(nearest, {}, [](const auto& item) { return item.first; });
  return listing_error(std::move(finding), "nearest", std::min(nearest.size(), NameIndex::most_suggested),
                       [&](std::size_t i) { return spelled(nearest[i].second.kernel()); });
}

Error ambiguity_error(std::span<const Candidate> candidates, std::string_view name) {
  const std::string& file = candidates.front().module->source();
  const std::string message =
      name.empty() ? fmt::format("there are {} kernels, so the choice is ambiguous", candidates.size())
                   : fmt::format("{} is ambiguous: {} kernels match", backquoted(name), candidates.size());
  Finding finding(Rule::kernel_ambiguous, std::string(name), message, {file},
                  name.empty() ? "name one" : "add its namespace, template arguments, parameter list or unit",
                  name.empty() ? Setting::kernel : Setting::none);
  // Kernels of anonymous namespaces differ only in their units.
  return listing_error(std::move(finding), "candidate", candidates.size(), [&](std::size_t i) {
    const Kernel kernel = candidates[i].kernel();
    const Unit& unit = kernel.definitions().front().image->unit;
    if (candidates[i].module->images().back().unit.number == 0) return spelled(kernel);
    return with_unit(to_string(kernel.signature()), unit.name.empty() ? std::to_string(unit.number + 1) : unit.name);
  });
}

}  // namespace

std::vector<Kernel> choose_kernels(std::span<const Module> modules, std::string_view name,
                                   const Prototype* declaration) {
  const Query query(name);
  if (!query.name.empty()) declaration = nullptr;
  std::vector<Candidate> candidates = candidates_in(modules, query, declaration, true);
  if (declaration != nullptr) name = declaration->name;
  if (candidates.empty()) throw missing_error(modules, name);

  const Candidate best = std::ranges::min(candidates, {}, &Candidate::score);
  const auto is_twin = [&](const Candidate& other) { return other.symbol() == best.symbol(); };
  std::erase_if(candidates, [&](const Candidate& other) { return other.score != best.score && !is_twin(other); });
  if (!std::ranges::all_of(candidates, is_twin)) throw ambiguity_error(candidates, name);
  std::vector<Kernel> kernels;
  std::ranges::transform(candidates, std::back_inserter(kernels), &Candidate::kernel);
  return kernels;
}

std::string word_in_symbol(std::string_view name, std::string_view declaration) try {
  name = Query(name).name;
  if (has_parameter_list(name)) declaration = std::exchange(name, "");
  const std::string word = cxx::parse_name(name.empty() ? Prototype::parse(declaration).name : name, false)->word;
  return std::ranges::all_of(word, is_word_char) ? word : "";
} catch (const Error&) {
  return {};  // It is reported where the declaration is used.
}

Kernel only_kernel(std::span<const Kernel> kernels) {
  const Kernel& first = kernels.front();
  if (kernels.size() == 1) return first;
  const auto takes_the_same = [&](const Kernel& other) {
    Judge judge;
    return other.is_uniform() && other.signature().size == first.signature().size &&
           misfit(first.params(), other.params(), judge) == Misfit{} &&
           std::ranges::equal(first.params(), other.params(), {}, &Param::name, &Param::name);
  };
  if (std::ranges::all_of(kernels, takes_the_same)) return for_any_unit(first);
  Finding finding(Rule::kernel_ambiguous, first.name(),
                  fmt::format("{} is ambiguous: {} translation units each have their own", backquoted(first.name()),
                              kernels.size()),
                  first.location(),
                  "add the unit to the name, as in " + backquoted(with_unit(first.name(), first.unit())),
                  Setting::kernel);
  throw listing_error(std::move(finding), "candidate", kernels.size(),
                      [&](std::size_t i) { return spelled(kernels[i]); });
}

std::vector<Kernel> Module::find(std::string_view name) const {
  const Query query(name);
  if (query.name.empty()) return {};
  std::vector<Candidate> candidates = candidates_in({this, 1}, query, nullptr, false);
  if (!candidates.empty() && has_parameter_list(query.name)) {
    const Score best = std::ranges::min(candidates, {}, &Candidate::score).score;
    std::erase_if(candidates, [&](const Candidate& other) { return other.score != best; });
  }
  std::vector<Kernel> found;
  std::ranges::transform(candidates, std::back_inserter(found), &Candidate::kernel);
  return found;
}

Kernel Module::kernel(std::string_view name) const {
  return ask_all_images_if_missing(
      *this, [&](const Module& module) { return only_kernel(choose_kernels({&module, 1}, name, nullptr)); });
}

Kernel Module::kernel(const Prototype& declaration) const {
  return ask_all_images_if_missing(
      *this, [&](const Module& module) { return only_kernel(choose_kernels({&module, 1}, {}, &declaration)); });
}

std::vector<VariableRef> Module::variable(std::string_view name) const {
  const SymbolTable<VariableRef>& table = state_->variables();
  std::vector<Match> matches = matches_in(table, Query(name), state_->host, true);
  if (matches.empty() && only_gpu()) return compiled_for({}).variable(name);
  const auto spell = [&](std::size_t index) {
    return with_unit(source_name(table.definitions[index].front().variable->symbol), table.unit_of(index));
  };
  if (matches.empty() || name.empty()) {
    const auto nearest = table.by_name->nearest(name);
    throw listing_error({Rule::kernel_missing,
                         std::string(name),
                         fmt::format("{} has no variable {}", printable(source()), backquoted(name)),
                         {source()}},
                        "nearest", nearest.size(), [&](std::size_t i) { return spell(nearest[i].second); });
  }
  const cxx::Fit best = std::ranges::max(matches, {}, &Match::fit).fit;
  std::erase_if(matches, [&](const Match& match) { return match.fit != best; });
  if (matches.size() == 1) return table.definitions[matches.front().index];
  throw listing_error({Rule::kernel_ambiguous,
                       std::string(name),
                       fmt::format("{} is ambiguous: {} variables match", backquoted(name), matches.size()),
                       {source()},
                       "add its namespace, template arguments or unit"},
                      "candidate", matches.size(), [&](std::size_t i) { return spell(matches[i].index); });
}

}  // namespace ptxsig

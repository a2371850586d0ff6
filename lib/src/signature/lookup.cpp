#include <algorithm>
#include <tuple>

#include "ptxsig/error.hpp"
#include "signature/state.hpp"
#include "support/text.hpp"
#include "types/demangle.hpp"

// How a Module finds kernels and variables.
namespace ptxsig {
namespace {

constexpr std::size_t most_listed = 8;

template <class Member, class Item, class Wanted>
void build(SymbolTable<Member>& table, const std::vector<Image>& images, std::vector<Item> Image::* items,
           Wanted wanted) {
  std::vector<std::string_view> symbols;
  for (const Image& image : images) {
    for (const Item& item : image.*items) {
      if (!wanted(item)) continue;
      const auto [place, is_new] = table.by_symbol.try_emplace(item.symbol, table.groups.size());
      if (is_new) {
        table.groups.emplace_back();
        symbols.push_back(item.symbol);
      }
      table.groups[place->second].push_back({&image, &item});
    }
  }
  table.by_name.emplace(std::move(symbols));
}

// A symbol means itself; otherwise a name in full wins over one with parts left out, as in C++.
template <class Member>
std::vector<std::size_t> best_matches(const SymbolTable<Member>& table, std::string_view name) {
  if (const auto exact = table.by_symbol.find(name); exact != table.by_symbol.end()) return {exact->second};
  const std::vector<NameIndex::Match> matches = table.by_name->find(name);
  cxx::Fit best = cxx::Fit::none;
  for (const auto& match : matches) best = std::max(best, match.fit);
  std::vector<std::size_t> indices;
  for (const auto& match : matches) {
    if (match.fit == best) indices.push_back(match.index);
  }
  return indices;
}

template <class Spell>
Error listing_error(ErrorCode code, const std::string& source, std::string_view name, std::string message,
                    std::span<const std::size_t> listed, std::string_view label, Spell spell, std::string help) {
  Finding finding(code == ErrorCode::kernel_missing ? Rule::kernel_missing : Rule::kernel_ambiguous, std::string(name),
                  std::move(message), {source}, std::move(help));
  for (const std::size_t index : listed.first(std::min(listed.size(), most_listed))) {
    finding.excerpts.push_back({.label = std::string(label), .location = {}, .text = spell(index)});
  }
  if (listed.size() > most_listed) {
    finding.excerpts.push_back(
        {.label = {}, .location = {}, .text = fmt::format("and {} more", listed.size() - most_listed)});
  }
  return {code, Findings{std::move(finding)}};
}

bool has_parameter_list(std::string_view name) { return trimmed(name).ends_with(')') || trimmed(name).ends_with(';'); }

// Lower is better: errors, then how loosely the name fits, then warnings, then differences in spelling.
using Score = std::tuple<std::size_t, int, std::size_t, std::size_t>;

Score score_of(const Kernel& kernel, cxx::Fit fit, const Prototype& declaration) {
  const std::size_t all_wrong = kernel.params().size() + declaration.params.size() + 1;
  Score score{0, -static_cast<int>(fit), 0, 0};
  try {
    for (const Finding& finding : kernel.check(declaration)) {
      if (finding.severity == Severity::error) std::get<0>(score) += finding.rule == Rule::param_count ? all_wrong : 1;
      if (finding.severity == Severity::warning) ++std::get<2>(score);
    }
  } catch (const Error& error) {
    if (error.code() != ErrorCode::unknown_type) throw;
    std::get<0>(score) = 1;
  }
  for (std::size_t i = 0; i < std::min(kernel.params().size(), declaration.params.size()); ++i) {
    if (kernel.params()[i].type->name != declaration.params[i].type->name) ++std::get<3>(score);
  }
  return score;
}

struct Overloads {
  std::vector<std::size_t> best;
  bool fit = false;
};

Overloads best_overloads(const Module& module, const SymbolTable<Definition>& table, const Prototype& declaration) {
  std::vector<NameIndex::Match> matches = table.by_name->find(declaration.name);
  if (const auto exact = table.by_symbol.find(declaration.name); matches.empty() && exact != table.by_symbol.end()) {
    matches.push_back({exact->second, cxx::Fit::full});
  }
  Overloads overloads;
  Score best;
  for (const auto& match : matches) {
    const Score score = score_of(module.kernel_at(match.index), match.fit, declaration);
    if (overloads.best.empty() || score < best) {
      overloads = {{}, std::get<0>(score) == 0};
      best = score;
    }
    if (score == best) overloads.best.push_back(match.index);
  }
  return overloads;
}

std::vector<std::size_t> matches_with_list(const Module& module, const SymbolTable<Definition>& table,
                                           std::string_view name) {
  Overloads overloads = best_overloads(module, table, Prototype::parse(name));
  return overloads.fit ? std::move(overloads.best) : std::vector<std::size_t>();
}

Kernel only_kernel(const Module& module, const SymbolTable<Definition>& table, std::span<const std::size_t> matches,
                   std::string_view name, bool is_compiled) {
  if (matches.size() == 1) return module.kernel_at(matches.front());
  const auto spell = [&](std::size_t index) { return to_string(module.kernel_at(index).signature()); };
  const std::string file = printable(module.source());
  if (!matches.empty()) {
    const std::string message =
        name.empty() ? fmt::format("{} has {} kernels, so the choice is ambiguous", file, matches.size())
                     : fmt::format("{} is ambiguous: {} kernels match", backquoted(name), matches.size());
    throw listing_error(ErrorCode::kernel_ambiguous, module.source(), name, message, matches, "candidate", spell,
                        name.empty() ? "name one with -k" : "add its namespace, template arguments or parameter list");
  }
  const std::string message =
      name.empty() ? file + " has no kernels" : fmt::format("{} has no kernel {}", file, backquoted(name));
  std::string help;
  if (is_compiled)
    help =
        "a template has no code until it is instantiated; name it with --instantiate 'name<arguments>', or that option "
        "of compile()";
  if (!module.unread_images().empty()) help = counted(module.unread_images().size(), "image") + " could not be read";
  throw listing_error(ErrorCode::kernel_missing, module.source(), name, message, table.by_name->nearest(name, 5),
                      "nearest", spell, help);
}

}  // namespace

const SymbolTable<Definition>& Module::State::kernels() const {
  std::call_once(kernels_built_, [&] { build(kernels_, images, &Image::entries, [](const Entry&) { return true; }); });
  return kernels_;
}

const SymbolTable<VariableRef>& Module::State::variables() const {
  std::call_once(variables_built_, [&] {
    build(variables_, images, &Image::variables, [](const Variable& variable) {
      return variable.space != Space::shared && variable.linkage != Linkage::external;
    });
  });
  return variables_;
}

const std::string& Module::source() const noexcept { return state_->source; }

std::span<const Image> Module::images() const noexcept { return state_->images; }

std::span<const UnreadImage> Module::unread_images() const noexcept { return state_->unread; }

std::size_t Module::kernel_count() const { return state_->kernels().groups.size(); }

std::span<const Definition> Module::definitions_at(std::size_t index) const {
  if (index >= kernel_count()) {
    throw Error(ErrorCode::usage, fmt::format("there is no kernel {}; the module has {}", index, kernel_count()));
  }
  return state_->kernels().groups[index];
}

Kernel Module::kernel_at(std::size_t index) const {
  const std::span<const Definition> definitions = definitions_at(index);
  return {state_, {definitions.begin(), definitions.end()}};
}

std::vector<Kernel> Module::kernels() const {
  std::vector<Kernel> all;
  all.reserve(kernel_count());
  for (std::size_t i = 0; i < kernel_count(); ++i) all.push_back(kernel_at(i));
  return all;
}

std::vector<Kernel> Module::find(std::string_view name) const {
  const auto& table = state_->kernels();
  std::vector<std::size_t> indices;
  if (has_parameter_list(name)) {
    indices = matches_with_list(*this, table, name);
  } else {
    for (const auto& match : table.by_name->find(name)) indices.push_back(match.index);
    if (indices.empty()) indices = best_matches(table, name);
  }
  std::vector<Kernel> found;
  found.reserve(indices.size());
  for (const std::size_t index : indices) found.push_back(kernel_at(index));
  return found;
}

Kernel Module::kernel(std::string_view name) const {
  const auto& table = state_->kernels();
  std::vector<std::size_t> matches;
  if (name.empty()) {
    for (std::size_t i = 0; i < table.groups.size(); ++i) matches.push_back(i);
  } else {
    matches = has_parameter_list(name) ? matches_with_list(*this, table, name) : best_matches(table, name);
  }
  return only_kernel(*this, table, matches, name, state_->is_compiled);
}

Kernel Module::kernel(const Prototype& declaration) const {
  if (declaration.name.empty()) return kernel();
  const auto& table = state_->kernels();
  return only_kernel(*this, table, best_overloads(*this, table, declaration).best, declaration.name,
                     state_->is_compiled);
}

std::vector<VariableRef> Module::variable(std::string_view name) const {
  const auto& table = state_->variables();
  const std::vector<std::size_t> matches = best_matches(table, name);
  if (matches.size() == 1) return table.groups[matches.front()];
  const auto spell = [&](std::size_t index) { return source_name(table.groups[index].front().variable->symbol); };
  if (matches.empty()) {
    throw listing_error(ErrorCode::kernel_missing, source(), name,
                        fmt::format("{} has no variable {}", printable(source()), backquoted(name)),
                        table.by_name->nearest(name, 5), "nearest", spell, "");
  }
  throw listing_error(ErrorCode::kernel_ambiguous, source(), name,
                      fmt::format("{} is ambiguous: {} variables match", backquoted(name), matches.size()), matches,
                      "candidate", spell, "add its namespace or template arguments");
}

}  // namespace ptxsig

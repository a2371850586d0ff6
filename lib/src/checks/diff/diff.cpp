#include <algorithm>
#include <map>
#include <set>
#include <unordered_map>

#include "checks/diff/diff_kernel.hpp"
#include "ptxsig/lint.hpp"
#include "signature/definitions.hpp"
#include "support/text.hpp"

// Pairs the kernels and variables of two contracts, and reports what concerns whole modules.
namespace ptxsig {
namespace {

template <class Item>
struct Placed {
  const ModuleContract* module;
  const Item* item;
};

// The items of one name on each side.
template <class Item>
struct Group {
  std::vector<Placed<Item>> before, after;
};

// Calls visit(group) for each name, or for each name and path where a side has the name in several modules.
template <class Item, class Visit>
void for_each_group(const ContractData& before, const ContractData& after, std::vector<Item> ModuleContract::* items,
                    Visit visit) {
  constexpr std::string_view anonymous = "(anonymous namespace)::";
  std::vector<Group<Item>> groups;
  std::unordered_map<std::string_view, std::size_t> by_name;
  std::set<std::string> shortened;
  for (const auto& [contract, side] :
       {std::pair(&before, &Group<Item>::before), std::pair(&after, &Group<Item>::after)}) {
    for (const ModuleContract& module : contract->modules) {
      for (const Item& item : module.*items) {
        const std::string_view name =
            contains(item.name, anonymous) ? *shortened.insert(replaced(item.name, anonymous, "")).first : item.name;
        const auto [place, is_new] = by_name.try_emplace(name, groups.size());
        if (is_new) groups.emplace_back();
        (groups[place->second].*side).push_back({&module, &item});
      }
    }
  }
  const auto spans_modules = [](const auto& side) {
    return !side.empty() && side.front().module != side.back().module;
  };
  for (Group<Item>& group : groups) {
    if (!spans_modules(group.before) && !spans_modules(group.after)) {
      visit(group);
      continue;
    }
    std::map<std::string_view, Group<Item>> by_path;
    for (const Placed<Item>& placed : group.before) by_path[placed.module->path].before.push_back(placed);
    for (const Placed<Item>& placed : group.after) by_path[placed.module->path].after.push_back(placed);
    for (auto& [path, part] : by_path) visit(part);
  }
}

class ContractDiff {
 public:
  ContractDiff(const ContractData& before, const ContractData& after) : before_(before), after_(after) {
    for (const ModuleContract& module : after.modules) new_by_path_.emplace(module.path, &module);
  }

  Findings run() && {
    for_each_group(before_, after_, &ModuleContract::kernels,
                   [&](Group<KernelContract>& group) { diff_kernels(group); });
    for_each_group(before_, after_, &ModuleContract::variables,
                   [&](Group<VariableContract>& group) { diff_variables(group); });
    for (const auto& [was, is] : module_pairs_) diff_modules(*was, *is);
    for (const ModuleContract& module : after_.modules) {
      if (module.live) add(unread_findings(*module.live));
    }
    if (!without_source_.empty()) {
      findings_.emplace_back(
          Rule::not_checked, "",
          fmt::format("parameter names and struct fields of {} ({}{}) went unchecked: the old side has them from "
                      "the source, and the new side does not",
                      counted(without_source_.size(), "kernel"), backquoted(without_source_.front()),
                      without_source_.size() > 1 ? ", ..." : ""),
          Location{before_.lock_name}, "give diff the same --source");
    }
    sort_findings(findings_);
    return std::move(findings_);
  }

 private:
  using PlacedKernel = Placed<KernelContract>;

  void add(Findings more) { std::ranges::move(more, std::back_inserter(findings_)); }

  [[nodiscard]] Location location_of(const ModuleContract& module) const {
    return {module.live ? module.live->source() : after_.lock_name};
  }

  // Where something that is gone should have been.
  [[nodiscard]] Location successor_of(const ModuleContract& old) const {
    const auto same = new_by_path_.find(old.path);
    if (same != new_by_path_.end()) return location_of(*same->second);
    if (after_.modules.size() == 1) return location_of(after_.modules.front());
    return {old.live ? old.live->source() : before_.lock_name};
  }

  void pair_up(const PlacedKernel& was, const PlacedKernel& is) {
    add(diff_kernel(*was.item, *is.item, location_of(*is.module)));
    if (module_pairs_.empty() || module_pairs_.back() != std::pair(was.module, is.module)) {
      if (known_pairs_.emplace(was.module, is.module).second) module_pairs_.emplace_back(was.module, is.module);
    }
    if (has_source_evidence(*was.item) && !has_source_evidence(*is.item)) without_source_.push_back(is.item->name);
    if (was.item->codes == is.item->codes) return;
    // What the whole module lost is reported once, for the module.
    std::vector<Code> own = was.item->codes;
    std::erase_if(own, [&](Code code) { return std::ranges::count(is.module->codes, code) == 0; });
    diff_codes(own, is.item->codes, is.item->name, ptxsig::location_of(*is.item, location_of(*is.module)));
  }

  // Overloads pair by symbol, and then by which fit best.
  void diff_kernels(Group<KernelContract>& group) {
    if (group.before.size() == 1 && group.after.size() == 1) {
      pair_up(group.before.front(), group.after.front());
      return;
    }
    std::unordered_multimap<std::string_view, PlacedKernel*> by_symbol;
    const auto identity = [](const PlacedKernel& k) -> std::string_view {
      return k.item->symbol.empty() ? k.item->declaration : k.item->symbol;
    };
    for (PlacedKernel& is : group.after) by_symbol.emplace(identity(is), &is);
    for (const bool must_fit : {true, false}) {
      for (PlacedKernel& was : group.before) {
        if (was.item == nullptr) continue;
        auto [match, end] = by_symbol.equal_range(identity(was));
        while (match != end && must_fit && cost_of(was, *match->second) != 0) ++match;
        if (match == end) continue;
        pair_up(was, *match->second);
        was.item = match->second->item = nullptr;
        by_symbol.erase(match);
      }
    }
    for (auto* side : {&group.before, &group.after})
      std::erase_if(*side, [](const PlacedKernel& k) { return k.item == nullptr; });
    pair_nearest(group);
    for (const PlacedKernel& was : group.before) {
      findings_.emplace_back(
          Rule::kernel_removed, was.item->name,
          fmt::format("the kernel {} is gone; it was in {}", backquoted(was.item->name), was.module->path),
          successor_of(*was.module));
    }
    for (const PlacedKernel& is : group.after) {
      findings_.emplace_back(Rule::kernel_added, is.item->name,
                             fmt::format("the kernel {} is new in {}", backquoted(is.item->name), is.module->path),
                             ptxsig::location_of(*is.item, location_of(*is.module)));
    }
  }

  static std::size_t cost_of(const PlacedKernel& was, const PlacedKernel& is) {
    std::size_t cost = 0;
    for (const Finding& finding : diff_kernel(*was.item, *is.item, {}))
      cost += finding.rule == Rule::symbol_changed ? 1 : 2;
    return cost;
  }

  void pair_nearest(Group<KernelContract>& group) {
    constexpr std::size_t most_compared = 16;  // Keeps thousands of changed overloads from costing their square.
    while (!group.before.empty() && !group.after.empty()) {
      const bool choose_old = group.before.size() > group.after.size();
      auto& fewer = choose_old ? group.after : group.before;
      auto& more = choose_old ? group.before : group.after;
      const auto candidates = std::span(more).last(std::min(more.size(), most_compared));
      const auto nearest = std::ranges::min_element(candidates, {}, [&](const PlacedKernel& other) {
        return choose_old ? cost_of(other, fewer.back()) : cost_of(fewer.back(), other);
      });
      std::swap(*nearest, more.back());
      pair_up(group.before.back(), group.after.back());
      group.before.pop_back();
      group.after.pop_back();
    }
  }

  void diff_variables(const Group<VariableContract>& group) {
    const auto locate = [&](const Placed<VariableContract>& is) {
      const VariableRef& live = is.item->live;
      return live.image != nullptr ? live.image->locate(live.variable->position) : location_of(*is.module);
    };
    if (group.before.empty()) {
      const auto& is = group.after.front();
      findings_.emplace_back(Rule::variable_added, is.item->name,
                             fmt::format("the variable {} is new in {}", backquoted(is.item->name), is.module->path),
                             locate(is));
    }
    for (const auto& was : group.before) {
      const std::string& name = was.item->name;
      if (group.after.empty()) {
        findings_.emplace_back(Rule::variable_removed, name,
                               fmt::format("the variable {} is gone; it was in {}", backquoted(name), was.module->path),
                               successor_of(*was.module));
      } else if (std::ranges::none_of(group.after, [&](const auto& is) { return is.item->size == was.item->size; })) {
        findings_.emplace_back(Rule::variable_size, name,
                               fmt::format("the variable {} had {} and now has {}", backquoted(name),
                                           counted(was.item->size, "byte"), group.after.front().item->size),
                               locate(group.after.front()));
      }
    }
  }

  // `kernel` is empty for a whole module.
  void diff_codes(std::span<const Code> was, std::span<const Code> is, const std::string& kernel,
                  const Location& where) {
    const std::string subject = kernel.empty() ? where.file : elided(kernel, 120);
    const bool was_only_ptx = std::ranges::count(was, ImageKind::cubin, &Code::kind) == 0;
    for (const Code& old : was) {
      if (!old.target || std::ranges::count(is, old) != 0) continue;
      const auto serves = [&](const Code& code) { return code.runs_on({old.target.number}); };
      const auto covers = [&](const Code& code) {
        return serves(code) &&
               (code.kind == ImageKind::cubin ? was_only_ptx
                                              : code.target.suffix == 0 || code.target.suffix == old.target.suffix);
      };
      const bool has_ptx = std::ranges::count(is, ImageKind::ptx, &Code::kind) != 0;
      if (old.kind == ImageKind::ptx && (has_ptx || was_only_ptx)) {
        if (std::ranges::any_of(is, covers)) continue;
        findings_.emplace_back(Rule::target_raised, kernel,
                               fmt::format("{}: the target was {} and is now {}", subject, to_string(old.target),
                                           joined(is, ", ", [](const Code& code) { return to_string(code.target); })),
                               where);
      } else if (std::ranges::none_of(is, [&](const Code& code) {
                   return code.kind == old.kind && code.target.number == old.target.number;
                 })) {
        const bool still_runs = std::ranges::any_of(is, serves);
        const char* const effect = old.kind == ImageKind::ptx ? "; newer GPUs have nothing to compile"
                                   : still_runs               ? "; another image serves that GPU"
                                                              : "";
        Finding& finding =
            findings_.emplace_back(Rule::arch_dropped, kernel,
                                   fmt::format("{}: the build for {} is gone{}", subject, old.name(), effect), where);
        if (still_runs || old.kind == ImageKind::ptx) finding.severity = Severity::warning;
      }
    }
  }

  void diff_modules(const ModuleContract& was, const ModuleContract& is) {
    const Location where = location_of(is);
    if (was.address_size != 0 && is.address_size != 0 && was.address_size != is.address_size) {
      findings_.emplace_back(
          Rule::address_size_changed, "",
          fmt::format("{}: the address size was {} and is now {}", where.file, was.address_size, is.address_size),
          where);
    }
    if (was.version && is.version > was.version) {
      const Version cuda = first_cuda_for(is.version);
      findings_.emplace_back(
          Rule::version_raised, "",
          fmt::format("{}: the PTX version was {} and is now {}{}", where.file, to_string(was.version),
                      to_string(is.version),
                      cuda ? fmt::format(", which needs a driver for CUDA {}", to_string(cuda)) : ""),
          where);
    }
    diff_codes(was.codes, is.codes, "", where);
  }

  using ModulePair = std::pair<const ModuleContract*, const ModuleContract*>;

  const ContractData& before_;
  const ContractData& after_;
  std::unordered_map<std::string_view, const ModuleContract*> new_by_path_;
  std::vector<ModulePair> module_pairs_;  // Those that share a kernel, in a stable order.
  std::set<ModulePair> known_pairs_;
  std::vector<std::string_view> without_source_;
  Findings findings_;
};

}  // namespace

Findings diff_contracts(const ContractData& before, const ContractData& after) {
  return ContractDiff(before, after).run();
}

}  // namespace ptxsig

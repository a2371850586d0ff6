#include "checks/diff/partners.hpp"

#include <algorithm>
#include <deque>
#include <map>
#include <tuple>
#include <unordered_map>

#include "signature/pairing.hpp"
#include "support/matching.hpp"
#include "support/text.hpp"
#include "types/stable_name.hpp"

namespace ptxsig {
namespace {

// How unlikely it is that two are the same. All zeros is a perfect match.
auto distance(const Placed<KernelContract>& was, const Placed<KernelContract>& is) {
  const KernelContract& before = *was.item;
  const KernelContract& after = *is.item;
  Judge judge;
  const Misfit wrong = misfit(after.params, before.params, judge);
  const bool is_other_unit = before.unit != after.unit && !before.unit.empty() && !after.unit.empty();
  const bool has_other_names = !std::ranges::equal(before.params, after.params, {}, &Param::name, &Param::name);
  return std::tuple(is_other_unit, wrong.errors, before.bounds != after.bounds, wrong, before.codes != after.codes,
                    has_other_names);
}

auto distance(const Placed<VariableContract>& was, const Placed<VariableContract>& is) {
  return std::tuple(was.item->size != is.item->size, was.item->space != is.item->space,
                    was.item->is_managed != is.item->is_managed);
}

// Brings the two sides into the same order, whatever that of linking was.
bool comes_before(const Placed<KernelContract>& a, const Placed<KernelContract>& b) {
  const auto key = [](const KernelContract& kernel) { return std::tie(kernel.identity(), kernel.unit, kernel.codes); };
  if (key(*a.item) != key(*b.item)) return key(*a.item) < key(*b.item);
  return std::ranges::lexicographical_compare(a.item->params, b.item->params, {}, &Param::size, &Param::size);
}

bool comes_before(const Placed<VariableContract>& a, const Placed<VariableContract>& b) {
  return a.item->size < b.item->size;
}

template <class Item>
void pair_nearest(Namesakes<Item>& group) {
  auto& [before, after, pairs] = group;
  const auto cost = [](const Placed<Item>& was, const Placed<Item>& is) { return distance(was, is); };
  for (auto* side : {&before, &after}) {
    if (side->size() > 1)
      std::ranges::stable_sort(*side, [](const auto& a, const auto& b) { return comes_before(a, b); });
  }
  // Mostly there is no choice, or nothing has changed.
  while (!before.empty() && !after.empty()) {
    const bool has_choice = before.size() + after.size() > 2;
    if (has_choice && cost(before.back(), after.back()) != decltype(cost(before.back(), after.back())){}) {
      std::ranges::copy(take_cheapest_pairs(before, after, cost), std::back_inserter(pairs));
      return;
    }
    pairs.emplace_back(before.back(), after.back());
    before.pop_back();
    after.pop_back();
  }
}

// Many units may each have a copy of one `static` kernel. One more or fewer changes nothing for callers.
void drop_spare_copies(Namesakes<KernelContract>& twins) {
  const auto are_copies = [](const Placed<KernelContract>& was, const Placed<KernelContract>& is) {
    const auto [is_other_unit, errors, has_other_bounds, wrong, has_other_codes, has_other_names] = distance(was, is);
    return was.item->unit.empty() && !was.item->symbol.empty() && errors == 0 && !has_other_bounds;
  };
  std::erase_if(twins.before, [&](const auto& was) {
    return std::ranges::any_of(
        twins.pairs, [&](const auto& pair) { return pair.first.module == was.module && are_copies(was, pair.second); });
  });
  // A new copy is paired all the same, as callers of the old kernel may get this one.
  std::erase_if(twins.after, [&](const auto& is) {
    const auto same = std::ranges::find_if(
        twins.pairs, [&](const auto& pair) { return pair.second.module == is.module && are_copies(pair.first, is); });
    if (same == twins.pairs.end()) return false;
    twins.pairs.emplace_back(Placed(same->first), is);
    return true;
  });
}

void drop_spare_copies(Namesakes<VariableContract>& /*twins*/) {}

// Pairs those that agree in their path, their symbol or both.
template <class Item>
void pair_by(Namesakes<Item>& group, bool by_path, bool by_identity) {
  if (group.before.empty() || group.after.empty()) return;
  std::map<std::pair<std::string_view, std::string_view>, Namesakes<Item>> parts;
  for (const auto side : {&Namesakes<Item>::before, &Namesakes<Item>::after}) {
    for (const Placed<Item>& placed : std::exchange(group.*side, {})) {
      const std::string_view identity = placed.item->identity();
      (parts[{by_path ? placed.path : "", by_identity ? identity : ""}].*side).push_back(placed);
    }
  }
  for (auto& [key, part] : parts) {
    pair_nearest(part);
    if (by_identity) drop_spare_copies(part);
    std::ranges::copy(part.before, std::back_inserter(group.before));
    std::ranges::copy(part.after, std::back_inserter(group.after));
    std::ranges::copy(part.pairs, std::back_inserter(group.pairs));
  }
}

template <class Item>
void find_partners(Namesakes<Item>& group) {
  const auto spans_modules = [](const auto& side) {
    return !side.empty() && side.front().module != side.back().module;
  };
  const bool is_in_several_modules = spans_modules(group.before) || spans_modules(group.after);
  if (group.before.size() + group.after.size() > 2) {
    pair_by(group, true, true);
    pair_by(group, false, true);
    pair_by(group, true, false);
  }
  // What two modules happen to call by one name is not the same thing.
  if (!is_in_several_modules) pair_nearest(group);
}

template <class Item>
void pair_items(const ContractData& before, const ContractData& after, std::vector<Item> ModuleContract::* items,
                const std::function<void(const Namesakes<Item>&)>& visit) {
  std::vector<Namesakes<Item>> groups;
  std::unordered_map<std::string_view, std::size_t> by_name;
  std::deque<std::string> shortened_names;
  for (const auto& [contract, side] :
       {std::pair(&before, &Namesakes<Item>::before), std::pair(&after, &Namesakes<Item>::after)}) {
    for (const ModuleContract& module : contract->modules) {
      const std::string_view path = path_against(before, module);
      for (const Item& item : module.*items) {
        // Of what `pairing_name` leaves out, a stable name has only parts with parentheses.
        const std::string_view name =
            contains(item.name, "(") ? shortened_names.emplace_back(cxx::pairing_name(item.name)) : item.name;
        const auto [place, is_new] = by_name.try_emplace(name, groups.size());
        if (is_new) groups.emplace_back();
        (groups[place->second].*side).push_back({&module, path, &item});
      }
    }
  }
  for (Namesakes<Item>& group : groups) {
    find_partners(group);
    visit(group);
  }
}

}  // namespace

const std::string& path_against(const ContractData& before, const ModuleContract& module) {
  return before.format == 1 && !module.resolved_path.empty() ? module.resolved_path : module.path;
}

void pair_kernels(const ContractData& before, const ContractData& after,
                  const std::function<void(const Namesakes<KernelContract>&)>& visit) {
  pair_items(before, after, &ModuleContract::kernels, visit);
}

void pair_variables(const ContractData& before, const ContractData& after,
                    const std::function<void(const Namesakes<VariableContract>&)>& visit) {
  pair_items(before, after, &ModuleContract::variables, visit);
}

}  // namespace ptxsig

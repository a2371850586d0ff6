#include "checks/diff/partners.hpp"

#include <algorithm>
#include <array>
#include <deque>
#include <map>
#include <tuple>
#include <unordered_map>

#include "signature/pairing.hpp"
#include "support/folders.hpp"
#include "support/matching.hpp"
#include "support/text.hpp"
#include "types/stable_name.hpp"

namespace ptxsig {
namespace {

// How unlikely it is that two are the same. All zeros is a perfect match.
struct Distance {
  std::size_t breaks = 0;
  Misfit misfit{};
  bool differs_harmlessly = false;  // In the GPUs that it is built for, or in being managed.
  bool has_other_names = false;

  friend auto operator<=>(const Distance&, const Distance&) = default;
};

Distance distance(const KernelContract& before, const KernelContract& after) {
  Judge judge;
  const Misfit wrong = misfit(after.params, before.params, judge);
  return {2 * wrong.errors + (before.bounds != after.bounds ? 1 : 0), wrong, before.codes != after.codes,
          !std::ranges::equal(before.params, after.params, {}, &Param::name, &Param::name)};
}

Distance distance(const VariableContract& before, const VariableContract& after) {
  const bool loses_managed = before.is_managed && !after.is_managed;
  const bool is_retyped = before.type && after.type && Judge().types(*after.type, *before.type).is_different();
  return {.breaks = before.size != after.size || before.space != after.space || loses_managed || is_retyped ? 1U : 0U,
          .differs_harmlessly = before.is_managed != after.is_managed};
}

// Brings the two sides into the same order, whatever that of linking was.
bool comes_before(const KernelContract& a, const KernelContract& b) {
  const auto key = [](const KernelContract& kernel) { return std::tie(kernel.identity(), kernel.codes); };
  if (key(a) != key(b)) return key(a) < key(b);
  return std::ranges::lexicographical_compare(a.params, b.params, {}, &Param::size, &Param::size);
}

bool comes_before(const VariableContract& a, const VariableContract& b) { return a.size < b.size; }

template <class Item>
void pair_nearest(Namesakes<Item>& group) {
  auto& [before, after, pairs] = group;
  const auto cost = [](const Placed<Item>& was, const Placed<Item>& is) { return distance(*was.item, *is.item); };
  for (auto* side : {&before, &after}) {
    if (side->size() < 2) continue;
    std::ranges::stable_sort(*side, [](const auto& a, const auto& b) { return comes_before(*a.item, *b.item); });
  }
  // Mostly there is no choice, or nothing has changed.
  while (!before.empty() && !after.empty()) {
    const bool has_choice = before.size() + after.size() > 2;
    if (has_choice && cost(before.back(), after.back()) != Distance{}) {
      std::ranges::copy(take_cheapest_pairs(before, after, cost), std::back_inserter(pairs));
      return;
    }
    pairs.emplace_back(before.back(), after.back());
    before.pop_back();
    after.pop_back();
  }
}

// What partners must have in common.
struct Shared {
  enum class Place : std::uint8_t { any, file_name, path } place;
  bool unit;
  bool identity;
};

template <class Item>
void pair_by(Namesakes<Item>& group, Shared shared) {
  if (group.before.empty() || group.after.empty()) return;
  std::map<std::array<std::string_view, 3>, Namesakes<Item>> parts;
  for (const auto side : {&Namesakes<Item>::before, &Namesakes<Item>::after}) {
    for (const Placed<Item>& placed : std::exchange(group.*side, {})) {
      std::array<std::string_view, 3> key{};
      if (shared.place == Shared::Place::path) key[0] = placed.path;
      if (shared.place == Shared::Place::file_name) key[0] = file_name(placed.path);
      if (shared.unit) key[1] = placed.item->unit;
      if (shared.identity) key[2] = placed.item->identity();
      // Among those of no known unit, a symbol says more.
      if (shared.unit && key[1].empty()) key[2] = placed.item->identity();
      (parts[key].*side).push_back(placed);
    }
  }
  for (auto& [key, part] : parts) {
    pair_nearest(part);
    std::ranges::copy(part.before, std::back_inserter(group.before));
    std::ranges::copy(part.after, std::back_inserter(group.after));
    std::ranges::copy(part.pairs, std::back_inserter(group.pairs));
  }
}

// Many units may each have a copy of one `static` kernel or variable. One more or fewer changes nothing for callers.
template <class Item>
void drop_spare_copies(Namesakes<Item>& group) {
  std::multimap<std::string_view, std::pair<Placed<Item>, Placed<Item>>> by_identity;
  for (const auto& pair : group.pairs) by_identity.emplace(pair.first.item->identity(), pair);
  const auto original_of = [&](const Placed<Item>& spare, bool is_new) {
    auto [next, end] = by_identity.equal_range(spare.item->identity());
    for (; next != end && !cxx::cannot_be_spelled(spare.item->name); ++next) {
      const Placed<Item>& was = is_new ? next->second.first : spare;
      const Placed<Item>& is = is_new ? spare : next->second.second;
      const bool are_in_paired_modules =
          was.module == next->second.first.module && is.module == next->second.second.module;
      if (are_in_paired_modules && was.item->unit.empty() && distance(*was.item, *is.item).breaks == 0)
        return &next->second.first;
    }
    return static_cast<Placed<Item>*>(nullptr);
  };
  std::erase_if(group.before, [&](const Placed<Item>& was) { return original_of(was, false) != nullptr; });
  // A new copy is paired all the same, as callers of the old one may get this one.
  std::erase_if(group.after, [&](const Placed<Item>& is) {
    const Placed<Item>* original = original_of(is, true);
    if (original != nullptr) group.pairs.emplace_back(*original, is);
    return original != nullptr;
  });
}

// A kernel whose parameters differ between GPUs stands once for each form, and the two sides need not have as many.
void pair_forms(Namesakes<KernelContract>& group) {
  const auto are_for_one_gpu = [](const PlacedKernel& was, const PlacedKernel& is) {
    return was.item->identity() == is.item->identity() && was.item->unit == is.item->unit &&
           std::ranges::find_first_of(was.item->codes, is.item->codes) != was.item->codes.end();
  };
  const auto are_forms_of_one = [](const PlacedKernel& a, const PlacedKernel& b) {
    return a.module == b.module && std::ranges::find_first_of(a.item->codes, b.item->codes) == a.item->codes.end();
  };
  std::multimap<std::string_view, std::pair<PlacedKernel, PlacedKernel>> paired;
  for (const auto& pair : group.pairs) paired.emplace(pair.first.item->identity(), pair);
  const auto add_pair = [&](const PlacedKernel& spare, bool is_new) {
    for (auto [next, end] = paired.equal_range(spare.item->identity()); next != end; ++next) {
      const auto& [was, is] = next->second;
      const std::pair pair(is_new ? was : spare, is_new ? spare : is);
      if (!are_forms_of_one(spare, is_new ? is : was) || !are_for_one_gpu(pair.first, pair.second)) continue;
      group.pairs.push_back(pair);
      return true;
    }
    return false;
  };
  std::erase_if(group.before, [&](const PlacedKernel& was) { return add_pair(was, false); });
  std::erase_if(group.after, [&](const PlacedKernel& is) { return add_pair(is, true); });
}

template <class Item>
void find_partners(Namesakes<Item>& group) {
  if (group.before.size() < 2 && group.after.size() < 2) {
    pair_nearest(group);
    return;
  }
  const auto spans_modules = [](const auto& side) {
    return !side.empty() && side.front().module != side.back().module;
  };
  const bool is_in_several_modules = spans_modules(group.before) || spans_modules(group.after);
  // Two single modules are each other's, whatever they are called.
  const Shared::Place module = is_in_several_modules ? Shared::Place::path : Shared::Place::any;
  pair_by(group, {module, true, true});
  pair_by(group, {module, true, false});
  pair_by(group, {module, false, true});
  if (is_in_several_modules) {
    pair_by(group, {Shared::Place::file_name, false, true});
    pair_by(group, {Shared::Place::any, false, true});
  }
  pair_by(group, {module, false, false});
  if (group.before.empty() && group.after.empty()) return;
  if constexpr (std::is_same_v<Item, KernelContract>) pair_forms(group);
  drop_spare_copies(group);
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

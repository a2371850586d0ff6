#include "signature/builds.hpp"

#include <algorithm>
#include <map>
#include <numeric>
#include <set>
#include <utility>

#include "signature/definitions.hpp"
#include "support/text.hpp"
#include "types/stable_name.hpp"

namespace ptxsig {
namespace {

std::string stable_source_name(const Entry& entry) { return cxx::stable_name(source_name(entry.symbol)); }

// Deals things that go by the same key into groups, none of which has two for one target.
template <class Key>
class Groups {
 public:
  // Returns the first member of the group that `member` joins.
  std::size_t add(Key key, std::span<const Code> codes, std::size_t member) {
    Namesakes& namesakes = by_key_[std::move(key)];
    std::size_t group = 0;
    for (const Code& code : codes) group = std::max(group, namesakes.first_without[code]);
    for (const Code& code : codes) namesakes.first_without[code] = group + 1;
    if (group == namesakes.first_members.size()) namesakes.first_members.push_back(member);
    return namesakes.first_members[group];
  }

 private:
  struct Namesakes {
    std::vector<std::size_t> first_members;
    std::map<Code, std::size_t> first_without;
  };

  std::map<Key, Namesakes> by_key_;
};

struct Group {
  std::set<std::string> names;
  std::set<Code> codes;
  std::vector<std::size_t> members;
};

// The build for a newer GPU often has a few kernels more.
void absorb_subsets(std::map<std::size_t, Group>& groups) {
  constexpr std::size_t most_tried = 64;
  std::vector<Group*> largest_first;
  largest_first.reserve(groups.size());
  for (auto& [first, group] : groups) largest_first.push_back(&group);
  std::ranges::stable_sort(largest_first, std::greater(), [](const Group* group) { return group->names.size(); });

  std::map<std::string_view, std::vector<Group*>> by_name;
  for (Group* group : largest_first) {
    const std::span<Group* const> larger = by_name[*group->names.begin()];
    const auto can_absorb = [&](const Group* other) {
      return std::ranges::includes(other->names, group->names) &&
             std::ranges::none_of(group->codes, [&](Code code) { return other->codes.contains(code); });
    };
    const std::span<Group* const> tried = larger.last(std::min(larger.size(), most_tried));
    if (const auto found = std::ranges::find_if(tried, can_absorb); found != tried.end()) {
      (*found)->codes.merge(group->codes);
      std::ranges::copy(std::exchange(group->members, {}), std::back_inserter((*found)->members));
      continue;
    }
    for (const std::string& name : group->names) by_name[name].push_back(group);
  }
}

// For each unit, the first that is a build of the same module. An empty one stands alone.
std::vector<std::size_t> first_builds(std::span<const std::span<const Image>> units) {
  std::vector<std::size_t> firsts(units.size());
  std::iota(firsts.begin(), firsts.end(), 0);
  // Mostly all are for the same targets, and then no name needs demangling.
  std::set<std::vector<Code>> targets;
  for (const std::span<const Image> unit : units) {
    if (!unit.empty()) targets.insert(codes_of_unit(unit));
  }
  if (targets.size() < 2) return firsts;

  Groups<std::set<std::string>> groups;
  std::map<std::size_t, Group> by_first;
  for (std::size_t i = 0; i < units.size(); ++i) {
    std::set<std::string> names;
    for (const Image& image : units[i])
      std::ranges::transform(image.entries, std::inserter(names, names.end()), stable_source_name);
    if (names.empty()) continue;
    const std::vector<Code> codes = codes_of_unit(units[i]);
    Group& group = by_first[groups.add(names, codes, i)];
    group.names = std::move(names);
    group.codes.insert(codes.begin(), codes.end());
    group.members.push_back(i);
  }
  absorb_subsets(by_first);
  for (const auto& [first, group] : by_first) {
    const auto least = std::ranges::min_element(group.members);
    for (const std::size_t member : group.members) firsts[member] = *least;
  }
  return firsts;
}

Module joined_module(std::span<const Module> builds) {
  const auto state = std::make_shared<ModuleState>();
  state->source = joined(builds, " with ", [](const Module& build) { return build.source(); });
  state->host = module_state(builds.front()).host;
  for (const Module& build : builds) {
    std::ranges::copy(build.images(), std::back_inserter(state->images));
    std::ranges::copy(build.unread_images(), std::back_inserter(state->unread));
  }
  for (UnreadImage& image : state->unread) image.unit.number = 0;
  for (Image& image : state->images) {
    image.unit.number = 0;
    image.unit.is_joined = true;
  }
  return Module(state);
}

}  // namespace

std::vector<std::span<const Image>> units_of(std::span<const Image> images) {
  std::vector<std::span<const Image>> units;
  while (!images.empty()) {
    const auto is_in_unit = [&](const Image& image) { return image.unit.number == images.front().unit.number; };
    units.emplace_back(images.begin(), std::ranges::find_if_not(images, is_in_unit));
    images = images.subspan(units.back().size());
  }
  return units;
}

bool has_unread_images(std::span<const Module> modules) {
  return std::ranges::any_of(modules, [](const Module& module) { return !module.unread_images().empty(); });
}

UnreadBuilds::UnreadBuilds(std::span<const UnreadImage> unread) {
  for (const UnreadImage& image : unread) {
    units_.insert(image.unit.number);
    if (image.unit.is_relocatable) members_with_relocatable_.insert(image.unit.zip_member);
    has_loose_ = has_loose_ || image.unit.is_loose;
  }
}

bool UnreadBuilds::may_be_of(const Unit& unit) const {
  const bool may_be_linked = unit.is_relocatable && members_with_relocatable_.contains(unit.zip_member);
  return units_.contains(unit.number) || may_be_linked || (unit.is_loose && has_loose_);
}

void join_loose_builds(ModuleState& module) {
  std::vector<std::span<const Image>> units = units_of(module.images);
  std::erase_if(units, [](std::span<const Image> unit) { return !unit.front().unit.is_loose; });
  const std::vector<std::size_t> firsts = first_builds(units);
  std::map<std::uint32_t, std::uint32_t> new_numbers;
  for (std::size_t i = 0; i < units.size(); ++i) {
    if (firsts[i] == i) continue;
    const std::uint32_t first = units[firsts[i]].front().unit.number;
    new_numbers[units[i].front().unit.number] = new_numbers[first] = first;
  }
  if (new_numbers.empty()) return;
  const auto renumber = [&](Unit& unit) {
    unit.is_joined = new_numbers.contains(unit.number);
    if (unit.is_joined) unit.number = new_numbers[unit.number];
  };
  for (Image& image : module.images) renumber(image.unit);
  for (UnreadImage& image : module.unread) renumber(image.unit);
  std::ranges::stable_sort(module.images, {}, [](const Image& image) { return image.unit.number; });
}

std::vector<Module> with_all_images(std::span<const Module> modules) {
  std::vector<Module> whole;
  whole.reserve(modules.size());
  for (const Module& module : modules) whole.push_back(module.only_gpu() ? module.compiled_for({}) : module);
  return whole;
}

std::vector<Module> with_builds_joined(std::span<const Module> modules) {
  std::vector<std::span<const Image>> units;
  for (const Module& module : modules) {
    const std::span<const Image> images = module.images();
    const bool is_one_unit = !images.empty() && images.front().unit.number == images.back().unit.number;
    units.push_back(is_one_unit && images.front().unit.host_file != HostFile::program ? images
                                                                                      : std::span<const Image>());
  }
  const std::vector<std::size_t> firsts = first_builds(units);
  std::map<std::size_t, std::vector<Module>> groups;
  for (std::size_t i = 0; i < modules.size(); ++i) groups[firsts[i]].push_back(modules[i]);
  std::vector<Module> result;
  result.reserve(groups.size());
  for (const auto& [first, builds] : groups)
    result.push_back(builds.size() == 1 ? builds.front() : joined_module(builds));
  return result;
}

std::vector<std::vector<Definition>> builds_by_kernel(const Module& module) {
  std::vector<std::vector<Definition>> kernels;
  Groups<std::pair<std::uint32_t, std::string>> groups;
  for (const std::vector<Definition>& definitions : module_state(module).kernels().definitions) {
    const auto& [image, entry] = definitions.front();
    const std::size_t place = image->unit.is_joined ? groups.add({image->unit.number, stable_source_name(*entry)},
                                                                 codes_of(definitions), kernels.size())
                                                    : kernels.size();
    if (place == kernels.size()) kernels.emplace_back();
    std::ranges::copy(definitions, std::back_inserter(kernels[place]));
  }
  return kernels;
}

}  // namespace ptxsig

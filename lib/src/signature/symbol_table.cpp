#include "signature/symbol_table.hpp"

#include <algorithm>
#include <map>

#include "signature/builds.hpp"
#include "signature/definitions.hpp"

namespace ptxsig {
namespace {

const Entry& item_of(const Definition& member) { return *member.entry; }
const Variable& item_of(const VariableRef& member) { return *member.variable; }

bool is_alike(const Definition& a, const Definition& b) { return take_same_parameters(a, b); }
bool is_alike(const VariableRef& a, const VariableRef& b) { return a.variable->size == b.variable->size; }

// Whether what a later unit defines under the same symbol is another build of `earlier`, and no thing of its own.
template <class Member>
bool is_another_build(const std::vector<Member>& earlier, const Member& later, std::span<const Code> later_codes) {
  const Unit& first = earlier.front().image->unit;
  const Unit& next = later.image->unit;
  if (first.zip_member != next.zip_member || !is_alike(earlier.front(), later)) return false;
  if (first.is_relocatable != next.is_relocatable) return true;  // The linker's input and its result.
  if (item_of(earlier.front()).linkage == Linkage::internal || item_of(later).linkage == Linkage::internal)
    return false;
  // C++ allows one definition for a name and its types, and so does the linker for any symbol. The members of an
  // archive need never meet, unless they are for different GPUs.
  const bool are_in_one_program = first.name == first.zip_member && next.name == first.name;
  if (item_of(later).symbol.starts_with("_Z") || are_in_one_program) return true;
  return std::ranges::none_of(earlier, [&](const Member& member) {
    const std::vector<Code> codes = codes_of_unit({member.image, 1});
    return std::ranges::find_first_of(codes, later_codes) != codes.end();
  });
}

template <class Member>
void name_units(SymbolTable<Member>& table) {
  const auto unit_of = [&](std::size_t index) -> const Unit& { return table.definitions[index].front().image->unit; };
  for (const auto& [first, twins] : table.twins) {
    std::map<std::string_view, std::size_t> uses;
    for (const std::size_t index : twins) ++uses[unit_of(index).name];
    for (const std::size_t index : twins) {
      const Unit& unit = unit_of(index);
      table.units[index] = !unit.name.empty() && uses[unit.name] == 1 ? unit.name : std::to_string(unit.number + 1);
    }
  }
}

template <class Member>
void add(SymbolTable<Member>& table, const Member& member, std::span<const Code> unit_codes) {
  const std::size_t first = table.by_symbol.add(item_of(member).symbol, table.definitions.size());
  if (first != table.definitions.size()) {
    const std::span<const std::size_t> twins = table.with_twins(first);
    const auto is_in_earlier_file = [&](std::size_t index) {
      return table.definitions[index].front().image->unit.zip_member != member.image->unit.zip_member;
    };
    const auto found = std::ranges::partition_point(twins, is_in_earlier_file);
    const std::size_t first_in_file = found != twins.end() ? *found : first;
    // The images of a unit follow one another, so this one's are at the end of that or of the latest twin.
    for (const std::size_t index : {first_in_file, twins.back()}) {
      if (table.definitions[index].back().image->unit.number != member.image->unit.number) continue;
      table.definitions[index].push_back(member);
      return;
    }
    if (is_another_build(table.definitions[first_in_file], member, unit_codes)) {
      table.definitions[first_in_file].push_back(member);
      return;
    }
    table.twins.try_emplace(first, 1, first).first->second.push_back(table.definitions.size());
  }
  table.definitions.push_back({member});
}

template <class Member, class Item, class IsWanted>
void fill_with(SymbolTable<Member>& table, std::span<const Image> images, std::vector<Item> Image::* items,
               IsWanted is_wanted) {
  std::size_t count = 0;
  for (const Image& image : images) count += (image.*items).size();
  table.by_symbol.make_room_for(count);
  table.definitions.reserve(count / std::max<std::size_t>(images.size(), 1));
  for (const std::span<const Image> unit : units_of(images)) {
    const std::vector<Code> codes = codes_of_unit(unit);
    for (const Image& image : unit) {
      for (const Item& item : image.*items) {
        if (is_wanted(item)) add(table, Member{&image, &item}, codes);
      }
    }
  }
  name_units(table);
  std::vector<std::string_view> symbols;
  symbols.reserve(table.definitions.size());
  for (const std::vector<Member>& members : table.definitions) symbols.push_back(item_of(members.front()).symbol);
  table.by_name.emplace(std::move(symbols));
}

}  // namespace

void fill(SymbolTable<Definition>& table, std::span<const Image> images) {
  fill_with(table, images, &Image::entries, [](const Entry& /*entry*/) { return true; });
}

void fill(SymbolTable<VariableRef>& table, std::span<const Image> images) {
  fill_with(table, images, &Image::variables, [](const Variable& variable) {
    return variable.space != Space::shared && variable.linkage != Linkage::external;
  });
}

}  // namespace ptxsig

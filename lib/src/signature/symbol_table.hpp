#pragma once

#include <optional>
#include <unordered_map>

#include "ptxsig/module.hpp"
#include "signature/name_index.hpp"
#include "signature/symbol_index.hpp"

namespace ptxsig {

// The kernels or the variables of a module, in order of first appearance. Each is one symbol of one translation unit.
template <class Member>
struct SymbolTable {
  std::vector<std::vector<Member>> definitions;
  SymbolIndex by_symbol;                                            // To the first that has it.
  std::unordered_map<std::size_t, std::vector<std::size_t>> twins;  // From that one to all, where there are several.
  std::unordered_map<std::size_t, std::string> units;               // Only of those that share their symbol.
  std::optional<NameIndex> by_name;

  [[nodiscard]] std::span<const std::size_t> with_twins(const std::size_t& first) const {
    const auto found = twins.find(first);
    return found != twins.end() ? std::span(found->second) : std::span(&first, 1);
  }

  [[nodiscard]] std::string_view unit_of(std::size_t index) const {
    const auto found = units.find(index);
    return found != units.end() ? std::string_view(found->second) : "";
  }
};

void fill(SymbolTable<Definition>& table, std::span<const Image> images);
void fill(SymbolTable<VariableRef>& table, std::span<const Image> images);

}  // namespace ptxsig

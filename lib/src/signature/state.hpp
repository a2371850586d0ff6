#pragma once

#include <mutex>
#include <optional>
#include <unordered_map>

#include "ptxsig/module.hpp"
#include "signature/name_index.hpp"

namespace ptxsig {

// The members of all images, grouped by symbol in order of first appearance.
template <class Member>
struct SymbolTable {
  std::vector<std::vector<Member>> groups;
  std::unordered_map<std::string_view, std::size_t> by_symbol;
  std::optional<NameIndex> by_name;
};

struct Module::State {
  std::string source;
  std::vector<Image> images;
  std::vector<UnreadImage> unread;
  bool is_compiled = false;

  // Built on first use.
  const SymbolTable<Definition>& kernels() const;
  const SymbolTable<VariableRef>& variables() const;

 private:
  mutable std::once_flag kernels_built_;
  mutable std::once_flag variables_built_;
  mutable SymbolTable<Definition> kernels_;
  mutable SymbolTable<VariableRef> variables_;
};

}  // namespace ptxsig

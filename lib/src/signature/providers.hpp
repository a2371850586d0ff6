#pragma once

#include <span>

#include "ptxsig/signature.hpp"

// The evidence that an image holds. `describe` puts it together.
namespace ptxsig {

// What a declaration alone proves.
Param param_from_declaration(const Definition& definition, const DeclaredParam& declared);

// Adds the names and types of a `-G` build.
void add_evidence_from_debug_info(const Definition& definition, std::span<Param> params);

// Types those of the kernel's parameters that have only a declaration, where its instructions prove something.
void add_evidence_from_body(const Definition& definition, std::span<Param> params);

struct SymbolEvidence {
  std::string name;
  bool is_mangled = false;
  std::vector<TypeRef> types{};  // Empty unless all agree with the declarations, as Numba's and Julia's need not.
  DataModel model{};
};

// `stated` holds unless the declarations show another width for a type in the symbol.
SymbolEvidence evidence_from_symbol(std::string_view symbol, std::span<const Param> declared, DataModel stated);

}  // namespace ptxsig

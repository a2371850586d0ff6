#pragma once

#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "ptxsig/signature.hpp"

namespace ptxsig {

using TypeTable = std::map<std::string, TypeRef, std::less<>>;

/// What a caller passes: parsed from text, read from a header, or described by `Kernel::bind`.
struct PTXSIG_API Prototype {
  std::string name;  ///< Empty for a bare list.
  std::vector<Param> params;
  std::vector<Param> params_32_bit;  ///< For a module with 32-bit addresses; empty where sizes are fixed.
  std::vector<Location> locations;   ///< Of each parameter, where it comes from a file.
  Location location;
  std::string label = "prototype";  ///< What messages call it.
  bool extern_c = false;

  /// Takes a bare list (`float*, int`) or a C declaration. `types` gives the meaning of names that C does not have.
  [[nodiscard]] static Prototype parse(std::string_view text, Host host = Host::linux_gnu, const TypeTable& types = {});

  /// The type names that it uses and nothing declares.
  [[nodiscard]] std::vector<std::string> undeclared_types() const;
};

}  // namespace ptxsig

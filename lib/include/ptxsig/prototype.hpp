#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "ptxsig/finding.hpp"
#include "ptxsig/param.hpp"

namespace ptxsig {

using TypeTable = std::map<std::string, TypeRef, std::less<>>;

/// What a caller passes: parsed from text, read from a header, or described by `Kernel::bind`.
struct PTXSIG_API Prototype {
  std::string name;                 ///< Empty for a bare list.
  std::vector<Param> params;        ///< Those parsed from text are for 64-bit addresses.
  std::vector<Location> locations;  ///< Of each parameter, where it comes from a file.
  Location location;
  std::string label = "prototype";  ///< What messages call it.
  bool extern_c = false;
  bool has_every_slot = false;  ///< It may not leave out what Triton and Numba add to an author's arguments.
  std::optional<Host> host;     ///< Where it is not stated, it is the one that the kernel's module was loaded for.

  /// Gives the parameters under another data model. Empty where their sizes are fixed.
  std::function<std::vector<Param>(DataModel)> params_under;

  /// Takes a bare list (`float*, int`) or a C declaration. `types` gives the meaning of names that C does not have.
  [[nodiscard]] static Prototype parse(std::string_view text, std::optional<Host> host = {},
                                       const TypeTable& types = {});

  /// The type names that it uses and nothing declares.
  [[nodiscard]] std::vector<std::string> undeclared_types() const;
};

}  // namespace ptxsig

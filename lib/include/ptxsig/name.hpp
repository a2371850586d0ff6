#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "ptxsig/export.hpp"

// C++ names, in parts.
namespace ptxsig {

struct Name;
using NameRef = std::shared_ptr<const Name>;

/// The name of a C++ type or function, or a template argument, in parts that are the same however it was spelled.
/// Anonymous namespaces, and those that a library or a build makes up, are left out.
struct Name {
  /// `unknown` is a template argument that could not be read.
  enum class Kind : std::uint8_t { identifier, number, unknown };

  Kind kind = Kind::identifier;
  bool is_complete = true;  ///< A compiler gave it. People leave out namespaces and default arguments.
  bool is_rooted = false;   ///< Written with a leading "::".
  NameRef scope{};          ///< Null in the global namespace.
  std::string word{};       ///< "Tile", "unsigned int" or "-4".
  std::optional<std::vector<NameRef>> arguments{};
  std::string suffix{};  ///< Qualifiers and declarators: "const*".
};

/// "ns::Tile<float const*, 4>"
[[nodiscard]] PTXSIG_API std::string to_string(const Name& name);

}  // namespace ptxsig

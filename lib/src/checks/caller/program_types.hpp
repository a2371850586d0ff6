#pragma once

#include <functional>
#include <string>
#include <vector>

#include "ptxsig/type.hpp"

// The types that a host program defines, from its debug information.
namespace ptxsig {

enum class CallerLanguage : std::uint8_t { c, rust, go };

struct ProgramType {
  std::string name;  // With its namespaces, modules or package.
  TypeRef type;
  CallerLanguage language;
};

// Those whose names are wanted, but none of a standard library. Throws where the file has no debug information.
std::vector<ProgramType> program_types(const std::string& path,
                                       const std::function<bool(const std::string&)>& is_wanted);

}  // namespace ptxsig

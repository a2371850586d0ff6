#pragma once

#include <span>
#include <string_view>

#include "ptxsig/param.hpp"

namespace ptxsig {

// nvcc's DWARF lacks the names of some unused parameters. This takes them from the source, which starts at the line of
// the function's name. It does nothing unless the list that it finds there has all the names that are known.
void name_parameters(std::span<Param> params, std::string_view function, std::string_view source);

}  // namespace ptxsig

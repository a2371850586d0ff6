#pragma once

// What every file that words a message needs.
#include <fmt/core.h>  // IWYU pragma: export

#include <vector>

#include "ptxsig/text.hpp"  // IWYU pragma: export

namespace ptxsig {

// The parts between separators that are not empty.
std::vector<std::string> split(std::string_view text, char separator);

}  // namespace ptxsig

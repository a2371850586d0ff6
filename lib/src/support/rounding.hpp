#pragma once

#include <optional>
#include <string>

namespace ptxsig {

// Reads a whole text as a double, in one of <cfenv>'s rounding modes and whatever the program's locale is.
std::optional<double> parse_rounded(const std::string& text, int mode);

}  // namespace ptxsig

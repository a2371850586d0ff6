#pragma once

#include "support/file.hpp"

namespace ptxsig {

// Reads a stream of any length. A long one goes to a temporary file that has no name, and is mapped from there.
FileContent read_spooled(int descriptor, const std::string& name, const OnGrowth& on_growth);

}  // namespace ptxsig

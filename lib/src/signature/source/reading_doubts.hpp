#pragma once

#include "signature/source/reading.hpp"
#include "toolchain/includes.hpp"

namespace ptxsig {

// A note for each reason why the file, as it was read, may not be what the modules were built from.
Findings doubts_about(const ListedSource& source, const Includes& includes, const Reading& reading);

}  // namespace ptxsig

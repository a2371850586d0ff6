#pragma once

#include "ptxsig/kernel.hpp"
#include "signature/doubts.hpp"
#include "signature/pairing.hpp"

namespace ptxsig {

// Kernel::check, for gathering the doubts of many kernels.
Findings check_prototype(const Kernel& kernel, const Prototype& prototype, Doubts& doubts);

// The same in brief.
Misfit misfit(const Kernel& kernel, const Prototype& prototype);

}  // namespace ptxsig

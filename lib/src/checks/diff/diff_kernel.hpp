#pragma once

#include "checks/lock/data.hpp"

namespace ptxsig {

// Whether look-up by the old symbol still works, per-build parts aside.
bool has_same_symbol(const KernelContract& before, const KernelContract& after);

// What changed in one kernel. `fallback` is where to point when the new side has no module behind it.
Findings diff_kernel(const KernelContract& before, const KernelContract& after, const Location& fallback);

Location location_of(const KernelContract& kernel, const Location& fallback);

}  // namespace ptxsig

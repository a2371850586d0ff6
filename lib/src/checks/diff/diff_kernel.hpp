#pragma once

#include "checks/lock/data.hpp"
#include "signature/doubts.hpp"
#include "types/judge.hpp"

namespace ptxsig {

// What changed in one kernel. `lock_name` is where to point when the new side has no module behind it.
Findings diff_kernel(const KernelContract& before, const KernelContract& after, const std::string& lock_name,
                     Judge& judge, Doubts& doubts);

}  // namespace ptxsig

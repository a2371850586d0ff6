#pragma once

#include "types/judge.hpp"

namespace ptxsig {

// The part of the judge for a parameter that one side or both know from instructions. Kernels copy, pun and skip their
// data, so most that would differ between two declarations is only unproven here.
Verdict judge_body(const Param& kernel, const Param& caller);

}  // namespace ptxsig

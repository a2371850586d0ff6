#pragma once

#include <span>

#include "ptxsig/image.hpp"

namespace ptxsig {

// A copy of the list, or an equal one that this thread made before. A library's kernels and their builds repeat a few
// lists many times, which would otherwise take most of a module's memory.
OwnedSpan<DeclaredParam> shared_list_of(std::span<const DeclaredParam> params);

}  // namespace ptxsig

#pragma once

#include <vector>

#include "ptxsig/image.hpp"

namespace ptxsig::ptx {

// The kernels that are short and trap or fail an assertion, either at once or whatever their arguments are.
std::vector<const Entry*> kernels_that_only_trap(const Image& image);

}  // namespace ptxsig::ptx

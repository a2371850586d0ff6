#pragma once

#include "ptxsig/image.hpp"

namespace ptxsig::ptx {

// The `.extern .shared` array that the kernel, or a function that it calls, uses; null for none. Reads the bodies.
const Variable* dynamic_shared_array(const Image& image, const Entry& entry);

}  // namespace ptxsig::ptx

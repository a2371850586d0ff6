#pragma once

#include <string_view>

#include "ptxsig/image.hpp"

namespace ptxsig::binary {

// The caller fills in where it came from.
Image read_cubin(std::string_view bytes);

}  // namespace ptxsig::binary
